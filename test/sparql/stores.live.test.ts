import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { compileConstruct, compileSelect } from '../../src/sparql/queries.js';
import { compileSelection } from '../../src/sparql/selection.js';
import type { Store } from '../../src/sparql/store.js';
import { stores } from '../servers/index.js';
import { describeWith, describeWithWorkloads } from '../servers/suites.js';
import { graphs, plainQueries } from './generator.js';
import { askBatched, askEach, lawOf } from './law.js';
import {
  canonical,
  collect,
  EX,
  httpStore,
  type Load,
  memoryStore,
  query,
  rowTuples,
  serverLoader,
  templateOf,
  tripleTuples,
  unwrap,
} from './support.js';

/** What Virtuoso refuses, or gets wrong, in the query for one URI. It has no fixed order for terms of different kinds. */
const BEYOND_VIRTUOSO = /ORDER|GROUP_CONCAT|MIN\(|MAX\(|GRAPH|FROM|VALUES|:[pq][+*?]/;

for (const name of stores) {
  describeWith([name], `generated queries on ${name}`, (urls) => {
    const load = serverLoader(name, urls[name]);

    it('give in a batch what they give alone', async () => {
      const graph = fc
        .sample(graphs, { seed: 1, numRuns: 1 })
        .join()
        .replace(/:g1 \{.*/, '');
      const [store, referee] = [await load(graph), memoryStore(graph)];
      const suitable = plainQueries.filter(
        ({ text }) => text.length < 220 && (name !== 'virtuoso' || !BEYOND_VIRTUOSO.test(text)),
      );
      let compared = 0;
      for (const generated of fc.sample(suitable, { seed: 1, numRuns: 80 })) {
        const law = await lawOf(referee, generated);
        const expected = law(await askEach(referee, generated.type, generated.text));
        const own = await askEach(store, generated.type, generated.text).then(law, () => 'refused');
        // Where the store and Oxigraph differ, one of them is wrong without our help.
        if (JSON.stringify(own) !== JSON.stringify(expected)) continue;
        const { planned, form, results } = await askBatched(store, generated);
        expect({ form, results: law(results) }, generated.text).toEqual({ form: planned, results: expected });
        compared++;
      }
      expect(compared).toBeGreaterThan(40);
    });
  });

  describeWithWorkloads([name], `the workloads on ${name}`, (urls, folder) => {
    const load = serverLoader(name, urls[name]);
    it('stay in the values form', () => expectWorkloadsBatched(load, folder));
  });
}

describeWithWorkloads([], 'the workloads on Oxigraph', (_, folder) => {
  it('stay in the values form', () => expectWorkloadsBatched(async (trig) => memoryStore(trig), folder));
});

async function expectWorkloadsBatched(load: Load, folder: string): Promise<void> {
  const store = await load(`PREFIX dcat: <http://www.w3.org/ns/dcat#> PREFIX d: <http://purl.org/dc/terms/>
    :a a dcat:Dataset ; d:title "A"@en, "Â"@fr ; d:description "about"@en ; dcat:keyword "k" ; dcat:distribution :f ;
      d:created "2020-01-01"^^xsd:date ; d:modified "2021-01-01"^^xsd:date, "2022-01-01"^^xsd:date ; d:publisher :b .
    :b a dcat:Dataset ; d:title "B"@nl ; dcat:distribution :f, [ d:title "blank" ] .
    :f d:title "file" ; d:format :csv .`);
  const files = ['catalog/index', 'belgium']
    .flatMap((part) =>
      readdirSync(join(folder, part), { recursive: true }).map((file) => join(folder, part, `${file}`)),
    )
    .filter((file) => /\.sparql\./.test(file) && !/select[\w-]*\.sparql/.test(file));
  expect(files.length).toBeGreaterThan(10);
  for (const file of files) {
    const template = templateOf(readFileSync(file, 'utf8'), file);
    const ask = async (batch: boolean, uris: string[]) => {
      const batched = /construct[\w-]*\.sparql/.test(file)
        ? await compileConstruct(template, { store, batch })
        : (await compileSelect(template, { store, batch })).batched;
      const results = (await batched.run(uris)).map((outcome) => {
        const result = unwrap(outcome);
        return canonical(Array.isArray(result) ? tripleTuples(result) : rowTuples(result, result.variables));
      });
      return { form: batched.batching.form, results };
    };
    for (const uris of [[`${EX}a`, `${EX}b`, `${EX}absent`], [`${EX}a`]]) {
      expect(await ask(true, uris), file).toEqual({ form: 'values', results: (await ask(false, uris)).results });
    }
  }
}

describeWith(['virtuoso'], 'Virtuoso with more data than its cap', ({ virtuoso }) => {
  const load = serverLoader('virtuoso', virtuoso);
  const uris = Array.from({ length: 12_000 }, (_, i) => `${EX}${i % 2 ? 'é' : 's'}${i}`);
  let store: Store;
  beforeAll(async () => {
    store = await load(uris.map((uri) => `<${uri}> a :C . :large :has <${uri}> .`).join('\n'));
  });

  it.each([5000, 50_000])('gives each key once in pages of %i', async (pageSize) => {
    const selection = await compileSelection(query('SELECT ?uri { ?uri a :C }'), 'uri', { store, pageSize });
    expect((await collect(selection.pages())).flatMap(({ keys }) => keys).sort()).toEqual(uris.toSorted());
  });

  it.each([true, false])('fails only the URI whose CONSTRUCT is cut (batch: %s)', async (batch) => {
    const batched = await compileConstruct(query('CONSTRUCT WHERE { $U ?p ?o }'), { store, batch });
    const results = await batched.run([`${EX}s0`, `${EX}large`, `${EX}é1`]);
    expect(results.map((result) => (Array.isArray(result) ? result.length : result.code))).toEqual([
      1,
      'answer_cut',
      1,
    ]);
  });

  it('takes a Digest login, and reports a wrong one', async () => {
    const as = (password: string) => httpStore(`${virtuoso}-auth`, { login: { user: 'dba', password } });
    const text = `SELECT ?c { <${EX}s0> a ?c }`;
    const admin = as('dba');
    const answers = await Promise.all(Array.from({ length: 30 }, () => admin.select(text)));
    expect(answers.map(({ rows }) => rows[0]?.c?.value)).toEqual(Array(30).fill(`${EX}C`));
    await expect(as('wrong').select(text)).rejects.toMatchObject({ code: 'store_unavailable' });
  });
});
