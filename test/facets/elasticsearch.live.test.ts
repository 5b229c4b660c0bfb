import { beforeAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { countingProxy } from '../support/http.js';
import { EX, project } from '../support/project.js';
import { request } from '../support/search.js';

const ODD = `${EX}a?b=1+2&c=é'%20#d`;
const DOC = '/facet-views/_doc/<DOCUMENT_ID>';
const FILES = {
  'sum.json.thymeleaf':
    '{\n"size": 0, "query": { "ids": { "values": ["[[${uri}]]"] } },\n"aggs": { "s": { "sum": { "field": "views" } } } }',
  'ids.json.njk': '{ "query": { "ids": { "values": ["{{ uri }}"] } } }',
  'wrong.json.njk': '{ "query": { "range": { "views": { "gt": "{{ uri }}" } } } }',
};
const FACETS = [
  { name: 'views', method: 'GET', path: `${DOC}?filter_path=_source.views`, accept: '*/*' },
  { name: 'two', path: `${DOC}?filter_path=_source.views,found` },
  { name: 'source', path: '/facet-views/_source/<DOCUMENT_ID>?_source_includes=views' },
  {
    name: 'sum',
    method: 'POST',
    path: '/facet-views/_search?filter_path=aggregations.s.value',
    body: 'sum.json.thymeleaf',
    'content-type': 'application/json',
  },
  { name: 'whole', path: '/facet-views/_search?size=0', body: 'ids.json.njk' },
  { name: 'ids', path: '/facet-views/_search?filter_path=hits.hits._id', body: 'ids.json.njk' },
  { name: 'count', path: '/facet-views/_count', body: 'ids.json.njk' },
  { name: 'byQuery', method: 'POST', path: '/facet-views/_search?q=_id:"<DOCUMENT_ID>"&filter_path=hits.total.value' },
  { name: 'noIndex', path: '/facet-none/_doc/<DOCUMENT_ID>?filter_path=_source.views' },
  { name: 'noIndexSearch', path: '/facet-none/_search', body: 'ids.json.njk' },
];
const hits = (value) => ({ timed_out: false, hits: { total: { value, relation: 'eq' }, max_score: null, hits: [] } });

for (const server of searchServers) {
  describeWith([server], `Elasticsearch facets on ${server}`, (urls) => {
    beforeAll(async () => {
      await request(urls[server], 'DELETE', '/facet-views?ignore_unavailable=true');
      await request(urls[server], 'PUT', `/facet-views/_doc/${encodeURIComponent(ODD)}?refresh=true`, {
        views: 150,
        other: 1,
      });
    });

    it.each([true, false])('gives the right values with batch: %s', async (batch) => {
      const proxy = await countingProxy(urls[server]);
      const { orchestrator } = await project({
        data: `:first a :Thing . <${ODD}> a :Thing . :last a :Thing .`,
        config: { elasticsearch: { url: proxy.url } },
        files: FILES,
        entity: { index: 'facet-things', batch, facets: FACETS },
      });
      expect(await orchestrator.indexAll(true)).toMatchObject({ status: 'succeeded', counts: { written: 3 } });
      expect(proxy.requests.filter((line) => /facet-(views|none)/.test(line))).toHaveLength(
        FACETS.length * (batch ? 1 : 3),
      );
      const facets = Object.fromEntries(
        (await orchestrator.search()).hits.map(({ id, document }) => [id, document.facets]),
      );
      const none = { sum: 0, whole: hits(0), count: { count: 0 }, byQuery: 0 };
      expect(facets).toEqual({
        [`${EX}first`]: none,
        [ODD]: {
          views: 150,
          two: { found: true, _source: { views: 150 } },
          source: { views: 150 },
          sum: 150,
          whole: hits(1),
          ids: [ODD],
          count: { count: 1 },
          byQuery: 1,
        },
        [`${EX}last`]: none,
      });
    });

    it('fails the document, with the reason, where the search fails', async () => {
      const { orchestrator } = await project({
        data: ':a a :Thing .',
        config: { elasticsearch: { url: urls[server], proxyPath: 'facet-views' } },
        files: FILES,
        entity: {
          index: 'facet-failing',
          facets: [{ name: 'wrong', path: '/_search?filter_path=hits.total.value', body: 'wrong.json.njk' }],
        },
      });
      const { status, failures } = await orchestrator.indexAll();
      expect([status, failures[0].code]).toEqual(['failed', 'facet_failed']);
      expect(failures[0].message).toContain(`${EX}a`);
    });
  });
}
