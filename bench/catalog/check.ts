import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { allSources, request } from '../../test/support/search.js';
import type { Lab } from '../lab.js';
import { checkedParts, expectedDocuments } from './expected.js';
import { catalogFiles, INDEX } from './prepare.js';

/** Throws unless each document is what the generated files say, apart from the facets named in `without`. */
export function checkDocuments(lab: Lab, documents: Iterable<any>, without: string[] = []): void {
  const { count } = lab.options;
  // Kept as text, which drops undefined values and gives the collector nothing to do during timed runs.
  const expected = lab.once('expected documents', () => {
    const { triples, views } = catalogFiles(lab, count);
    const all = expectedDocuments(readFileSync(triples, 'utf8'), readFileSync(views, 'utf8'), count);
    return new Map(all.map((document) => [document.uri, JSON.stringify(document)]));
  });
  for (const document of documents) {
    const text = expected.get(document['@id']);
    if (!text) throw new Error(`${document['@id']} is no dataset of the catalog`);
    const wanted = JSON.parse(text);
    for (const name of without) delete wanted.facets[name];
    deepStrictEqual(checkedParts(document), wanted);
  }
}

export async function checkIndex(lab: Lab, url: string): Promise<void> {
  const sources = await allSources(url, INDEX);
  if (sources.size !== lab.options.count) throw new Error(`${INDEX} has ${sources.size} of ${lab.options.count}`);
  checkDocuments(lab, sources.values());
}

/** The writes and deletes that the live index has taken, by the server's own count. */
export async function countWrites(url: string): Promise<number> {
  const { indexing } = (await request(url, 'GET', `/${INDEX}/_stats/indexing`))._all.primaries;
  return indexing.index_total + indexing.delete_total;
}
