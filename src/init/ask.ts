import { hasCode } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import type { Row } from '../rdf/terms.js';
import type { Store } from '../sparql/store.js';

/** Below the 10,000 at which Virtuoso cuts. */
export const MOST_ROWS = 9000;

/** The rows of a query that may be too hard for the store, or nothing if it is. */
export async function tryRows(store: Store, query: string, limit: number): Promise<Row[] | undefined> {
  try {
    return await rowsOf(store, query, limit);
  } catch (error) {
    if (hasCode(error, 'store_refused', 'answer_cut')) return undefined;
    throw error;
  }
}

export async function rowsOf(store: Store, query: string, limit: number): Promise<Row[]> {
  return (await store.select(`${query} LIMIT ${limit}`, { limit })).rows;
}

/** The values of a variable that may stand in a query. */
export function irisOf(rows: Row[], variable: string): string[] {
  return rows.flatMap(({ [variable]: term }) => (term?.termType === 'NamedNode' && isIri(term.id) ? term.id : []));
}

export function values(variable: string, iris: readonly string[]): string {
  return `VALUES ?${variable} { ${iris.map((iri) => `<${iri}>`).join(' ')} }`;
}
