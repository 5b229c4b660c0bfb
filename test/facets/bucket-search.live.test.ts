import { beforeAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { countingProxy } from '../support/http.js';
import { EX, project, things } from '../support/project.js';
import { request } from '../support/search.js';

const COUNT = 130;
const URI = '{{ uri }}';
const TERM = { term: { about: URI } };
/** So many clauses that a batch takes several searches. */
const SMALL = Array.from({ length: 12 }, (_, n) => ({ term: { n } }));
const AGGS = {
  sum: { sum: { field: 'n' } },
  last: { max: { field: 'day' } },
  stats: { extended_stats: { field: 'n' } },
  kinds: { cardinality: { field: 'kind' } },
  unmapped: { avg: { field: 'none' } },
  top: { terms: { field: 'kind', size: 2 }, aggs: { mean: { avg: { field: 'n' } } } },
  ranges: { range: { field: 'n', ranges: [{ to: 5 }, { from: 5 }] } },
  days: { date_histogram: { field: 'day', calendar_interval: 'day' } },
  some: { filter: { term: { kind: 'k1' } }, aggs: { count: { value_count: { field: 'n' } } } },
};
const SEARCHES: Record<string, [filter: string, query: object, aggs?: object]> = {
  whole: ['aggregations', TERM],
  byId: ['aggregations.sum.value', { ids: { values: [`${URI}/0`, `${URI}/2`] } }],
  keys: ['aggregations.top.buckets.key', { bool: { filter: TERM, must_not: { term: { kind: 'k0' } } } }],
  overlapping: ['aggregations.*.value,-aggregations.last', { prefix: { about: URI } }],
  either: ['aggregations.**.doc_count', { bool: { should: [{ match: { about: URI } }, ...SMALL] } }],
  nearMiss: ['aggregations.all.doc_count', TERM, { all: { global: {} } }],
};

for (const server of searchServers) {
  describeWith([server], `aggregation facets on ${server}`, (urls) => {
    beforeAll(async () => {
      await request(urls[server], 'DELETE', '/facet-events?ignore_unavailable=true');
      const properties = { about: { type: 'keyword' }, kind: { type: 'keyword' }, day: { type: 'date' } };
      await request(urls[server], 'PUT', '/facet-events', {
        settings: { number_of_shards: 2 },
        mappings: { properties },
      });
      // Every fifth thing has no event.
      const lines = Array.from({ length: COUNT }, (_, i) =>
        Array.from({ length: i % 5 }, (_, j) => [
          { index: { _id: `${EX}t${i}/${j}` } },
          { about: `${EX}t${i}`, n: i + j, kind: `k${(i * j) % 3}`, day: `2024-01-0${1 + 2 * j}` },
        ]),
      );
      const bulk = lines.flat(2).map((line) => `${JSON.stringify(line)}\n`);
      await request(urls[server], 'POST', '/facet-events/_bulk?refresh=true', bulk.join(''));
    });

    async function index(searches: typeof SEARCHES, batch: boolean, count: number) {
      const proxy = await countingProxy(urls[server]);
      const entries = Object.entries(searches);
      const { orchestrator } = await project({
        data: things(count),
        config: { elasticsearch: { url: proxy.url } },
        files: Object.fromEntries(
          entries.map(([name, [, query, aggs = AGGS]]) => [
            `${name}.json.njk`,
            JSON.stringify({ query, aggs }, null, 1),
          ]),
        ),
        entity: {
          index: 'facet-aggregated',
          batch,
          facets: entries.map(([name, [filter]]) => ({
            name,
            path: `/facet-events/_search?filter_path=${filter}`,
            body: `${name}.json.njk`,
          })),
        },
      });
      const report = await orchestrator.indexAll({ reset: true, force: true });
      return { orchestrator, report, multiSearches: proxy.requests.filter((line) => line.includes('_msearch')) };
    }

    it('gives each key the answer of its own search', async () => {
      const { nearMiss: _, ...eligible } = SEARCHES;
      const run = async (batch: boolean) => {
        const { orchestrator, report, multiSearches } = await index(eligible, batch, COUNT);
        expect([report.counts.written, multiSearches]).toEqual([COUNT, []]);
        const { hits } = await orchestrator.search({ limit: COUNT });
        return Object.fromEntries(hits.map(({ id, document }) => [id, document.facets]));
      };
      const batched = await run(true);
      expect(batched[`${EX}t3`]).toMatchObject({ byId: 8, whole: { sum: { value: 12 } } });
      expect(batched).toEqual(await run(false));
    });

    it('reports the form of each facet', async () => {
      const { report } = await index(SEARCHES, true, 3);
      const forms = report.entities.thing.queries.slice(-6).map(({ form }) => form);
      expect(forms).toEqual([...Array(5).fill('filters'), 'msearch']);
    });

    // The fetched Elasticsearch has no scripts.
    it.runIf(server === 'opensearch')('fails only the key whose documents fail the search', async () => {
      const aggs = { a: { sum: { script: "100 / (doc['n'].value - 1)" } } };
      const { report } = await index({ dividing: ['aggregations.a.value', TERM, aggs] }, true, 4);
      expect(report.failures.map(({ key, code }) => [key, code])).toEqual([[`${EX}t1`, 'facet_failed']]);
    });
  });
}
