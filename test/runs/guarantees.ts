import { describe, expect, it } from 'vitest';
import { faultyStore } from '../support/http.js';
import { EX, NAMED_THING, things } from '../support/project.js';
import { gateAt, projectsOn } from './projects.js';

const renamed = (count, word) => things(count).replaceAll('"Thing', `"${word}`);
const failing = (pattern) => (uri) => (pattern.test(uri) ? Promise.reject(new Error('no')) : undefined);

/** What rebuilds, locks, retries and verify promise, on any target. */
export function guaranteesSuite(target) {
  const { project, hooked } = projectsOn(target);

  describe('a rebuild', () => {
    it('shows the whole old index until every entity of it is done (fault 6)', async () => {
      const state = await hooked({
        data: ':a a :Thing ; :name "Old" . :b a :Other ; :name "Old" .',
        shapes: `${NAMED_THING} :OtherShape sh:targetClass :Other ; sh:node :ThingShape .`,
        entities: [{ shape: ':ThingShape' }, { name: 'other', shape: ':OtherShape' }],
      });
      const { orchestrator, found, setData } = state;
      await orchestrator.indexAll();
      setData(':a a :Thing ; :name "New" . :b a :Other ; :name "New" .');
      const gate = gateAt('b');
      state.hook = gate.hook;
      const { id, done } = await orchestrator.start.indexAll({ reset: true });
      await gate.reached;
      expect((await orchestrator.runs.get(id))?.entities.thing.counts.written).toBe(1);
      expect([await found('old'), await found('new')]).toEqual([['a', 'b'], []]);
      gate.open();
      await done;
      expect([await found('old'), await found('new')]).toEqual([[], ['a', 'b']]);
    });

    it('waits for promote, which keeps what any process did meanwhile, and can be rolled back', async () => {
      const { orchestrator, found, setData, index, reopen } = await hooked({ data: renamed(4, 'Old') });
      await orchestrator.indexAll();
      setData(renamed(4, 'New'));
      expect(await orchestrator.indexAll({ reset: true, swap: false })).toMatchObject({
        status: 'succeeded',
        warnings: [{ code: 'not_swapped' }],
      });
      expect(await found('new')).toEqual([]);

      setData(
        ':t0 a :Thing ; :name "Edited" . :t2 a :Thing ; :name "New" . :t3 a :Thing ; :name "New" . :added a :Thing .',
      );
      const other = await reopen();
      for (const name of ['t0', 't1', 'added']) await other.indexOne(EX + name);
      await other.close();
      expect((await orchestrator.promote(index)).status).toBe('succeeded');
      expect([await found(), await found('edited'), await found('new')]).toEqual([
        ['added', 't0', 't2', 't3'],
        ['t0'],
        ['t2', 't3'],
      ]);
      expect((await orchestrator.promote(index)).error?.code).toBe('nothing_to_do');

      expect((await orchestrator.rollback(index)).status).toBe('succeeded');
      expect(await found('old')).toEqual(['t2', 't3']);
      await orchestrator.rollback(index);
      expect(await found('new')).toEqual(['t2', 't3']);
    });

    it('is not promoted empty, or under another configuration', async () => {
      const { orchestrator, setData, write, index, reopen } = await hooked({ data: things(2) });
      await orchestrator.indexAll();
      await orchestrator.indexAll({ reset: true, swap: false });
      setData('');
      expect((await orchestrator.promote(index)).error?.code).toBe('removal_refused');
      write('shapes.ttl', `${NAMED_THING} :ThingShape sh:property [ sh:path :more ] .`);
      await orchestrator.close();
      const other = await reopen();
      expect((await other.promote(index)).error?.code).toBe('reset_needed');
      expect((await other.search()).total).toBe(2);
    });

    it('that had too many failures is finished by a retry of only those', async () => {
      const state = await hooked({ data: things(10) });
      state.hook = failing(/t[12]$/);
      const { id, resumable } = await state.orchestrator.indexAll(true);
      expect([resumable, await state.found()]).toEqual([true, []]);
      Object.assign(state, { hook: () => undefined, built: [] });
      expect(await state.orchestrator.retry(id)).toMatchObject({
        id,
        status: 'succeeded',
        counts: { written: 10, failed: 0 },
      });
      expect([state.built, (await state.found()).length]).toEqual([[`${EX}t1`, `${EX}t2`], 10]);
      expect(await state.orchestrator.runs.failures(id)).toEqual([]);
    });

    it('that is cancelled leaves the index as it was', async () => {
      const state = await hooked({ data: renamed(2, 'Old') });
      await state.orchestrator.indexAll();
      state.setData(renamed(2, 'New'));
      const gate = gateAt('t1');
      state.hook = gate.hook;
      const { id, done } = await state.orchestrator.start.indexAll({ reset: true });
      await gate.reached;
      await (await state.reopen()).runs.cancel(id);
      expect(await done).toMatchObject({ status: 'cancelled' });
      expect((await done).resumable).toBeUndefined();
      gate.open();
      expect(await state.found('old')).toEqual(['t0', 't1']);
    });

    it('that is drained goes on later, with what happened in between', async () => {
      const store = await faultyStore(things(8));
      const state = await hooked({ config: { sparql: { url: store.url } }, indexing: { batch_size: 1 } });
      await state.orchestrator.indexAll();
      state.hook = (uri) => void (uri.endsWith('t2') && state.orchestrator.close());
      const drained = await state.orchestrator.indexAll(true);
      expect(drained).toMatchObject({ status: 'cancelled', resumable: true });
      expect(drained.counts.written).toBeGreaterThanOrEqual(3);

      state.hook = () => undefined;
      const next = await state.reopen();
      store.update(
        'DELETE WHERE { :t0 ?p ?o } ; DELETE WHERE { :t1 :name ?o } ; INSERT DATA { :t1 :name "Edited" . :added a :Thing }',
      );
      await next.indexOne(`${EX}t1`);
      state.built.length = 0;
      const [resumed] = await next.start.interrupted();
      expect(await resumed.done).toMatchObject({
        id: drained.id,
        status: 'succeeded',
        counts: { selected: 8, written: 8, deleted: 1 },
      });
      expect(state.built).not.toContain(`${EX}t2`);
      expect((await next.verify()).counts).toMatchObject({ unchanged: 8, missing: 0, stale: 0, orphaned: 0 });
    });
  });

  it('does not revive a draft that was removed after the run had selected it', async () => {
    const state = await hooked({
      data: things(9),
      files: { 's.sparql.njk': 'SELECT ?uri { ?uri a :Thing MINUS { ?uri :draft true } }' },
      entity: { select: 's.sparql.njk' },
      indexing: { batch_size: 1 },
    });
    await state.orchestrator.indexAll();
    const gate = gateAt('');
    state.hook = gate.hook;
    const { done } = await state.orchestrator.start.indexAll();
    await gate.reached;
    state.setData(`${things(9)} :t8 :draft true .`);
    await state.orchestrator.indexOne(`${EX}t8`);
    gate.open();
    expect((await done).counts).toMatchObject({ unchanged: 8, skipped: 1 });
    expect(await state.found()).not.toContain('t8');
  });

  it('promotes with the updates that changed nothing live, and with what only the live index has', async () => {
    const { orchestrator, setData, index, found } = await hooked({ data: things(3) });
    await orchestrator.indexAll();
    setData(':t0 a :Thing ; :name "Passing" . :t2 a :Thing ; :name "Thing 2" .');
    await orchestrator.indexAll({ reset: true, swap: false });
    setData(things(3));
    expect((await orchestrator.indexOne(`${EX}t0`)).counts.unchanged).toBe(1);
    expect((await orchestrator.promote(index)).counts.written).toBe(2);
    expect(await found('thing')).toEqual(['t0', 't1', 't2']);
  });

  it('guards each entity in retry and promote too', async () => {
    const state = await hooked({
      data: `${things(3)} :o a :Other .`,
      shapes: `${NAMED_THING} :OtherShape sh:targetClass :Other .`,
      entities: [{ shape: ':ThingShape' }, { name: 'other', shape: ':OtherShape' }],
    });
    const { orchestrator } = state;
    await orchestrator.indexAll({ reset: true });
    await orchestrator.indexAll({ reset: true, swap: false });
    state.hook = failing(/o$/);
    const [failed, verified] = [await orchestrator.indexAll(), await orchestrator.verify()];
    await expect(orchestrator.retry(verified.id)).rejects.toMatchObject({ code: 'nothing_to_do' });
    state.setData(things(3));
    const refused = [await orchestrator.retry(failed.id), await orchestrator.promote(state.index)];
    expect(refused.map(({ error }) => error?.code)).toEqual(['removal_refused', 'removal_refused']);
    expect(await state.found()).toContain('o');
  });

  it('retries into the index that waits for promote', async () => {
    const state = await hooked({ data: things(101) });
    state.hook = failing(/t7$/);
    const { id } = await state.orchestrator.indexAll({ reset: true, swap: false });
    state.hook = () => undefined;
    expect([(await state.orchestrator.retry(id)).counts.written, await state.found()]).toEqual([1, []]);
    await state.orchestrator.promote(state.index);
    expect(await state.found()).toHaveLength(101);
  });

  // In a queue there is one writer, whom the others ask.
  it.skipIf(target.queue)(
    'refuses a second writer while a long run holds the index, and queues single updates',
    async () => {
      const state = await hooked({ data: things(3) });
      const other = await state.reopen();
      const gate = gateAt('t1');
      state.hook = gate.hook;
      const { done } = await state.orchestrator.start.indexAll();
      await gate.reached;
      const refused = await Promise.all([other.indexAll(true), other.indexOne(`${EX}t0`)]);
      expect(refused.map(({ error }) => error?.code)).toEqual(['index_locked', 'index_locked']);
      expect(refused[0].error?.message).toContain(`process ${process.pid}`);
      gate.open();
      await done;
      const queued = await Promise.all([state.orchestrator, other].map((one) => one.indexOne(`${EX}t0`)));
      expect(queued.map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
    },
  );

  it('retries only the failures, and keeps every one of them', async () => {
    const state = await hooked({ data: things(130) });
    state.hook = failing(/t(\d\d|1[01]\d)$/);
    const { id, counts, failures } = await state.orchestrator.indexAll();
    expect([counts.failed, failures.length]).toEqual([110, 100]);
    await state.orchestrator.close();

    Object.assign(state, { hook: () => undefined, built: [] });
    const later = await state.reopen();
    expect(await later.runs.failures(id, { offset: 100 })).toMatchObject(
      Array(10).fill({ entity: 'thing', step: 'facets', code: 'facet_failed' }),
    );
    const retried = await later.retry(id);
    expect([retried.status, retried.counts.written, state.built.length]).toEqual(['succeeded', 110, 110]);
    await expect(later.retry(retried.id)).rejects.toMatchObject({ code: 'nothing_to_do' });
  });

  it('verifies and repairs, but does not empty the index to do so', async () => {
    const { orchestrator, setData, found } = await project({ data: things(3) });
    await orchestrator.indexAll();
    expect(await orchestrator.verify()).toMatchObject({
      status: 'succeeded',
      counts: { unchanged: 3, missing: 0, stale: 0, orphaned: 0 },
    });
    setData(`${things(1)} :t1 a :Thing ; :name "Edited" . :added a :Thing .`);
    const report = await orchestrator.verify();
    expect(report).toMatchObject({ status: 'failed', counts: { missing: 1, stale: 1, orphaned: 1 } });
    expect(await orchestrator.runs.differences(report.id)).toEqual(report.differences);
    expect((await orchestrator.verify({ repair: true })).status).toBe('succeeded');
    expect([await found(), await found('edited')]).toEqual([['added', 't0', 't1'], ['t1']]);
    setData('');
    expect((await orchestrator.verify({ repair: true })).error?.code).toBe('removal_refused');
    expect(await found()).toHaveLength(3);
  });
}
