import { join } from 'node:path';
import type { Draft, SealedDocument } from '../../documents/document.js';
import { Database, type Sql } from '../../storage/database.js';
import { distinct } from '../../util/collections.js';
import { generationName } from '../generation-name.js';
import { seal, unseal } from '../seal.js';
import type {
  Generation,
  GenerationInfo,
  Index,
  IndexDefinition,
  LockRecord,
  Reader,
  SearchResult,
  Target,
  TargetSearch,
} from '../target.js';
import { mergeResults, wordsOf } from '../text.js';
import { INDEX_FORMAT } from './format.js';
import {
  createTables,
  dropGeneration,
  EmbeddedGeneration,
  type GenerationRow,
  requireGeneration,
  tablesOf,
} from './generation.js';
import { embeddedLock } from './lock.js';
import { matchExpression } from './tokens.js';

type State = GenerationInfo['state'];

/** SQLite with FTS5, in the state folder. It has no mapping, so every document fits. */
export class EmbeddedTarget implements Target {
  readonly #database: Database;

  constructor(stateDir: string) {
    this.#database = new Database(join(stateDir, 'index.sqlite'), INDEX_FORMAT);
  }

  index({ name, fingerprint }: IndexDefinition): Index {
    return new EmbeddedIndex(this.#database, name, fingerprint);
  }

  reader(name: string): Promise<Reader | undefined> {
    return new EmbeddedIndex(this.#database, name, '').live();
  }

  async search(request: TargetSearch): Promise<SearchResult> {
    const match = matchExpression(wordsOf(request.text));
    if (!this.#database.exists) return { total: 0, hits: [] };
    const results = await this.#database.read((sql) =>
      distinct(request.indices).map((index) => searchIndex(sql, index, match, request)),
    );
    return mergeResults(results, request.limit);
  }

  close(): Promise<void> {
    return this.#database.close();
  }
}

class EmbeddedIndex implements Index {
  readonly name: string;
  readonly fingerprint: string;
  readonly lock: LockRecord;
  readonly #database: Database;

  constructor(database: Database, name: string, fingerprint: string) {
    this.#database = database;
    this.fingerprint = fingerprint;
    this.lock = embeddedLock(database, name);
    this.name = name;
  }

  seal(draft: Draft): SealedDocument {
    return seal(draft, { body: draft.body }, { salt: '' });
  }

  async live(): Promise<Generation | undefined> {
    if (!this.#database.exists) return undefined;
    const row = await this.#database.read((sql) => find(sql, this.name, 'live'));
    return row && new EmbeddedGeneration(this.#database, row.name);
  }

  async open(): Promise<Generation> {
    return (await this.live()) ?? this.#write((sql) => find(sql, this.name, 'live') ?? add(sql, this, 'live', 0));
  }

  create(since: number): Promise<Generation> {
    return this.#write((sql) => add(sql, this, 'building', since));
  }

  finish({ name }: Generation): Promise<void> {
    return this.#database.write((sql) => {
      const update = `UPDATE generations SET fingerprint = ?, state = iif(state = 'building', 'ready', state) WHERE id = ?`;
      sql.prepare(update).run(this.fingerprint, requireGeneration(sql, name).id);
    });
  }

  async generations(): Promise<GenerationInfo[]> {
    if (!this.#database.exists) return [];
    const rows: (Omit<GenerationInfo, 'generation'> & { name: string })[] = await this.#database.read((sql) =>
      sql.prepare('SELECT name, state, fingerprint, since FROM generations WHERE index_name = ?').all(this.name),
    );
    return rows.map(({ name, ...info }) => ({ ...info, generation: new EmbeddedGeneration(this.#database, name) }));
  }

  promote(generation: Generation): Promise<void> {
    return this.#database.write((sql) => {
      const next = requireGeneration(sql, generation.name);
      const [live, previous] = [find(sql, this.name, 'live'), find(sql, this.name, 'previous')];
      if (live?.id === next.id) return;
      if (previous && previous.id !== next.id) dropGeneration(sql, previous);
      const setState = sql.prepare('UPDATE generations SET state = ? WHERE id = ?');
      if (live) setState.run('previous', live.id);
      setState.run('live', next.id);
    });
  }

  drop(generation: Generation): Promise<void> {
    return this.#database.write((sql) => {
      const row = sql
        .prepare(`SELECT id, name FROM generations WHERE name = ? AND state != 'live'`)
        .get(generation.name);
      if (row) dropGeneration(sql, row);
    });
  }

  async #write(work: (sql: Sql) => GenerationRow): Promise<Generation> {
    return new EmbeddedGeneration(this.#database, (await this.#database.write(work)).name);
  }
}

function find(sql: Sql, index: string, state: State): GenerationRow | undefined {
  return sql.prepare('SELECT id, name FROM generations WHERE index_name = ? AND state = ?').get(index, state);
}

function add(sql: Sql, index: Index, state: State, since: number): GenerationRow {
  const name = generationName(index.name);
  const insert = sql.prepare('INSERT INTO generations VALUES (NULL, ?, ?, ?, ?, ?)');
  const row = { id: Number(insert.run(name, index.name, state, index.fingerprint, since).lastInsertRowid), name };
  createTables(sql, row);
  return row;
}

function searchIndex(sql: Sql, index: string, match: string, { entity, limit }: TargetSearch): SearchResult {
  const live = find(sql, index, 'live');
  if (!live) return { total: 0, hits: [] };
  const { documents, words } = tablesOf(live);
  const matching = match
    ? `${words} CROSS JOIN ${documents} ON row = ${words}.rowid AND ${words} MATCH :match`
    : documents;
  const source = `FROM ${matching} WHERE :entity IS NULL OR entity = :entity`;
  const parameters = { entity: entity ?? null, ...(match && { match }) };
  const best: { row: number; score: number }[] = sql
    .prepare(`SELECT row, ${match ? `-bm25(${words})` : '1'} AS score ${source} ORDER BY score DESC, id LIMIT :limit`)
    .all({ ...parameters, limit });
  // Sources are read afterwards, so that the sort does not carry every match's JSON.
  const read = sql.prepare(`SELECT id, entity, json FROM ${documents} WHERE row = ?`);
  const hits = best.map(({ row, score }) => {
    const stored: { id: string; entity: string; json: string } = read.get(row);
    return {
      id: stored.id,
      index,
      entity: stored.entity,
      score,
      document: unseal(stored.id, JSON.parse(stored.json)).body,
    };
  });
  return { total: sql.prepare(`SELECT count(*) AS total ${source}`).get(parameters).total, hits };
}
