import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { gateAt } from '../runs/projects.js';
import { describeWith } from '../servers/suites.js';
import { EX, NAMED_THING, projectFiles } from '../support/project.js';
import { connect, eventually, ownValkey, shared } from './support.js';

const hooked = (hook) => ({ entity: { facets: [{ name: 'hook' }] }, options: { facets: { hook } } });

describeWith(['opensearch', 'valkey'], 'the term of a leader', (urls) => {
  it('ends if the server is too full to record a run, which the next one continues', async () => {
    const valkey = await ownValkey();
    const gate = gateAt('t19');
    const { replica } = await shared({ ...urls, valkey: valkey.url }, hooked(gate.hook));
    const orchestrator = await replica();
    const { id } = await orchestrator.start.indexAll();
    await gate.reached;
    const redis = connect(valkey.url);
    await redis.config('SET', 'maxmemory', 1);
    gate.open();
    await sleep(500);
    await redis.config('SET', 'maxmemory', 0);
    await eventually(() => orchestrator.runs.get(id)).toMatchObject({ status: 'succeeded', counts: { selected: 20 } });
  });

  it('ends if the server goes back to older data, in which a finished run is still running', async () => {
    const gate = gateAt('t19');
    const { replica, name } = await shared(urls, hooked(gate.hook));
    const orchestrator = await replica();
    const { id, done } = await orchestrator.start.indexAll();
    await gate.reached;
    const redis = connect(urls.valkey);
    const copy = (from, to) =>
      ['state', 'log'].reduce((all, key) => all.copy(`${from}:${key}`, `${to}:${key}`, 'REPLACE'), redis.multi());
    await copy(name, `${name}:old`).exec();
    gate.open();
    await done;
    await copy(`${name}:old`, name).exec();
    await eventually(() => orchestrator.runs.get(id)).toMatchObject({ status: 'succeeded' });
  });

  it('neither settles nor reports a change that the server has lost', async () => {
    const gate = gateAt('t0');
    const { replica, name, store } = await shared(urls, hooked(gate.hook));
    const orchestrator = await replica();
    const told = orchestrator.notify({ uris: [`${EX}t0`] });
    await gate.reached;
    // The pass that makes up for it is given the number of the lost change.
    await connect(urls.valkey).del(`${name}:state`, `${name}:log`);
    expect(await told).toMatchObject({ status: 'failed', error: { code: 'not_found' } });
    store.around = (_, answer) => sleep(100).then(answer);
    gate.open();
    await eventually(() => orchestrator.runs.list({ kind: 'changes' })).toMatchObject([
      { status: 'succeeded', counts: { selected: 20 } },
    ]);
  });

  it('has no say over the runs of the next', async () => {
    const gate = gateAt('t19');
    const { replica, client } = await shared(urls, hooked(gate.hook));
    const first = await replica();
    await first.indexOne(`${EX}t0`);
    // As a request has them that reached a leader before it hung.
    const { runs } = first;
    (first as any).mode.roles.leader.end('lost');
    await sleep(100);
    const { id } = await first.start.indexAll();
    await gate.reached;
    await runs.list().catch(() => {});
    const [seen] = await (await client()).runs.list();
    gate.open();
    expect(seen).toMatchObject({ id, status: 'running' });
  });

  it('makes up for the changes that another configuration has sorted, and clears its queue', async () => {
    const { replica, worker, description, name } = await shared(urls);
    const more = `${NAMED_THING} :ThingShape sh:property [ sh:path :more ] .`;
    const { file } = projectFiles({ ...description, shapes: more });
    const old = [await replica(), await worker()];
    await old[0].indexAll();
    const redis = connect(urls.valkey);
    const [events] = await redis.keys(`${name}:batches-*:events`);
    expect(events).toBeDefined();
    await Promise.all(old.map((one) => one.close()));
    const leader = await replica(file);
    await leader.indexAll(true);
    expect(await redis.exists(events)).toBe(0);

    const straggler = await replica();
    await straggler.notify({ uris: [`${EX}t1`] });
    await leader.notify({ uris: [`${EX}t2`] });
    await straggler.close();
    await eventually(() => leader.runs.list({ kind: 'index-all' })).toMatchObject([
      { status: 'succeeded', options: { isPass: true } },
      { options: { reset: true } },
      {},
    ]);
  });

  it('hands on the runs that wait, but none that is cancelled meanwhile', async () => {
    const gate = gateAt('t19');
    const { replica } = await shared(urls, hooked(gate.hook));
    const leader = await replica();
    const runs: any[] = [];
    for (let i = 0; i < 8; i++) runs.push(await leader.start.indexAll({ resume: false }));
    const other = await replica();
    await gate.reached;
    const closed = leader.close();
    await sleep(50);
    await other.runs.cancel(runs[0].id);
    gate.open();
    await closed;
    await eventually(async () => (await other.runs.list()).map(({ status }) => status).reverse()).toEqual([
      'cancelled',
      ...Array(7).fill('succeeded'),
    ]);
    expect((await other.runs.get(runs[0].id))?.resumable).toBeUndefined();
  });
});
