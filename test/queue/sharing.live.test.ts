import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { gateAt } from '../runs/projects.js';
import { freePort } from '../servers/process.js';
import { describeWith } from '../servers/suites.js';
import { cli } from '../support/cli.js';
import { EX, NAMED_THING, projectFiles, startError, things } from '../support/project.js';
import { eventually, ownValkey, shared } from './support.js';

const documentsOf = async (orchestrator) => (await orchestrator.status()).workers.map(({ documents }) => documents);
const hooked = (hook) => ({ entity: { facets: [{ name: 'hook' }] }, options: { facets: { hook } } });

describeWith(['opensearch', 'valkey'], 'processes that share a queue', (urls) => {
  it('hand every batch to a worker, and each answer for any run, also after all are replaced', async () => {
    let isBroken = true;
    const hook = (uri) => (isBroken && uri === `${EX}t3` ? Promise.reject(new Error('no')) : undefined);
    const { replica, worker, client } = await shared(urls, hooked(hook));
    const first = [await replica(), await replica(), await worker(), await worker()];
    const report = await first[1].indexAll();
    expect(report).toMatchObject({ status: 'partial', counts: { written: 19, failed: 1 } });
    expect(report.timings.steps).toHaveProperty('collect');
    await eventually(async () => (await documentsOf(first[0])).reduce((a, b) => a + b)).toBe(20);
    expect(await first[0].runs.get(report.id)).toEqual(report);
    await Promise.all(first.map((one) => one.close()));

    const later = await client();
    expect((await later.status()).workers).toEqual([]);
    expect(await later.runs.failure(report.failures[0].id)).toMatchObject({
      detail: expect.stringContaining('sharing.live'),
    });
    isBroken = false;
    expect(await later.retry(report.id)).toMatchObject({ status: 'succeeded', counts: { written: 1 } });
    await expect(later.indexAll({ entity: 'none' })).rejects.toMatchObject({ code: 'entity_unknown' });
  });

  it('take updates and changes at any replica during a rebuild, and hand the lead on when it closes', async () => {
    const gate = gateAt('t19');
    const { replica, store, lines } = await shared(urls, hooked(gate.hook));
    const leader = await replica();
    await leader.indexOne(`${EX}t0`);
    const other = await replica();
    const { done } = await other.start.indexAll({ reset: true });
    await gate.reached;
    store.update('INSERT DATA { :one a :Thing ; :name "Fresh" . :two a :Thing ; :name "Fresh" }');
    expect((await other.indexOne(`${EX}one`)).counts.written).toBe(1);
    await other.notify({ uris: [`${EX}two`] }, { wait: false });
    await eventually(async () => (await other.search('fresh')).total).toBe(2);
    const closed = leader.close();
    await sleep(100);
    gate.open();
    await closed;
    expect(await done).toMatchObject({ status: 'succeeded', counts: { selected: 22, written: 22 } });
    expect((await other.search('fresh')).total).toBe(2);
    expect(lines.filter(({ message }) => message === 'leading')).toHaveLength(2);
  });

  it('fire a schedule once', async () => {
    const at = new Date(Date.now() + 3000);
    const schedule = `${at.getUTCSeconds()} ${at.getUTCMinutes()} * * * *`;
    const { replica } = await shared(urls, { entity: { schedule } });
    const replicas = await Promise.all([replica(), replica(), replica()]);
    await eventually(() => replicas[0].runs.list({ kind: 'changes' })).toMatchObject([{ status: 'succeeded' }]);
    await sleep(500);
    for (const one of replicas) {
      expect((await one.runs.list()).map(({ kind }) => kind)).toEqual(['index-all', 'changes']);
      expect((await one.changes()).feeds).toEqual([{ name: 'schedule of thing' }]);
    }
  });

  it('give no work to another configuration, take none from it, and say why', async () => {
    const { replica, worker, client, description, lines, name } = await shared(urls);
    const leader = await replica();
    const { file } = projectFiles({
      ...description,
      shapes: `${NAMED_THING} :ThingShape sh:property [ sh:path :more ] .`,
    });
    await worker(file);
    expect((await leader.indexAll()).counts.written).toBe(20);
    const problem = { code: 'config_differs', message: expect.stringContaining(`the entities or files of ${name}`) };
    await eventually(() => lines).toContainEqual({
      message: 'worker takes no batches',
      error: expect.objectContaining(problem),
    });
    expect((await leader.status()).workers).toMatchObject([{ documents: 0, problem }]);
    await expect((await client(file)).indexAll(true)).rejects.toMatchObject(problem);
  });

  it('leave the batches to the leader where its RDF files are not those of the workers', async () => {
    const { client, worker, description } = await shared(urls, {
      config: { sparql: { files: ['data.trig'] } },
      data: things(3),
    });
    await worker(projectFiles({ ...description, data: things(3).replaceAll('"Thing', '"Other') }).file);
    const leader = await client();
    await leader.indexAll();
    expect([(await leader.search('other')).total, (await leader.search()).total]).toEqual([0, 3]);
  });

  it('keep to the rate limit of the store together', async () => {
    const { client, worker, store } = await shared(urls, { count: 150, sparql: { rate_limit: 25 } });
    await Promise.all([worker(), worker(), worker()]);
    const leader = await client();
    const times: number[] = [];
    store.around = (_, answer) => times.push(performance.now()) && answer();
    await leader.indexAll();
    // A slow machine only makes this longer. Limits of their own would let three workers finish in a third.
    expect(times.length).toBeGreaterThan(30);
    expect((times.at(-1) as number) - times[0]).toBeGreaterThan((times.length - 3) * 40);
    await eventually(async () => (await documentsOf(leader)).filter(Boolean).length).toBe(3);
  });

  it('are refused a server that evicts, is not there or wants a password, each with its cure', async () => {
    const valkey = await ownValkey('--maxmemory-policy', 'allkeys-lru', '--requirepass', 's3cret');
    const errorAt = (queue) => startError({ config: { queue, elasticsearch: { url: urls.opensearch } } });
    expect(await errorAt({ url: valkey.url, password: 's3cret' })).toMatchObject({
      code: 'config_invalid',
      remedy: 'Set its `maxmemory-policy` to `noeviction`.',
    });
    const wrong = await errorAt({ url: valkey.url.replace('//', '//:wr0ng@') });
    expect([wrong.code, wrong.message]).toEqual([
      'queue_unavailable',
      expect.stringMatching(/^(?!.*wr0ng).*WRONGPASS/),
    ]);
    expect((await errorAt({ url: valkey.url })).message).toContain('NOAUTH');

    const queue = { url: `redis://127.0.0.1:${await freePort()}` };
    const { file } = projectFiles({ data: things(1), config: { queue, elasticsearch: { url: urls.opensearch } } });
    expect((await IndexOrchestrator.check(file)).ok).toBe(true);
    expect((await IndexOrchestrator.check(file, { live: true })).problems).toMatchObject([
      { code: 'queue_unavailable' },
    ]);
    for (const command of ['worker', 'runs'])
      expect(await cli([command, '-c', file])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('ECONNREFUSED'),
      });
    expect((await startError({ config: { queue } })).message).toContain('the embedded index cannot be shared');
    expect(await cli(['worker', '-c', projectFiles().file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('queue.url'),
    });
  });
});
