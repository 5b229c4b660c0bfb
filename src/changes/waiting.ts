import type { Sql } from '../storage/database.js';
import { groupBy } from '../util/collections.js';

/**
 * `direct` and `fan-out` hold keys, `hint` hints, and `pass` entities. A key that is `done` stays until its run
 * ends, so that another hint which leads to it does not have it built again.
 */
export type Lane = 'direct' | 'fan-out' | 'hint' | 'pass' | 'done';

/** One thing to do for one index, on behalf of one run. */
export interface Item {
  number: number;
  run: number;
  lane: Lane;
  text: string;
  /** How often it was taken before. */
  tries: number;
}

/** No key and no hint starts like this. */
const PASS = '*';
export const passItem = (entity: string): string => PASS + entity;
export const entityOf = (pass: Item): string => pass.text.slice(PASS.length);

const COLUMNS = 'number, run, lane, item AS text, tries';
const LISTED = 'IN (SELECT value FROM json_each(?))';
const json = (values: Iterable<string | number>): string => JSON.stringify([...values]);

/** The rows of the queue, within a transaction. */
export class Waiting {
  constructor(private readonly sql: Sql) {}

  /** An item that the run already has is kept once. With `again`, it is done anew even if that has begun. */
  add(run: number, index: string, lane: Lane, texts: Iterable<string>, again = false): void {
    const list = json(texts);
    if (list === '[]') return;
    for (const { number, lane: old } of again ? this.among(run, index, list) : []) {
      this.run('DELETE FROM waiting WHERE number = ?', number);
      if (old !== 'done') this.count(run, -1);
    }
    const insert =
      'INSERT OR IGNORE INTO waiting (run, index_name, lane, item) SELECT ?, ?, ?, value FROM json_each(?)';
    this.count(run, this.run(insert, run, index, lane, list));
  }

  lacking(run: number, index: string, texts: string[]): Set<string> {
    const lacking = new Set(texts);
    for (const { text } of this.among(run, index, json(texts))) lacking.delete(text);
    return lacking;
  }

  /** For each index that has items, one of their runs. */
  indices(): { index: string; id: string }[] {
    const next = (after: string): { index: string; id: string } | undefined =>
      this.sql
        .prepare(
          'SELECT index_name AS "index", id FROM waiting JOIN runs ON runs.number = run WHERE index_name > ? ORDER BY index_name LIMIT 1',
        )
        .get(after);
    const found: { index: string; id: string }[] = [];
    for (let one = next(''); one; one = next(one.index)) found.push(one);
    return found;
  }

  /** How many items wait for an index, and when the run of the oldest was accepted. */
  backlogOf(index: string): { waiting: number; since?: number } {
    const open = "index_name = ?1 AND lane IN ('direct', 'fan-out', 'hint', 'pass')";
    const { waiting } = this.sql.prepare(`SELECT count(*) AS waiting FROM waiting WHERE ${open}`).get(index);
    const oldest = `SELECT since FROM open_changes AS open
      WHERE EXISTS (SELECT 1 FROM waiting WHERE run = open.run AND ${open}) ORDER BY run LIMIT 1`;
    return { waiting, since: waiting > 0 ? this.sql.prepare(oldest).get(index)?.since : undefined };
  }

  has(index: string, lane: Lane): boolean {
    return this.all('SELECT 1 FROM waiting WHERE index_name = ? AND lane = ? LIMIT 1', index, lane).length > 0;
  }

  /** Whether a run has items in a lane beside those that are being worked on. */
  hasMore(run: number, index: string, lane: Lane, busy: Set<number>): boolean {
    const query = `SELECT 1 FROM waiting WHERE run = ? AND index_name = ? AND lane = ? AND number NOT ${LISTED} LIMIT 1`;
    return this.all(query, run, index, lane, json(busy)).length > 0;
  }

  /** The oldest items of a lane, with the same items of other runs. */
  oldest(index: string, lane: Lane, most: number, busy: Set<number>): Item[] {
    const query = `SELECT ${COLUMNS} FROM waiting WHERE index_name = ? AND lane = ? AND number NOT ${LISTED} ORDER BY number LIMIT ?`;
    const texts = this.all(query, index, lane, json(busy), most).map(({ text }) => text);
    const same = `SELECT ${COLUMNS} FROM waiting WHERE index_name = ? AND item ${LISTED} AND +lane != 'done'`;
    return this.all(same, index, json(texts)).filter(({ number }) => !busy.has(number));
  }

  /** Items of the run that has the least left to do, so that an edit does not wait behind an import. */
  ofSmallestRun(index: string, lane: Lane, most: number, busy: Set<number>, but: number[]): Item[] {
    const free = `FROM waiting WHERE index_name = ? AND lane = ? AND number NOT ${LISTED} AND run =`;
    const smallest = `SELECT run FROM open_changes AS open WHERE run NOT ${LISTED} AND EXISTS (SELECT 1 ${free} open.run) ORDER BY remaining, run LIMIT 1`;
    const parameters = [index, lane, json(busy)];
    const run = this.all(smallest, json(but), ...parameters)[0]?.run;
    return run === undefined
      ? []
      : this.all(`SELECT ${COLUMNS} ${free} ? ORDER BY number LIMIT ?`, ...parameters, run, most);
  }

  noteTaken(items: Item[]): void {
    this.run(`UPDATE waiting SET tries = tries + 1 WHERE number ${LISTED}`, json(items.map(({ number }) => number)));
  }

  /** Gives those that were still waiting. */
  finish(items: Item[]): Item[] {
    const numbers = json(items.map(({ number }) => number));
    const found = this.all(`SELECT ${COLUMNS} FROM waiting WHERE number ${LISTED} AND lane != 'done'`, numbers);
    this.run(`UPDATE waiting SET lane = 'done' WHERE number ${LISTED} AND lane IN ('direct', 'fan-out')`, numbers);
    this.run(`DELETE FROM waiting WHERE number ${LISTED} AND lane != 'done'`, numbers);
    for (const [run, own] of groupBy(found, (item) => item.run)) this.count(run, -own.length);
    return found;
  }

  /** So that items which keep failing do not hold up the others. */
  moveToBack(items: Item[]): void {
    const columns = 'run, index_name, lane, item, tries';
    const query = `REPLACE INTO waiting (${columns}) SELECT ${columns} FROM waiting WHERE number ${LISTED}`;
    this.run(query, json(items.map(({ number }) => number)));
  }

  dropRun(run: number): void {
    for (const table of ['waiting', 'open_changes']) this.run(`DELETE FROM ${table} WHERE run = ?`, run);
  }

  private among(run: number, index: string, list: string): Item[] {
    return this.all(
      `SELECT ${COLUMNS} FROM waiting WHERE index_name = ? AND item ${LISTED} AND +run = ?`,
      index,
      list,
      run,
    );
  }

  private count(run: number, amount: number): void {
    this.run('UPDATE open_changes SET remaining = remaining + ? WHERE run = ?', amount, run);
  }

  private all(query: string, ...parameters: (string | number)[]): Item[] {
    return this.sql.prepare(query).all(...parameters);
  }

  private run(query: string, ...parameters: (string | number)[]): number {
    return Number(this.sql.prepare(query).run(...parameters).changes);
  }
}
