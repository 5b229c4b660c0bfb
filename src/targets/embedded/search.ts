import type { Sql } from '../../storage/database.js';
import { groupBy } from '../../util/collections.js';
import type { JsonObject } from '../../util/json.js';
import type { Column, Value } from '../columns/column.js';
import { isDerived, notYetDerived } from '../columns/derived.js';
import { nameOfPeriod } from '../dates.js';
import { type Answer, type Bucket, type Condition, type Count, type Query, WHOLE_WORD_BONUS } from '../query.js';
import { createValuesTable, type GenerationRow, tablesOf } from './tables.js';
import { matchExpression } from './tokens.js';
import { describe, keptColumns, valueWriter } from './values.js';

const SCRATCH = 'scratch';
const MATCHES = 'matches';
const LAST_CHARACTER = '\u{10ffff}';
const prepared = new WeakSet<Sql>();

export function searchGeneration(sql: Sql, generation: GenerationRow, query: Query): Answer {
  if (!prepared.has(sql)) sql.function('period', { deterministic: true }, nameOfPeriod as () => string);
  prepared.add(sql);
  try {
    return new Search(sql, generation, query).run();
  } finally {
    for (const table of [SCRATCH, MATCHES]) sql.exec(`DROP TABLE IF EXISTS temp.${table}`);
  }
}

/** One search. Every value of the caller's is a parameter. */
class Search {
  private readonly tables: ReturnType<typeof tablesOf>;
  private readonly parameters: Record<string, Value> = {};
  private count = 0;
  /** By description, the rows of a column. */
  private readonly places = new Map<string, { table: string; id: number }>();
  private readonly match: string | undefined;

  constructor(
    private readonly sql: Sql,
    private readonly generation: GenerationRow,
    private readonly query: Query,
  ) {
    this.tables = tablesOf(generation);
    this.match = query.words.length > 0 ? this.bind(matchExpression(query.words, query.unfinished)) : undefined;
  }

  run(): Answer {
    const { conditions, counts, order, offset, limit, unfinished } = this.query;
    if (unfinished) this.keepMatches();
    for (const { id, column } of keptColumns(this.sql, this.generation))
      this.places.set(describe(column), { table: this.tables.values, id });
    const counted = counts.filter(({ column, isOptional }) => !isOptional || !this.predates(column));
    this.placeColumns([
      ...conditions.flatMap(({ columns }) => columns),
      ...[...counted, ...(order ? [order] : [])].map(({ column }) => column),
    ]);
    const hits = this.hits(conditions);
    const score = order ? '0' : unfinished ? `${MATCHES}.score` : this.match ? `-bm25(${this.tables.words})` : '1';
    const by = order
      ? `(SELECT ${order.isDescending ? 'max' : 'min'}(+value) ${this.rowsOf(order.column, true)} AND row = d.row) ${order.isDescending ? 'DESC' : ''} NULLS LAST`
      : 'score DESC';
    const page = this.all<{ row: number; id: string; score: number }>(
      `SELECT d.row, d.id, ${score} AS score ${hits} ORDER BY ${by}, d.id LIMIT ${limit} OFFSET ${offset}`,
    );
    return {
      total: this.all<{ total: number }>(`SELECT count(*) AS total ${hits}`)[0]?.total ?? 0,
      hits: page.map(({ row, ...hit }) => ({ ...hit, source: this.source(row) })),
      buckets: counts.map((count) => (counted.includes(count) ? this.buckets(count) : [])),
    };
  }

  /** A short prefix merges the rows of thousands of words, which is too slow to repeat for the total and each facet. */
  private keepMatches(): void {
    const { words } = this.tables;
    const whole = `SELECT rowid FROM ${words}(${this.bind(matchExpression(this.query.words))})`;
    const score = this.query.order ? '0' : `${WHOLE_WORD_BONUS} * (+rowid IN (${whole})) - bm25(${words})`;
    this.sql.exec(`CREATE TABLE temp.${MATCHES} (row INTEGER PRIMARY KEY, score REAL)`);
    this.all(`INSERT INTO ${MATCHES} SELECT rowid, ${score} FROM ${words}(${this.match})`);
  }

  private predates(column: Column): boolean {
    return isDerived(column) && !this.places.has(describe(column));
  }

  /** A column that the generation does not keep is read from the documents that have the words, for this search. */
  private placeColumns(columns: Column[]): void {
    const { sql, places } = this;
    if (columns.some((column) => this.predates(column))) throw notYetDerived();
    const missing = new Map(
      columns.filter((column) => !places.has(describe(column))).map((one) => [describe(one), one]),
    );
    if (missing.size === 0) return;
    const numbered = [...missing.values()].map((column, id) => ({ id, column }));
    for (const { id, column } of numbered) places.set(describe(column), { table: SCRATCH, id });
    createValuesTable(sql, SCRATCH, 'temp');
    const write = valueWriter(sql, SCRATCH, numbered);
    for (const { row } of this.all<{ row: number }>(`SELECT d.row ${this.hits([])}`)) write(row, this.source(row));
  }

