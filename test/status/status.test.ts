import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Gate } from '../../src/network/gate.js';
import { Reading } from '../../src/status/reading.js';
import { cli, ROOT } from '../support/cli.js';
import { faultyStore, listen } from '../support/http.js';
import { EX, NAMED_THING, project, things } from '../support/project.js';
import { flaky } from './support.js';

const never = () => new Promise<never>(() => {});
const TWO = {
  data: `${things(3)} :o a :Other ; :name "O" .`,
  files: { 'other.ttl': NAMED_THING.replaceAll('Thing', 'Other') },
};

it('shows a run as soon as it has ended, also one of another process, and creates nothing before', async () => {
  const { orchestrator, entity, setData, reopen, folder } = await flaky();
  expect(await orchestrator.status()).toEqual({
    ready: true,
    servers: [
      { name: 'sparql', ok: true },
      { name: 'index', ok: true },
    ],
    entities: [{ name: 'thing', index: 'things', health: 'unbuilt', documents: 0, failed: 0, waiting: 0, lagMs: 0 }],
    indices: [{ name: 'things', generations: {} }],
    changes: { waiting: 0, lagMs: 0, errors: {}, feeds: [] },
  });
  expect(existsSync(join(folder, 'state'))).toBe(false);
  const { id: run, finishedAt: at } = await orchestrator.indexAll();
  expect(await entity()).toMatchObject({ health: 'ok', documents: 4, lastSuccess: { run, at }, lastWrite: { run } });
  setData(things(5));
  const one = await (await reopen()).indexOne(`${EX}t4`);
  expect(await entity()).toMatchObject({ documents: 5, lastSuccess: { run }, lastWrite: { run: one.id } });
});

it('fails an entity whose index is gone, but not one that is empty', async () => {
  const { orchestrator, reopen, folder } = await flaky({ count: 0 });
  await orchestrator.indexAll();
  expect((await orchestrator.status()).entities).toMatchObject([{ health: 'ok', documents: 0 }]);
  await orchestrator.close();
  rmSync(join(folder, 'state/index.sqlite'));
  const again = await reopen();
  expect((await again.status()).entities).toMatchObject([{ health: 'failing', problem: { code: 'not_found' } }]);
  await again.indexAll();
  expect((await again.status()).entities).toMatchObject([{ health: 'ok' }]);
});

it('keeps the last success when its run is pruned', async () => {
  const state = await flaky({ indexing: { keep_runs: 1 } });
  const { orchestrator, entity, setData } = state;
  state.fail = (n) => n === 0 && 'no';
  const good = await orchestrator.indexAll();
  state.fail = () => 'no';
  const allFailed = await orchestrator.indexAll();
  expect(await orchestrator.runs.get(good.id)).toBeUndefined();
  expect(await entity()).toMatchObject({ lastSuccess: { run: good.id }, failed: 4, troubledRun: allFailed.id });
  setData('');
  const stopped = await orchestrator.indexAll();
  expect(await entity()).toMatchObject({
    health: 'failing',
    lastSuccess: { run: good.id },
    problem: { code: 'removal_refused' },
    troubledRun: stopped.id,
  });
  setData(things(4));
  state.fail = () => undefined;
  await orchestrator.indexAll();
  expect(await entity()).toMatchObject({ health: 'ok', failed: 0 });
});

it('follows the live generation through trials, promote and rollback', async () => {
  const { orchestrator, entity, setData } = await flaky();
  const first = await orchestrator.indexAll();
  setData(things(6));
  for (const options of [{ dryRun: true }, { reset: true, dryRun: true }, { reset: true, limit: 9 }])
    await orchestrator.indexAll(options);
  const spare = await orchestrator.indexAll({ reset: true, swap: false });
  expect(await entity()).toMatchObject({ documents: 4, lastSuccess: { run: first.id }, lastWrite: { run: first.id } });
  expect(Object.keys((await orchestrator.status()).indices[0].generations).sort()).toEqual(['live', 'ready']);
  const promoted = await orchestrator.promote('things');
  expect(await entity()).toMatchObject({
    documents: 6,
    lastSuccess: { run: spare.id },
    lastWrite: { run: promoted.id },
  });
  await orchestrator.rollback('things');
  expect(await entity()).toMatchObject({ documents: 4, lastSuccess: { run: first.id } });
  const limited = await orchestrator.indexAll({ limit: 9 });
  expect(await entity()).toMatchObject({ lastSuccess: { run: first.id }, lastWrite: { run: limited.id } });
  await orchestrator.rollback('things');
  expect(await entity()).toMatchObject({ lastSuccess: { run: spare.id } });
  const reset = await orchestrator.indexAll(true);
  expect(await entity()).toMatchObject({ lastSuccess: { run: reset.id } });
});

