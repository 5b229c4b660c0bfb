import { afterAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { EX, project, thing, things } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';
import { operationsSuite } from './operations.js';

for (const server of searchServers) {
  describeWith([server], `operations on ${server}`, (urls) => {
    const url = urls[server];
    const config = { elasticsearch: { url } };
    afterAll(() => deleteIndices(url, 'ops-'));

    operationsSuite(config);

    it("takes over the Java original's plain index, and keeps what it neither wrote nor selects", async () => {
      for (const id of [`${EX}t0`, 'notice'])
        await request(url, 'PUT', `/ops-java/_doc/${encodeURIComponent(id)}?refresh=true`, { old: 'yes' });
      const { orchestrator, setData } = await project({ config, entity: { index: 'ops-java' } });
      expect(await orchestrator.indexAll(true)).toMatchObject({ status: 'failed', error: { code: 'removal_refused' } });
      setData(things(2));
      expect(await orchestrator.indexAll()).toMatchObject({
        counts: { written: 2, deleted: 0 },
        warnings: [{ code: 'foreign_documents', count: 1 }],
      });
      expect([...(await allSources(url, 'ops-java')).keys()].sort()).toEqual([`${EX}t0`, `${EX}t1`, 'notice']);
      expect((await orchestrator.indexAll(true)).status).toBe('succeeded');
      expect((await allSources(url, 'ops-java')).size).toBe(2);
      expect((await allSources(url, 'ops-java*')).get('notice')).toEqual({ old: 'yes' });
    });

    it('asks for a reset, before any write, where the mapping cannot take a change', async () => {
      const version = (datatype, name) =>
        project({
          config,
          data: `:a a :Thing ; :p 1 . :${name} a :Thing .`,
          shapes: thing(`sh:path :p ; sh:datatype xsd:${datatype}`),
          entities: [{ name: 'first', index: 'ops-first', shacl: 'first.ttl' }, { index: 'ops-change' }],
          files: { 'first.ttl': thing('sh:path :p') },
        });
      await (await version('integer', 'b')).orchestrator.indexAll();
      const { orchestrator, found } = await version('string', 'c');
      expect(await orchestrator.indexAll()).toMatchObject({
        status: 'failed',
        error: { code: 'reset_needed' },
        counts: { written: 0 },
      });
      expect((await orchestrator.indexAll(true)).status).toBe('succeeded');
      expect(await found('', 'thing')).toEqual(['a', 'c']);
    });
  });
}
