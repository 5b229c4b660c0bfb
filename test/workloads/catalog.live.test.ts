import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { checkedParts, expectedDocuments } from '../../bench/catalog/expected.js';
import { stores } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWithWorkloads } from '../servers/suites.js';
import { cli, ROOT } from '../support/cli.js';
import { countingProxy } from '../support/http.js';
import { allSources, deleteIndices, request } from '../support/search.js';

const DATASETS = 20_000;

describeWithWorkloads([...stores, 'opensearch'], 'the catalog workload', (urls, workloads) => {
  let folder;
  let ntriples;
  let expected;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'catalog-'));
    execFileSync(process.execPath, [join(ROOT, 'bench/catalog/generate.mjs'), String(DATASETS), folder]);
    ntriples = readFileSync(join(folder, 'catalog.nt'), 'utf8');
    const views = readFileSync(join(folder, 'views.ndjson'), 'utf8');
    expected = expectedDocuments(ntriples, views, DATASETS);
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
        'values',
        ...Array(6).fill('local'),
        'mget',
        'filters',
      ]);
      expect(store.requests.length + search.requests.length).toBeLessThan(DATASETS / 10);

      const sources = await allSources(urls.opensearch, 'datacat.data');
      expect(sources.size).toBe(DATASETS);
      for (const wanted of expected) expect(checkedParts(sources.get(wanted.uri))).toEqual(wanted);
    },
    400_000,
  );
});
