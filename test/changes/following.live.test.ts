import { afterAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { countingProxy, faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';
import { describeFollowing, patch, uris } from './following.js';

for (const server of searchServers) {
  describeWith([server], `changes on ${server}`, (urls) => {
    const url = urls[server];
    afterAll(() => deleteIndices(url, 'ops-'));
    describeFollowing({ elasticsearch: { url } });

    it('sends no write for a change that alters nothing, and keeps a document that is not ours', async () => {
      const [proxy, store] = [await countingProxy(url), await faultyStore(things(2))];
      const config = { sparql: { url: store.url }, elasticsearch: { url: proxy.url } };
      const { orchestrator } = await project({ config, entity: { index: 'ops-quiet' } });
      await orchestrator.indexAll();
      await request(url, 'PUT', `/ops-quiet/_doc/${encodeURIComponent(`${EX}theirs`)}`, { name: 'Not ours' });
      proxy.requests.length = 0;
      for (const change of [uris('t0', 'unknown', 'theirs'), patch('A :t1 :unshaped 1', 'A :unknown :name "X"')])
        expect((await orchestrator.notify(change)).counts).toMatchObject({ unchanged: 1, written: 0, deleted: 0 });
      expect(proxy.requests.filter((line) => line.includes('_bulk'))).toEqual([]);
      expect((await allSources(url, 'ops-quiet')).size).toBe(3);
    });

    it('builds only the same key of an entity that reads documents by id', async () => {
      const store = await faultyStore(things(3));
      const facets = [{ name: 'copy', path: '/ops-first/_doc/<DOCUMENT_ID>?filter_path=_source.facets.tag' }];
      const { orchestrator } = await project({
        config: { sparql: { url: store.url }, elasticsearch: { url } },
        files: { 'tag.sparql.njk': 'SELECT ?tag { <{{ uri }}> :has/:tag ?tag }' },
        entities: [
          { index: 'ops-first', facets: [{ body: 'tag.sparql.njk' }] },
          { name: 'second', index: 'ops-second', depends_on: ['thing'], facets },
        ],
      });
      store.update('INSERT DATA { :t1 :has :x }');
      await orchestrator.indexAll();
      store.update('INSERT DATA { :x :tag "new" }');
      const { entities } = await orchestrator.notify(patch('A :x :tag "new"'));
      expect(entities.second.counts).toMatchObject({ selected: 1, written: 1 });
      expect((await allSources(url, 'ops-second')).get(`${EX}t1`).facets.copy).toBe('new');
    });
  });
}
