import { beforeAll, describe, expect, it } from 'vitest';
import { compileConstruct, compileSelect } from '../../src/sparql/queries.js';
import { compileSelection } from '../../src/sparql/selection.js';
import type { Store } from '../../src/sparql/store.js';
import { collect, EX, type Load, lines, query, rowTuples, tripleTuples, unwrap } from './support.js';

const DATA = `
  :a :p :inDefault .
  :open { :a a :C ; :p :b . :b :p :c }
  :also { :a :q :d }
  :secret { :a :p :hidden . :b :p :hidden . :c :p :hidden . :draft a :C }
`;
const graphs = [`${EX}open`, `${EX}also`];

const CASES: [string, string[]][] = [
  ['SELECT ?x { $U :p|:q ?x }', [':b', ':d']],
  ['SELECT ?x { GRAPH :secret { $U :p ?x } }', []],
  ['SELECT ?x { GRAPH :open { $U :p ?x } }', [':b']],
  ['SELECT ?g ?x { GRAPH ?g { $U :p ?x } }', [':open :b']],
  ['SELECT ?x { VALUES ?g { :secret } GRAPH ?g { $U :p ?x } }', []],
  ['SELECT ?x { GRAPH ?g { $U :p ?x } FILTER(?g = :secret) }', []],
  ['SELECT ?x ?y { $U :p ?x OPTIONAL { GRAPH :secret { ?x :p ?y } } }', [':b -']],
  ['SELECT ?x { $U :p ?x FILTER EXISTS { GRAPH ?g { ?x :p :hidden } } }', []],
  ['SELECT ?x FROM :secret { $U :p ?x }', []],
  [`SELECT ?x FROM <${EX}secret> FROM <${EX}also> WHERE { $U :p|:q ?x }`, [':d']],
  ['SELECT ?x FROM NAMED :secret { GRAPH ?g { $U :p ?x } }', []],
  ['SELECT ?x FROM NAMED :open { $U :p ?x }', []],
  ['SELECT ?x { $U :p+ ?x }', [':b', ':c']],
  ['SELECT ?x { $U :p/:p* ?x }', [':b', ':c']],
  ['SELECT ?x { { SELECT ?x { $U :p ?x } } }', [':b']],
  ['SELECT ?x { { SELECT ?x { GRAPH ?g { $U :p ?x } } ORDER BY ?x LIMIT 5 } }', [':b']],
  ['SELECT ("WHERE { FROM :secret" AS ?s) # WHERE {\n { $U :p ?x }', ['"WHERE { FROM :secret"']],
];

export function describeGraphLimits(load: Load): void {
  describe.each([true, false])('with `graphs` (batch: %s)', (batch) => {
    let store: Store;
    beforeAll(async () => {
      store = await load(DATA);
    });
    const uris = [`${EX}a`, `${EX}absent`];

    it.each(CASES)('%s', async (text, expected) => {
      const { batched, variables } = await compileSelect(query(text), { store, graphs, batch });
      const results = (await batched.run(uris)).map((result) => lines(rowTuples(unwrap(result), variables)).sort());
      expect(results).toEqual([expected, []]);
    });

    it.each(['CONSTRUCT { $U :p ?x } WHERE { $U :p ?x }', 'CONSTRUCT WHERE { $U :p ?x }'])('%s', async (text) => {
      const results = await (await compileConstruct(query(text), { store, graphs, batch })).run(uris);
      expect(results.map((result) => lines(tripleTuples(unwrap(result))))).toEqual([[':a :p :b'], []]);
    });

    it('selects nothing from other graphs', async () => {
      const selection = await compileSelection(query('SELECT ?uri { ?uri a :C }'), 'uri', {
        store,
        graphs,
        pageSize: 5,
      });
      expect((await collect(selection.pages())).flatMap(({ keys }) => keys)).toEqual([`${EX}a`]);
      expect(await selection.among([`${EX}a`, `${EX}draft`])).toEqual(new Set([`${EX}a`]));
    });
  });
}
