import { beforeAll, describe, expect, it } from 'vitest';
import { compileSelection } from '../../src/sparql/selection.js';
import type { Store } from '../../src/sparql/store.js';
import { collect, EX, type Load, query } from './support.js';

const FOREIGN = ['%C3%A9', 'z', 'é', 'éa', 'ÿ', 'Ā', '日本', 'Ａ', '😀', "it's$&"];
const DATA = `
  :a a :C ; :n 1, 2 ; :link :b . :b a :D ; :n 3 ; :draft true . :c a :E . :d a :Other ; :n 4 .
  :D rdfs:subClassOf :C . :E rdfs:subClassOf :D .
  :a a :Mixed . [] a :Mixed . :b a :Mixed . :d :link "text" .
  :g1 { :c :in 1 }
  ${FOREIGN.map((name) => `<${EX}${name}> a :Foreign .`).join(' ')}
`;
const CANDIDATES = ['a', 'b', 'c', 'd', 'C', 'absent', ...FOREIGN];

/** A query, the keys that it selects, and how many values it skips. */
const CASES: [string, string[], number?][] = [
  ['SELECT ?uri { ?uri a :Foreign }', FOREIGN],
  ['SELECT ?uri { ?uri a :Mixed }', ['a', 'b'], 1],
  ['SELECT ?uri { ?s :link ?uri }', ['b'], 1],
  ['SELECT ?uri { ?uri a :Nothing }', []],
  ['SELECT * { ?uri :n ?n }', ['a', 'b', 'd']],
  ['SELECT ?uri { { ?uri a :C } UNION { ?uri a ?c . ?c rdfs:subClassOf+ :C } }', ['a', 'b', 'c']],
  ['SELECT ?uri { ?uri a/rdfs:subClassOf* :C }', ['a', 'b', 'c']],
  ['SELECT ?uri { { ?uri a :C } UNION { ?other a :D } }', ['a']],
  ['SELECT ?uri { ?s :n ?n OPTIONAL { ?s :link ?uri } }', ['b'], 1],
  ['SELECT ?uri { ?uri :n ?n OPTIONAL { ?uri :draft ?draft } FILTER(!BOUND(?draft)) }', ['a', 'd']],
  ['SELECT ?uri { ?uri :n ?n FILTER NOT EXISTS { ?uri :draft true } }', ['a', 'd']],
  ['SELECT ?uri { ?uri :n ?n MINUS { ?uri a :Mixed } }', ['d']],
  ['SELECT ?uri { GRAPH :g1 { ?uri :in ?n } }', ['c']],
  ['SELECT ?uri FROM :g1 { ?uri ?p ?o }', ['c']],
  ['SELECT ?uri { { SELECT ?uri { ?uri :n ?n } ORDER BY DESC(?n) LIMIT 2 } }', ['b', 'd']],
  ['SELECT ?uri { ?uri :n ?n } GROUP BY ?uri HAVING (COUNT(?n) > 1)', ['a']],
  ['SELECT ?uri { ?uri :n ?n } ORDER BY DESC(?n) LIMIT 2', ['b', 'd']],
  ['SELECT ?uri { ?uri a :Foreign } GROUP BY ?uri', FOREIGN],
  ['SELECT ?uri { ?uri a :Mixed } LIMIT 100', ['a', 'b'], 1],
  ['SELECT (?s AS ?uri) { ?s a :C }', ['a']],
  ['SELECT ?uri { ?s a :C BIND(?s AS ?uri) }', ['a']],
  ['SELECT ?uri { VALUES ?uri { :a :absent } }', ['a', 'absent']],
  ['SELECT ?uri ?c { ?uri a ?c } VALUES ?c { :C :D }', ['a', 'b']],
];

export function describeSelections(load: Load): void {
  describe('a selection', () => {
    let store: Store;
    beforeAll(async () => {
      store = await load(DATA);
    });

    it.each(CASES.map(([text, names, skipped = 0]) => ({ text, names, skipped })))(
      '$text',
      async ({ text, names, skipped }) => {
        const keys = names.map((name) => EX + name).sort();
        for (const pageSize of [1, 3]) {
          const pages = await collect((await compileSelection(query(text), 'uri', { store, pageSize })).pages());
          expect(pages.flatMap((page) => page.keys).sort()).toEqual(keys);
          expect(pages.reduce((sum, page) => sum + page.skipped, 0)).toBe(skipped);
        }
        const selection = await compileSelection(query(text), 'uri', { store, pageSize: 2 });
        const candidates = CANDIDATES.map((name) => EX + name);
        expect([...(await selection.among(candidates))].sort()).toEqual(keys);
        // Stores plan a single candidate differently.
        const singly = await Promise.all(candidates.map((key) => selection.among([key])));
        expect(singly.flatMap((found) => [...found]).sort()).toEqual(keys);
      },
    );
  });
}
