import { OrchestratorError } from '../../errors.js';
import type { Sql } from '../../storage/database.js';
import { TOKENIZER } from './tokens.js';

export interface GenerationRow {
  id: number;
  name: string;
}

/** Each generation has tables of its own, so that dropping one is cheap and its words do not skew another's ranking. */
export function tablesOf({ id }: GenerationRow): Record<'documents' | 'words' | 'sources' | 'values', string> {
  return { documents: `documents_${id}`, words: `words_${id}`, sources: `sources_${id}`, values: `values_${id}` };
}

export function createTables(sql: Sql, row: GenerationRow): void {
  const { documents, words } = tablesOf(row);
  // `json` comes last, so that reading a stamp does not touch its overflow pages.
  sql.exec(`
    CREATE TABLE ${documents} (
      row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
      key TEXT NOT NULL, entity TEXT NOT NULL, hash TEXT NOT NULL, version INTEGER NOT NULL, json TEXT NOT NULL
    ) STRICT;
    CREATE VIRTUAL TABLE ${words} USING fts5(text, content='', contentless_delete=1, tokenize="${TOKENIZER}");`);
  createSourcesTable(sql, row);
  createSearchTables(sql, row);
}

/** Each source is a word of its document's row. */
export function createSourcesTable(sql: Sql, row: GenerationRow): void {
  sql.exec(
    `CREATE VIRTUAL TABLE ${tablesOf(row).sources} USING fts5(text, content='', contentless_delete=1, detail=none)`,
  );
}

/** With the index `_brief`, a search reads no document but those that it returns. */
export function createSearchTables(sql: Sql, row: GenerationRow): void {
  const { documents, values } = tablesOf(row);
  sql.exec(`CREATE INDEX ${documents}_brief ON ${documents} (row, entity, id)`);
  createValuesTable(sql, values);
}

/** `object` numbers the nested objects of a document. */
export function createValuesTable(sql: Sql, name: string, schema: 'main' | 'temp' = 'main'): void {
  sql.exec(`
    CREATE TABLE ${schema}.${name} (
      col INTEGER NOT NULL, value ANY NOT NULL, row INTEGER NOT NULL, object INTEGER NOT NULL,
      PRIMARY KEY (col, value, row, object)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX ${schema}.${name}_by_row ON ${name} (row, col);`);
}

export function dropGeneration(sql: Sql, row: GenerationRow): void {
  for (const table of Object.values(tablesOf(row))) sql.exec(`DROP TABLE ${table}`);
  sql.exec(`DELETE FROM generations WHERE id = ${row.id}; DELETE FROM columns WHERE generation = ${row.id}`);
}

/** Throws if another caller has dropped it. */
export function requireGeneration(sql: Sql, name: string): GenerationRow {
  const row: GenerationRow | undefined = sql.prepare('SELECT id, name FROM generations WHERE name = ?').get(name);
  if (row) return row;
  throw new OrchestratorError('target_refused', `The generation ${name} no longer exists`, 'Run the command again.');
}
