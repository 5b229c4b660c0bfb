import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Parser } from 'n3';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { stores } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWithWorkloads } from '../servers/suites.js';
import { cli } from '../support/cli.js';
import { countingProxy } from '../support/http.js';
import { allSources, deleteIndices, request } from '../support/search.js';

const DATASETS = 20_000;

/** The ten facets and the nested nodes of each dataset, worked out from the generated files alone. */
function expectedDocuments(ntriples, viewsBulk) {
  const bySubject = new Map();
  for (const quad of new Parser().parse(ntriples))
    bySubject.get(quad.subject.id)?.push(quad) ?? bySubject.set(quad.subject.id, [quad]);
  const terms = (subject, name) =>
    bySubject
      .get(subject)
      .filter(({ predicate }) => predicate.id.split(/[#/]/).at(-1) === name)
      .map(({ object }) => object);
  const sorted = (list) => [...new Set(list.map(({ value }) => value))].sort();
  const via = (subject, link, name) => terms(subject, link).flatMap(({ id }) => terms(id, name));
  const lines = viewsBulk
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const counters = new Map<string, any>(
    lines.flatMap((line, i) => (i % 2 === 0 ? [[line.index._id, lines[i + 1]]] : [])),
  );

  return Array.from({ length: DATASETS }, (_, i) => {
    const uri = `https://data.example.org/dataset/${i}`;
    const inLanguages = (name) =>
      Object.fromEntries(
        terms(uri, name)
          .filter(({ language }) => ['en', 'fr'].includes(language))
          .map(({ language, value }) => [language, value]),
      );
    const facets = {
      types: sorted(terms(uri, 'type')),
      rootUri: uri,
      config: 'dataset',
      created: terms(uri, 'created')[0].value,
      modified: sorted(terms(uri, 'modified')).at(-1),
      texts: sorted([
        ...terms(uri, 'keyword'),
        ...via(uri, 'theme', 'prefLabel'),
        ...via(uri, 'distribution', 'title'),
      ]),
      title: inLanguages('title'),
      description: inLanguages('description'),
      views: counters.get(uri)?.views,
      popularity: counters.get(uri)?.popularity ?? 0,
    };
    const nested = [
      via(uri, 'contactPoint', 'fn')[0].value,
      via(uri, 'publisher', 'name')[0].value,
      via(uri, 'distribution', 'byteSize').map(({ value }) => Number(value)),
    ];
    return { uri, facets, nested };
  });
}

describeWithWorkloads([...stores, 'opensearch'], 'the catalog workload', (urls, workloads) => {
  let folder;
  let ntriples;
  let expected;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'catalog-'));
    execFileSync(process.execPath, [join(workloads, 'catalog/generate.mjs'), String(DATASETS), folder]);
    ntriples = readFileSync(join(folder, 'catalog.nt'), 'utf8');
    const views = readFileSync(join(folder, 'views.ndjson'), 'utf8');
    expected = expectedDocuments(ntriples, views);
    await deleteIndices(urls.opensearch, 'datacat');
    await request(urls.opensearch, 'PUT', '/datacat.views', {
      mappings: { properties: { popularity: { type: 'double' } } },
    });
    await request(urls.opensearch, 'POST', '/datacat.views/_bulk?refresh=true&filter_path=errors', views);
  });
  afterAll(async () => {
    rmSync(folder, { recursive: true, force: true });
    await deleteIndices(urls.opensearch, 'datacat');
  });

  it.each(stores)(
    'gives the right documents from %s, in batches',
    async (name) => {
      await replaceData(name, urls[name], ntriples);
      const [store, search] = [await countingProxy(urls[name]), await countingProxy(urls.opensearch)];
      const env = { SPARQL_URL: store.url, ELASTICSEARCH_URL: search.url };
      const { stdout } = await cli(
        ['index-all', '--reset', '--json', '--config', join(workloads, 'catalog/config.yaml')],
        { cwd: folder, env },
      );
      const report = JSON.parse(stdout);
      expect(report).toMatchObject({ status: 'succeeded', counts: { written: DATASETS }, warnings: [] });
      expect(report.entities.dataset.queries.map(({ form }) => form)).toEqual([
        ...Array(7).fill('values'),
        'mget',
        'filters',
      ]);
      expect(store.requests.length + search.requests.length).toBeLessThan(DATASETS / 10);

      const sources = await allSources(urls.opensearch, 'datacat.data');
      expect(sources.size).toBe(DATASETS);
      for (const wanted of expected) {
        const { '@id': uri, facets, contactPoint, publisher, distribution = [] } = sources.get(wanted.uri);
        expect({
          uri,
          facets,
          nested: [contactPoint.fn, publisher.name, distribution.map(({ byteSize }) => byteSize)],
        }).toEqual(wanted);
      }
    },
    400_000,
  );
});
