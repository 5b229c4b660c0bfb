import type { Sql } from '../../storage/database.js';
import type { JsonObject } from '../../util/json.js';
import { type Column, valuesIn } from '../columns/column.js';
import { type GenerationRow, tablesOf } from './tables.js';

/*
 * The values of the columns that `fields:` asks for are kept in a table. The generation itself says which these are,
 * so the table stays right under a process with another configuration.
 */

export interface Numbered {
  id: number;
  column: Column;
}

export const describe = ({ path, type, nested }: Column): string => JSON.stringify({ path, type, nested });

export function keptColumns(sql: Sql, generation: GenerationRow): Numbered[] {
  const rows: { id: number; definition: string }[] = sql
    .prepare('SELECT id, definition FROM columns WHERE generation = ?')
    .all(generation.id);
  return rows.map(({ id, definition }) => ({ id, column: JSON.parse(definition) }));
}

export function keepsJust(sql: Sql, generation: GenerationRow, columns: Column[]): boolean {
  const kept = new Set(keptColumns(sql, generation).map(({ column }) => describe(column)));
  return kept.size === columns.length && columns.every((column) => kept.has(describe(column)));
}

/** Makes a generation keep these columns and no others, and fills the new ones from its documents. */
export function keepColumns(sql: Sql, generation: GenerationRow, columns: Column[]): void {
  const { documents, values } = tablesOf(generation);
  const missing = new Map(columns.map((column) => [describe(column), column]));
  for (const { id, column } of keptColumns(sql, generation)) {
    if (!missing.delete(describe(column)))
      sql.exec(`DELETE FROM ${values} WHERE col = ${id}; DELETE FROM columns WHERE id = ${id}`);
  }
  const insert = sql.prepare('INSERT INTO columns VALUES (NULL, ?, ?)');
  const added = [...missing].map(([definition, column]) => ({
    id: Number(insert.run(generation.id, definition).lastInsertRowid),
    column,
  }));
  if (added.length === 0) return;
  const write = valueWriter(sql, values, added);
  for (const { row, json } of sql.prepare(`SELECT row, json FROM ${documents}`).iterate()) write(row, JSON.parse(json));
}

export function valueWriter(
  sql: Sql,
  table: string,
  columns: Numbered[],
): (row: number | bigint, source: JsonObject) => void {
  const insert = sql.prepare(`INSERT OR IGNORE INTO ${table} VALUES (?, ?, ?, ?)`);
  return (row, source) => {
    for (const { id, column } of columns) {
      for (const [object, values] of valuesIn(source, column).entries())
        for (const value of values) insert.run(id, value, row, object);
    }
  };
}
