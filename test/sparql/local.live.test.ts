import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Store } from '../../src/sparql/store.js';
import { replaceData } from '../servers/load.js';
import { describeWithWorkloads } from '../servers/suites.js';
import { folderWith } from '../support/project.js';
import { entityWith } from './local-support.js';
import { EX, httpStore, toNQuads } from './support.js';

const DATA = `
  :one :t "a", "b"@en, "c"@en-GB, 7, true, :two, [ :t "d"@fr ] ; :n 10, 9.5, 2e1 ; :a :two, :three .
  :two :t "e"@fr ; :n -1, 3 ; :d "2020-01-01T00:00:00Z"^^xsd:dateTime, "2020-01-01T01:00:00+02:00"^^xsd:dateTime .
  :three :n 3 ; :d "2020-02-29"^^xsd:date, "2019-12-31"^^xsd:date .`;
const FACETS = [
  '?x { $U :t ?x }',
  '?x { $U :t ?x FILTER(LANG(?x) = "") }',
  '?x { $U :t ?x FILTER(LANG(?x) != "en") }',
  '?x { $U :t ?x FILTER(!isLiteral(?x) || langMatches(LANG(?x), "en")) }',
  '?x { $U :t ?x FILTER(!langMatches(LANG(?x), "*")) }',
  '?y { $U :a ?y OPTIONAL { ?y :t ?x } FILTER(!BOUND(?x)) }',
  '(COUNT(?x) AS ?all) (COUNT(DISTINCT ?x) AS ?different) { $U :a/:n ?x }',
  '(MIN(?x) AS ?min) (MAX(?x) AS ?max) { $U :n ?x }',
  '(MIN(?x) AS ?min) { $U :d ?x }',
  '?x { $U :d ?x } ORDER BY DESC(?x) LIMIT 1',
];

/** Gives the number of answers that came from the store after all. */
async function expectOwnAnswers(store: Store, construct: string, facets: string[], uris: string[]): Promise<number> {
  const facetOf = await entityWith(store, construct);
  let fromStore = 0;
  for (const text of facets) {
    const facet = await facetOf(text, true);
    expect(facet.form, text).toBe('local');
    const { values, asked } = await facet.build(uris);
    expect.soft(values, text).toEqual((await (await facetOf(text, false)).build(uris)).values);
    fromStore += asked.length;
  }
  return fromStore;
}

for (const name of ['fuseki', 'virtuoso'] as const) {
  describeWithWorkloads([name], `local facets on ${name}`, (urls, workloads) => {
    it('give what their own queries give for mixed values', async () => {
      await replaceData(name, urls[name], toNQuads(DATA));
      await expectOwnAnswers(
        httpStore(urls[name]),
        'CONSTRUCT { $U ?p ?o . ?s ?q ?v } { { $U ?p ?o } UNION { $U :a ?s . ?s ?q ?v } }',
        FACETS.map((text) => `SELECT ${text}`),
        ['one', 'two', 'three', 'none'].map((local) => EX + local),
      );
    });

    it('answer the catalog without the store', async () => {
      const { folder } = folderWith();
      execFileSync(process.execPath, [join(workloads, 'catalog/generate.mjs'), '200', folder]);
      const data = readFileSync(join(folder, 'catalog.nt'), 'utf8');
      await replaceData(name, urls[name], data);
      const uris = [...data.matchAll(/^<(\S+)> \S+ <\S+#Dataset>/gm)].map((match) => match[1]);
      expect(uris).toHaveLength(200);
      const read = (file: string): string =>
        readFileSync(join(workloads, `catalog/index/${file}.sparql.thymeleaf`), 'utf8').replace(
          /<\[\[.*?\]\]>/g,
          () => '$U',
        );
      const files = [
        'types',
        ...['title', 'description', 'texts', 'created', 'modified'].map((one) => `dataset/${one}`),
      ];
      const construct = read('dataset/construct-data-assets');
      expect(await expectOwnAnswers(httpStore(urls[name]), construct, files.map(read), uris)).toBe(0);
    });
  });
}