  private buckets({ field, column, limit, prefix, period, sample }: Count): Bucket[] {
    const { words, entity, conditions } = this.query;
    const others = conditions.filter((condition) => condition.field !== field);
    const siblings = others.filter(({ columns }) => column.nested && columns[0]?.nested === column.nested);
    const tests = [
      // The + keeps SQLite from looking up each hit, which would cost it the order of the values.
      ...(words.length > 0 || entity !== undefined || others.length > 0
        ? [`+row IN (SELECT d.row ${this.hits(others)})`]
        : []),
      ...(siblings.length > 0 ? [`(+row, +object) IN (${this.objectsMeeting(siblings)})`] : []),
      ...(prefix !== undefined || period
        ? [this.test({ values: [], ranges: period ? [period.within] : [], prefix })]
        : []),
    ];
    // Only a bigint is stored as an integer.
    const rows = this.all<{ shown: Value; count: number; row: number }>(`
      SELECT iif(typeof(value) = 'integer', CAST(value AS TEXT), value) AS shown, count(DISTINCT row) AS count, min(row) AS row
      ${[this.rowsOf(column), ...tests].join(' AND ')}
      GROUP BY ${period ? `period(value, '${period.unit}')` : `value ORDER BY 2 DESC, value LIMIT ${limit}`}`);
    return rows.map(({ shown: value, count, row }) => ({ value, count, sample: sample && this.source(row) }));
  }

  /** FROM and WHERE for the documents `d` that have the words and the entity, and meet some conditions. */
  private hits(conditions: Condition[]): string {
    const { documents, words } = this.tables;
    const { entity, unfinished } = this.query;
    const found = unfinished ? MATCHES : words;
    const brief = `${documents} AS d INDEXED BY ${documents}_brief`;
    const groups = groupBy(conditions, (condition) => condition.columns[0]?.nested ?? condition);
    const tests = [
      ...(this.match && !unfinished ? [`${words} MATCH ${this.match}`] : []),
      ...(this.match ? [`d.row = ${found}.rowid`] : []),
      ...(entity === undefined ? [] : [`d.entity = ${this.bind(entity)}`]),
      ...[...groups.values()].map(
        (group) => `${this.match ? '+' : ''}d.row IN (SELECT row FROM (${this.objectsMeeting(group)}))`,
      ),
    ];
    return `FROM ${this.match ? `${found} CROSS JOIN ${brief}` : brief} WHERE ${tests.join(' AND ') || 'TRUE'}`;
  }

  private objectsMeeting(conditions: Condition[]): string {
    const objects = (condition: Condition): string =>
      condition.columns
        .map((column) => `SELECT row, object ${this.rowsOf(column)} AND ${this.test(condition)}`)
        .join(' UNION ALL ');
    return conditions.map((condition) => `SELECT row, object FROM (${objects(condition)})`).join(' INTERSECT ');
  }

  private test({ values, ranges, prefix }: Pick<Condition, 'values' | 'ranges' | 'prefix'>): string {
    const between = (from: Value, to: Value): string => `value BETWEEN ${this.bind(from)} AND ${this.bind(to)}`;
    const tests = [
      ...(values.length > 0 ? [`value IN (${values.map((value) => this.bind(value)).join()})`] : []),
      ...ranges.map(({ from = -Number.MAX_VALUE, to = Number.MAX_VALUE }) => between(from, to)),
      ...(prefix === undefined ? [] : [between(prefix, prefix + LAST_CHARACTER)]),
    ];
    return `(${tests.join(' OR ') || 'FALSE'})`;
  }

  private rowsOf(column: Column, byRow = false): string {
    const { table, id } = this.places.get(describe(column)) as { table: string; id: number };
    return `FROM ${table} ${byRow ? `INDEXED BY ${table}_by_row` : ''} WHERE col = ${id}`;
  }

  private source(row: number): JsonObject {
    return JSON.parse(this.sql.prepare(`SELECT json FROM ${this.tables.documents} WHERE row = ?`).get(row).json);
  }

  private bind(value: Value): string {
    const name = `:p${this.count++}`;
    this.parameters[name] = value;
    return name;
  }

  private all<Row>(statement: string): Row[] {
    const used = (statement.match(/:p\d+/g) ?? []).map((name) => [name, this.parameters[name]]);
    return this.sql.prepare(statement).all(Object.fromEntries(used));
  }
}
