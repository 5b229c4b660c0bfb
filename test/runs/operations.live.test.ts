import { afterAll, expect, it } from 'vitest';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { countingProxy } from '../support/http.js';
import { EX, project, thing, things } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';
import { guaranteesSuite } from './guarantees.js';
import { operationsSuite } from './operations.js';

for (const server of searchServers) {
  describeWith([server], `operations on ${server}`, (urls) => {
    const url = urls[server];
    const config = { elasticsearch: { url } };
    afterAll(() => deleteIndices(url, 'ops-'));

    operationsSuite(config);
    guaranteesSuite(config);

    it('finds exactly what was edited, removed and added behind our back, and mends what is ours', async () => {
      const { orchestrator } = await project({ config, data: things(5), entity: { index: 'ops-verify' } });
      await orchestrator.indexAll();
      const clean = await allSources(url, 'ops-verify');
      const path = (name) => `/ops-verify/_doc/${encodeURIComponent(EX + name)}`;
      await request(url, 'PUT', path('t0'), { ...clean.get(`${EX}t0`), name: 'Defaced' });
      await request(url, 'PUT', `${path('t1')}?version=8000000000000000&version_type=external`, {
        name: 'From the future',
      });
      await request(url, 'DELETE', path('t2'));
      await request(url, 'PUT', path('copy'), clean.get(`${EX}t3`));
      await request(url, 'PUT', path('theirs'), { name: 'Not ours' });

      const report = await orchestrator.verify();
      expect(report).toMatchObject({
        status: 'failed',
        error: { code: 'index_differs' },
        counts: { missing: 1, stale: 2, orphaned: 1, foreign: 1, unchanged: 2, written: 0 },
      });
      expect(report.differences?.map(({ kind, key }) => `${kind} ${key.replace(EX, '')}`)).toEqual([
        'stale t0',
        'stale t1',
        'missing t2',
        'orphaned copy',
        'foreign theirs',
      ]);
      expect(report.differences?.[0].fields).toEqual(['name']);

      expect(await orchestrator.verify({ repair: true })).toMatchObject({
        status: 'succeeded',
        counts: { written: 3, deleted: 1 },
      });
      expect(await allSources(url, 'ops-verify')).toEqual(new Map([...clean, [`${EX}theirs`, { name: 'Not ours' }]]));
      expect(await orchestrator.verify()).toMatchObject({ status: 'succeeded', counts: { unchanged: 5, foreign: 1 } });
    });

    it("counts the differences from another program's index by field", async () => {
      const theirs = { t0: { name: ['Thing 0'] }, t1: { name: 'Other', extra: 1 }, t2: {}, gone: {} };
      for (const [name, fields] of Object.entries(theirs)) {
        await request(url, 'PUT', `/ops-old/_doc/${encodeURIComponent(EX + name)}`, {
          '@context': 'x',
          '@id': EX + name,
          '@type': 'Thing',
          ...fields,
        });
      }
      const { orchestrator } = await project({ config, data: things(4), entity: { index: 'ops-new' } });
      const { counts, fields } = await orchestrator.verify({ against: 'ops-old' });
      expect(counts).toMatchObject({ unchanged: 1, stale: 2, missing: 1, orphaned: 1 });
      expect(fields).toEqual({
        name: { unequal: 1, onlyBuilt: 1, onlyStored: 0 },
        extra: { unequal: 0, onlyBuilt: 0, onlyStored: 1 },
      });
    });

    it('records its format and fingerprint in the index, and clears away what a dead rebuild left', async () => {
      const { orchestrator } = await project({ config, data: things(1), entity: { index: 'ops-left' } });
      await request(url, 'PUT', '/ops-left-1', {
        mappings: { _meta: { orchestrator: { format: 1, index: 'ops-left', building: {} } } },
      });
      await request(url, 'PUT', '/ops-left-theirs');
      await orchestrator.indexAll();
      const indices = await request(url, 'GET', '/ops-left-*/_mapping');
      expect(Object.keys(indices).sort()).toEqual([expect.stringMatching(/^ops-left-\d{14}-/), 'ops-left-theirs']);
      const [live]: any = Object.values(await request(url, 'GET', '/ops-left/_mapping'));
      expect(live.mappings._meta.orchestrator).toMatchObject({
        format: 1,
        fingerprint: expect.stringMatching(/^\w{32}$/),
      });
    });

    it("replaces another program's aliased index, carries its failed document over, and rolls back to it", async () => {
      await request(url, 'PUT', '/ops-theirs_v1', { aliases: { 'ops-theirs': {} } });
      await request(url, 'PUT', `/ops-theirs/_doc/${encodeURIComponent(`${EX}t0`)}?refresh=true`, { name: 'Theirs' });
      const facets = { odd: (uri) => uri.endsWith('/t0') && Promise.reject(new Error('no')) };
      const { orchestrator, found } = await project({
        config,
        data: things(100),
        entity: { index: 'ops-theirs', facets: [{ name: 'odd' }] },
        options: { facets },
      });
      expect((await orchestrator.indexAll(true)).status).toBe('partial');
      expect([(await found()).length, await found('theirs')]).toEqual([100, ['t0']]);
      await orchestrator.rollback('ops-theirs');
      expect(await found()).toEqual(['t0']);
    });

    it('unblocks a plain index whose swap was cut short', async () => {
      const cloning = { clone: 'ops-blocked-clone', wasBlocked: null };
      await request(url, 'PUT', '/ops-blocked', {
        settings: { 'blocks.write': true },
        mappings: { _meta: { orchestrator: { cloning } } },
      });
      await request(url, 'PUT', '/ops-blocked-clone');
      const { orchestrator } = await project({ config, data: things(1), entity: { index: 'ops-blocked' } });
      expect((await orchestrator.indexOne(`${EX}t0`)).counts.written).toBe(1);
      expect(await request(url, 'GET', '/ops-blocked-*')).toEqual({});
    });

    it('can be cancelled and closed while the server stalls', async () => {
      let onStall;
      let isStalled = false;
      const stalled = new Promise((resolve) => {
        onStall = resolve;
      });
      const proxy = await countingProxy(url, ({ url: path }) => {
        isStalled ||= path.includes('_bulk');
        return isStalled && new Promise(() => onStall());
      });
      const { orchestrator } = await project({
        config: { elasticsearch: { url: proxy.url, read_timeout: '1h' } },
        data: things(1),
        entity: { index: 'ops-stall' },
      });
      const { id } = await orchestrator.start.indexAll({ reset: true });
      await stalled;
      expect((await orchestrator.runs.cancel(id)).status).toBe('cancelled');
      await orchestrator.close();
    });

    it('keeps a write that arrives late from undoing an update', async () => {
      const held = { bulk: undefined as any };
      const proxy = await countingProxy(url, ({ url: path, body }) => {
        if (!held.bulk && path.includes('_bulk')) held.bulk = { path, body };
      });
      const { orchestrator, setData, found } = await project({
        config: { elasticsearch: { url: proxy.url } },
        data: things(3),
        entity: { index: 'ops-late' },
      });
      await orchestrator.indexAll();
      setData(':t0 a :Thing ; :name "Edited" . :t2 a :Thing .');
      for (const name of ['t0', 't1']) await orchestrator.indexOne(EX + name);
      await request(url, 'POST', `${held.bulk.path}&refresh=true`, held.bulk.body);
      expect([await found(), await found('edited')]).toEqual([['t0', 't2'], ['t0']]);
    });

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