it('credits only the entities that a run went through', async () => {
  const { orchestrator } = await project({ ...TWO, entities: [{}, { name: 'other', shacl: 'other.ttl' }] });
  const successes = async () =>
    (await orchestrator.status()).entities.map((one) => [one.documents, one.lastSuccess?.run]);
  const { id } = await orchestrator.indexAll({ entity: 'other' });
  expect(await successes()).toEqual([
    [0, undefined],
    [1, id],
  ]);
  const reset = await orchestrator.indexAll({ entity: 'other', reset: true });
  expect(await successes()).toEqual([
    [3, reset.id],
    [1, reset.id],
  ]);
});

it('credits the index that was finished while another stopped', async () => {
  const { orchestrator, setData } = await project({
    ...TWO,
    entities: [{}, { name: 'other', index: 'others', shacl: 'other.ttl' }],
  });
  const first = await orchestrator.indexAll();
  setData(things(3));
  const { id } = await orchestrator.indexAll();
  expect((await orchestrator.status()).entities).toMatchObject([
    { health: 'ok', lastSuccess: { run: id } },
    { health: 'failing', lastSuccess: { run: first.id }, troubledRun: id },
  ]);
});

it('counts a failing document once, until any run mends it', async () => {
  const state = await flaky({ count: 6 });
  const { orchestrator, entity, setData } = state;
  state.fail = (n) => n > 1 && 'no';
  await orchestrator.indexAll({ dryRun: true });
  await orchestrator.verify();
  expect((await entity()).failed).toBe(0);
  const { id } = await orchestrator.indexAll();
  await orchestrator.indexOne(`${EX}t2`);
  const again = await orchestrator.notify({ uris: [`${EX}t2`] });
  expect(await entity()).toMatchObject({ failed: 4, troubledRun: again.id, lastSuccess: { run: id } });
  state.fail = (n) => n === 4 && 'no';
  await orchestrator.indexOne(`${EX}t2`);
  await orchestrator.notify({ uris: [`${EX}t3`] });
  expect((await entity()).failed).toBe(2);
  setData(things(5));
  const retry = await orchestrator.retry(id);
  expect(await entity()).toMatchObject({ failed: 1, troubledRun: retry.id });
  state.fail = () => undefined;
  await orchestrator.verify({ repair: true });
  expect(await entity()).toMatchObject({ failed: 0, health: 'ok' });
});

it('gives each index its own lag', async () => {
  const state = await flaky({
    ...TWO,
    entities: [{}, { name: 'other', index: 'others', shacl: 'other.ttl', facets: [] }],
  });
  const { orchestrator } = state;
  await orchestrator.indexAll();
  const held = new Promise<void>((resolve) => onTestFinished(() => resolve()));
  state.fail = () => held;
  await orchestrator.notify({ uris: [`${EX}t0`] }, { wait: false });
  await expect
    .poll(async () => (await orchestrator.status()).entities.map(({ waiting }) => waiting > 0), { timeout: 20_000 })
    .toEqual([true, false]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await orchestrator.status()).entities).toMatchObject([{ health: 'behind' }, { health: 'ok', lagMs: 0 }]);
});

it('answers while both servers stall, with one probe for all callers', async () => {
  const store = await faultyStore('');
  store.around = never;
  const asked: string[] = [];
  const url = await listen((request) => asked.push(request.url) && never());
  const { orchestrator } = await project({ config: { sparql: { url: store.url }, elasticsearch: { url } } });
  for (let round = 0; round < 2; round++) {
    const [status, ...others] = await Promise.all([orchestrator.status(), orchestrator.status(), orchestrator.ready()]);
    expect(others.map(({ ready }) => ready)).toEqual([false, false]);
    expect(status).toMatchObject({
      servers: [{ error: { code: 'store_unavailable' } }, { error: { code: 'target_unavailable' } }],
      entities: [{ health: 'unknown', problem: { code: 'target_unavailable' } }],
    });
  }
  expect([store.queries.length, asked.length]).toEqual([1, new Set(asked).size]);
  expect(await orchestrator.metrics()).not.toMatch(/^index_orchestrator_documents/m);
});

