import { join } from 'node:path';
import type { Draft, SealedDocument } from '../../documents/document.js';
import type { IndexSchema } from '../../documents/schema.js';
import { Database, type Sql } from '../../storage/database.js';
import type { Column } from '../columns/column.js';
import { type Derived, derive, derivedColumns } from '../columns/derived.js';
import { declaredColumns } from '../columns/fields.js';
import { generationName } from '../generation-name.js';
import { type Answer, NO_ANSWER, type Query } from '../query.js';
import { seal } from '../seal.js';
import type { Generation, GenerationInfo, Index, IndexDefinition, LockRecord, Reader, Target } from '../target.js';
import { INDEX_FORMAT } from './format.js';
import { EmbeddedGeneration } from './generation.js';
import { embeddedLock } from './lock.js';
import { searchGeneration } from './search.js';
import { createTables, dropGeneration, type GenerationRow, requireGeneration } from './tables.js';
import { keepColumns, keepsJust } from './values.js';

type State = GenerationInfo['state'];

/** SQLite with FTS5, in the state folder. It has no mapping, so every document fits. */
export class EmbeddedTarget implements Target {
  readonly #database: Database;

  constructor(stateDir: string) {
    this.#database = new Database(join(stateDir, 'index.sqlite'), INDEX_FORMAT);
  }

  index(definition: IndexDefinition): Index {
    return new EmbeddedIndex(this.#database, definition);
  }

  reader(name: string): Promise<Reader | undefined> {
    return liveOf(this.#database, name);
  }

  close(): Promise<void> {
    return this.#database.close();
  }
}

class EmbeddedIndex implements Index {
  readonly name: string;
  readonly fingerprint: string;
  readonly schema: IndexSchema;
  readonly lock: LockRecord;
  readonly #database: Database;
  readonly #derived: Derived[];
  readonly #columns: Column[];

  constructor(database: Database, { name, fingerprint, schema }: IndexDefinition) {
    this.name = name;
    this.fingerprint = fingerprint;
    this.schema = schema;
    this.lock = embeddedLock(database, name);
    this.#database = database;
    this.#derived = derivedColumns(schema);
    this.#columns = declaredColumns(schema);
  }

  seal(draft: Draft): SealedDocument {
    return seal(draft, { body: draft.body, derived: derive(this.#derived, draft.body) }, { salt: '' });
  }

  async search(query: Query): Promise<Answer> {
    if (!this.#database.exists) return NO_ANSWER;
    return this.#database.read((sql) => {
      const live = find(sql, this.name, 'live');
      return live ? searchGeneration(sql, live, query) : NO_ANSWER;
    });
  }

  live(): Promise<Generation | undefined> {
    return liveOf(this.#database, this.name);
  }

  async open(): Promise<Generation> {
    const ready = await this.#database.read((sql) => {
      const live = find(sql, this.name, 'live');
      return live && keepsJust(sql, live, this.#columns)
        ? new EmbeddedGeneration(this.#database, live.name)
        : undefined;
    });
    return ready ?? this.#write((sql) => find(sql, this.name, 'live') ?? add(sql, this, 'live', 0));
  }

  async conflicts(): Promise<string[]> {
    return [];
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

  /** For a generation that is about to be written to. */
  #write(work: (sql: Sql) => GenerationRow): Promise<Generation> {
    return this.#database.write((sql) => {
      const row = work(sql);
      keepColumns(sql, row, this.#columns);
      return new EmbeddedGeneration(this.#database, row.name);
    });
  }
}

async function liveOf(database: Database, index: string): Promise<Generation | undefined> {
  const row = database.exists ? await database.read((sql) => find(sql, index, 'live')) : undefined;
  return row && new EmbeddedGeneration(database, row.name);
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
