import { afterAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { EX, thing } from '../support/project.js';
import { deleteIndices, request } from '../support/search.js';
import { describeSearch } from './suite.js';

for (const server of searchServers) {
  describeWith([server], `search on ${server}`, (urls) => {
    const url = urls[server];
    // See docs/testing.md for the modules that the fetched Elasticsearch lacks.
    const isWhole = server === 'opensearch';
    afterAll(() => deleteIndices(url, 'ops-'));
    const { indexed } = describeSearch({ elasticsearch: { url } }, { hasAnalyzers: isWhole });
    const ask = (made, body) => request(url, 'POST', `/${made.orchestrator.entities[0].index}/_search`, body);

    it('lets other programs aggregate labels by language, and takes a mapping of their own', async () => {
      const made = await indexed(
        ':a a :Thing ; :by :o ; :size 5 . :b a :Thing ; :by :p . :o :name "O"@en, "Ö"@sv . :p :name "P"@en .',
        {
          entity: { fields: { by: { label: ':name' }, size: { mapping: { type: 'long', index: false } } } },
        },
      );
      const { aggregations } = await ask(made, { aggs: { by: { terms: { field: 'by.label.sv.keyword' } } } });
      expect(aggregations.by.buckets.map(({ key }) => key)).toEqual(['P', 'Ö']);
      const [[name, { mappings }]] = Object.entries<any>(
        await request(url, 'GET', `/${made.orchestrator.entities[0].index}/_mapping`),
      );
      expect(mappings.properties.size, name).toEqual({ type: 'long', index: false });
    });

    it('says so when a field has no place in the mapping', async () => {
      const { search } = await indexed(':a a :Thing ; :code "x" .', {
        files: { 's.json': '{"mappings":{"dynamic":false}}' },
        entity: { settings: 's.json', fields: {} },
      });
      await expect(search({ filter: 'code=x' })).rejects.toMatchObject({
        code: 'request_invalid',
        remedy: expect.stringContaining('facet: true'),
      });
    });

    it.skipIf(!isWhole)('keeps inflected forms among the hits of a prefix', async () => {
      const { search } = await indexed(':a a :Thing ; :title "river"@en .');
      expect((await search({ q: 'rivers', prefix: true })).total).toBe(1);
    });

    it.each([0, 600])('finds beginnings in the fields of `settings`, beside %i others', async (others) => {
      const file = { type: 'nested', properties: { language: { type: 'text' } } };
      const unused = Array.from({ length: others }, (_, i) => [`a${i}`, { type: 'text' }]);
      const properties = { ...Object.fromEntries(unused), code: { type: 'keyword' }, file };
      const { search } = await indexed(
        ':a a :Thing ; :code "KX-12" ; :file [ :language "old-frisian" ] . :b a :Thing .',
        {
          files: { 's.json': JSON.stringify({ mappings: { properties } }) },
          entity: { settings: 's.json', fields: {} },
        },
      );
      for (const q of ['k', 'kx-1', 'fri', 'kx-12 old-f']) expect((await search({ q, prefix: true })).total, q).toBe(1);
    });

    it('keeps a document with more nested objects than the server takes', async () => {
      const { search, report } = await indexed(':a a :Thing ; :file :f1, :f2, :f3 .', {
        files: { 's.json': '{"settings":{"index.mapping.nested_objects.limit":2}}' },
        entity: { settings: 's.json' },
      });
      expect(report.warnings).toMatchObject([{ code: 'value_unindexed' }]);
      expect((await search({})).hits[0].document.files).toHaveLength(3);
    });

    it.each(isWhole ? ['geo_point', 'geo_shape'] : ['geo_point'])(
      'indexes %s, and loses no document to a bad geometry',
      async (as) => {
        const data = `:a a :Thing ; :place "<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(50.85 4.35)", "u151" .
        :b a :Thing ; :place "POLYGON((4 50,5 50,5 51,4 51,4 50))" . :c a :Thing ; :place "u151" .
        :d a :Thing ; :place "POINT(50.85 4.35)" . :e a :Thing ; :place "POLYGON((0 0,2 2,2 0,0 2,0 0))" .`;
        const made = await indexed(data, { shapes: thing('sh:path :place'), entity: { fields: { place: { as } } } });
        const box = { geo_bounding_box: { place: { top_left: [3, 52], bottom_right: [6, 49] } } };
        expect((await ask(made, { query: box })).hits.hits.map(({ _id }) => _id).sort()).toEqual([`${EX}a`, `${EX}b`]);
        const counts = Object.fromEntries(made.report.warnings.map(({ code, count }) => [code, count]));
        expect([made.report.counts.written, counts]).toEqual([
          5,
          { bad_geometry: 2, value_unindexed: as === 'geo_shape' ? 3 : 2 },
        ]);
        expect((await made.orchestrator.verify()).status).toBe('succeeded');
      },
    );
  });
}