it('is not ready without the files of the embedded store', async () => {
  const { orchestrator, folder } = await project();
  rmSync(join(folder, 'data.trig'));
  expect(await orchestrator.ready()).toMatchObject({
    ready: false,
    servers: [{ error: { code: 'file_missing' } }, { ok: true }],
  });
});

it('sends a probe ahead of the requests that wait for the rate limit', async () => {
  const gate = new Gate({ name: 'It', code: 'store_unavailable', remedy: '', rateLimit: { perSecond: 0.001 } });
  const send = async () => ({ status: 200 });
  await gate.once(send);
  const waiting = gate.once(send);
  expect(await gate.outOfTurn(send)).toEqual({ status: 200 });
  gate.close();
  await expect(waiting).rejects.toMatchObject({ code: 'closed' });
});

it('shares a reading, but not across versions, and asks a stalled server ever more rarely', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let asked = 0;
  let answer = async () => asked;
  const reading = new Reading({ address: 'It', code: 'store_unavailable' }, () => {
    asked++;
    return answer();
  });
  expect(await Promise.all(['a', 'a', 'b', 'b', undefined].map((version) => reading.get(version)))).toEqual([
    1, 1, 2, 2, 1,
  ]);
  expect([await reading.get('b'), await reading.get(), await reading.get('c')]).toEqual([2, 2, 3]);
  answer = never;
  for (let second = 0; second < 100; second++) {
    await vi.advanceTimersByTimeAsync(1000);
    void reading.get(String(second));
  }
  expect(asked).toBe(6);
  answer = async () => 0;
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await reading.get()).toBe(0);
});

it('counts the runs of this process from zero, and documents every metric', async () => {
  const state = await flaky();
  const { orchestrator } = state;
  state.fail = (n) => n === 0 && 'no';
  await orchestrator.indexAll({ dryRun: true });
  const { finishedAt } = await orchestrator.indexAll();
  await orchestrator.metrics();
  const text = await orchestrator.metrics();
  expect(text.replaceAll('index_orchestrator_', '').split('\n')).toEqual(
    expect.arrayContaining([
      'documents{entity="thing",index="things"} 3',
      'failed_documents{entity="thing",index="things"} 1',
      `last_success_timestamp_seconds{entity="thing",index="things"} ${Date.parse(finishedAt) / 1000}`,
      'runs_total{kind="index-all",status="partial"} 2',
      'runs_total{kind="changes",status="failed"} 0',
      'processed_documents_total{entity="thing",outcome="written"} 3',
      'run_duration_seconds_count{kind="index-all"} 2',
      'server_up{server="index"} 1',
    ]),
  );
  expect(await (await state.reopen()).metrics()).toContain('runs_total{kind="index-all",status="partial"} 0');
  const page = readFileSync(join(ROOT, 'docs/monitoring.md'), 'utf8');
  for (const [, name] of text.matchAll(/^# TYPE index_orchestrator_(\w+)/gm)) expect(page).toContain(`| \`${name}\` |`);
});

it('shows the status, the causes and a detailed record on the command line', async () => {
  const state = await flaky();
  state.fail = (n) => n > 0 && `No entry ${n}`;
  const { id, failures } = await state.orchestrator.indexAll();
  state.write('config.yaml', readFileSync(state.file, 'utf8').replace(/ +facets:\n.*\n/, ''));
  const [status, run, failure] = await Promise.all(
    [['status'], ['runs', id], ['failure', failures[1].id]].map((args) => cli(args, { cwd: state.folder })),
  );
  expect(status).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('thing → things: failing, 1 documents, 3 failed'),
  });
  expect(run.stdout.match(/^Failed: .*/gm)).toEqual([expect.stringContaining('3 of thing at facets')]);
  expect(run.stdout).toContain(`failure ${failures[1].id}  "${failures[1].key}"`);
  expect(failure.stdout).toMatch(/No entry \d.*at hook/s);
});
