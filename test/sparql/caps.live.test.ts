import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Server, StoreName } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWithWorkloads } from '../servers/suites.js';
import { startVirtuoso } from '../servers/virtuoso.js';
import { folderWith, open } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';

describeWithWorkloads(
  ['fuseki', 'virtuoso', 'opensearch'],
  'the catalog from a store with a cap',
  (urls, workloads) => {
    const catalog = join(workloads, 'catalog');
    let tight: Server;
    beforeAll(async () => {
      tight = await startVirtuoso(100);
    });
    afterAll(async () => {
      await tight?.stop();
      await deleteIndices(urls.opensearch, 'datacat');
    });

    describe.each([
      [1500, true],
      [300, false],
    ])('of %i datasets, with batch: %s', (datasets, batch) => {
      async function documentsFrom(name: StoreName, url: string) {
        const { folder } = folderWith();
        execFileSync(process.execPath, [join(catalog, 'generate.mjs'), String(datasets), folder]);
        await replaceData(name, url, readFileSync(join(folder, 'catalog.nt'), 'utf8'));
        await deleteIndices(urls.opensearch, 'datacat');
        const mappings = { properties: { popularity: { type: 'double' } } };
        await request(urls.opensearch, 'PUT', '/datacat.views', { mappings });
        const views = readFileSync(join(folder, 'views.ndjson'), 'utf8');
        await request(urls.opensearch, 'POST', '/datacat.views/_bulk?refresh=true&filter_path=errors', views);

        const { indexing }: any = load(readFileSync(join(catalog, 'config.yaml'), 'utf8'));
        indexing.orchestrator.list[0].batch = batch;
        const orchestrator = await open({
          sparql: { url },
          elasticsearch: { url: urls.opensearch },
          resources: [catalog],
          state_dir: join(folder, 'state'),
          indexing,
        });
        expect(await orchestrator.indexAll(true)).toMatchObject({ status: 'succeeded', counts: { written: datasets } });
        await orchestrator.close();
        const sources = await allSources(urls.opensearch, 'datacat.data');
        return new Map([...sources].map(([id, { _orchestrator, ...document }]) => [id, document]));
      }

      it("is the same as from Fuseki, at Virtuoso's shipped cap and at a cap of 100", {
        timeout: 400_000,
      }, async () => {
        const expected = await documentsFrom('fuseki', urls.fuseki);
        expect(expected.size).toBe(datasets);
        for (const url of [urls.virtuoso, tight.url]) {
          const documents = await documentsFrom('virtuoso', url);
          expect(documents.size).toBe(datasets);
          for (const [id, document] of expected) expect(documents.get(id), url).toEqual(document);
        }
      });
    });
  },
);
