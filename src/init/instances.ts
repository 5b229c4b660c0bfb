import { createHash } from 'node:crypto';
import type { Store } from '../sparql/store.js';
import { compareText, distinct } from '../util/collections.js';
import { irisOf, MOST_ROWS, rowsOf, tryRows } from './ask.js';
import type { ClassCount } from './classes.js';

/** These bound the store's work on a class of any size. */
const MOST_HASHED = 300_000;
const MOST_SCANNED = 50_000;
const HASH_DIGITS = 6;

const instancesOf = (iri: string): string => `SELECT ?s { ?s a <${iri}> FILTER(isIRI(?s)) }`;

/** Distinct, in an order that is always the same and has nothing to do with the store's or the alphabet's. */
export function shuffled(iris: Iterable<string>): string[] {
  return distinct(iris)
    .map((iri) => ({ iri, hash: createHash('sha256').update(iri).digest('hex') }))
    .sort((a, b) => compareText(a.hash, b.hash))
    .map(({ iri }) => iri);
}

/** About `size` instances from all over a class. The first ones would all be from one publisher, or one import. */
export async function spreadInstances(store: Store, { iri, instances }: ClassCount, size: number): Promise<string[]> {
  const limit = Math.min(2 * size, store.rowCap);
  const share = size / Math.min(instances, MOST_HASHED);
  if (share < 1) {
    const bound = Math.ceil(share * (16 ** HASH_DIGITS - 1))
      .toString(16)
      .padStart(HASH_DIGITS, '0');
    const query = `SELECT ?s { { ${instancesOf(iri)} LIMIT ${MOST_HASHED} } FILTER(MD5(STR(?s)) < "${bound}") }`;
    const rows = await tryRows(store, query, limit);
    if (rows?.length) return shuffled(irisOf(rows, 's'));
  }
  const all = instancesOf(iri).replace('SELECT', 'SELECT DISTINCT');
  // The first answer may have shown where the store cuts.
  const rows = (await tryRows(store, all, size)) ?? (await rowsOf(store, all, Math.min(size, store.rowCap)));
  return shuffled(irisOf(rows, 's'));
}

/** For each property of a class, an instance that has it, since a sample misses the rare ones. */
export async function witnesses(store: Store, of: ClassCount): Promise<{ keys: string[]; isComplete: boolean }> {
  const query = `SELECT ?p (SAMPLE(?s) AS ?one) { { ${instancesOf(of.iri)} LIMIT ${MOST_SCANNED} } ?s ?p ?o } GROUP BY ?p`;
  let limit = Math.min(MOST_ROWS, store.rowCap);
  let rows = await tryRows(store, query, limit);
  // The first answer may have shown where the store cuts.
  if (!rows && store.rowCap < limit) {
    limit = store.rowCap;
    rows = await tryRows(store, query, limit);
  }
  const keys = irisOf(rows ?? [], 'one');
  const sawAll = !of.isPartial && of.instances <= MOST_SCANNED;
  return { keys: shuffled(keys), isComplete: sawAll && keys.length === rows?.length && keys.length < limit };
}
