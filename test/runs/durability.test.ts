import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, it } from 'vitest';
import { cli, startCli } from '../support/cli.js';
import { faultyStore } from '../support/http.js';
import { EX, open, project, projectFiles, things } from '../support/project.js';

const DOCUMENTS = 1000;

/** A project for the command line, whose store notes each key that is built and calls `at` with their number. */
async function counted(at = (_built) => {}) {
  const store = await faultyStore(things(DOCUMENTS));
  const state = { built: 0, at };
  store.around = (query, answer) => {
    if (query.includes('orchestrator_key')) state.built += query.split(`<${EX}t`).length - 1;
    state.at(state.built);
    return answer();
  };
  const { folder: cwd, file } = projectFiles({ config: { sparql: { url: store.url } }, indexing: { batch_size: 10 } });
  return Object.assign(state, { store, cwd, file });
}

describe.each([[[]], [['--reset']]])('index-all %j', (flags) => {
  it('killed at 90% redoes under 20% of the work', async () => {
    const state = await counted();
    const { child, ended } = startCli(['index-all', ...flags], state);
    state.at = (built) => built >= DOCUMENTS * 0.9 && child.kill('SIGKILL');
    await ended;
    const [killed] = JSON.parse((await cli(['runs', '--json'], state)).stdout);
    expect(killed).toMatchObject({ status: 'failed', error: { code: 'interrupted' }, resumable: true });

    Object.assign(state, { built: 0, at: () => {} });
    const { code, stdout } = await cli(['index-all', '--json', ...flags], state);
    const { id, counts } = JSON.parse(stdout);
    expect([code, id, counts.written + counts.unchanged]).toEqual([0, killed.id, DOCUMENTS]);
    expect(state.built).toBeLessThan(DOCUMENTS * 0.2);
    expect(JSON.parse((await cli(['verify', '--json'], state)).stdout)).toMatchObject({
      status: 'succeeded',
      counts: { unchanged: DOCUMENTS },
    });
  });
});

it('drains on SIGTERM, and the service continues the run when it is back', async () => {
  const state = await counted();
  const first = startCli(['serve', '--port', '0'], state);
  const [, url] = await first.printed(/Serving (.*)/);
  state.at = (built) => built === DOCUMENTS / 2 && first.child.kill('SIGTERM');
  const report: any = await (await fetch(`${url}/index-all?reset=true&wait=true`, { method: 'POST' })).json();
  expect([(await first.ended).code, report.status, report.counts.written]).toEqual([0, 'cancelled', state.built]);

  const [, again] = await startCli(['serve', '--port', '0'], state).printed(/Serving (.*)/);
  expect(await (await fetch(`${again}/runs/${report.id}/events`)).text()).toMatch(
    /event: end\ndata: .*"status":"succeeded"/,
  );
  expect(state.built).toBe(DOCUMENTS);
});

describe('an outage of the store', () => {
  async function failingAfter(queries, indexing) {
    const store = await faultyStore(things(50));
    const state = { isDown: true, asked: 0 };
    store.around = (_, answer) => (++state.asked > queries && state.isDown ? { status: 502 } : answer());
    return Object.assign(
      state,
      await project({ config: { sparql: { url: store.url } }, indexing: { batch_size: 5, ...indexing } }),
    );
  }

  it('pauses the run, and fails no document', async () => {
    const state = await failingAfter(9, {});
    const { id, done } = await state.orchestrator.start.indexAll();
    for await (const { waiting } of state.orchestrator.runs.watch(id))
      if (waiting?.message.includes('502')) state.isDown = false;
    expect([state.isDown, await done]).toMatchObject([
      false,
      { status: 'succeeded', counts: { written: 50, failed: 0 } },
    ]);
  });

  it('fails it past the deadline, to be resumed', async () => {
    const state = await failingAfter(9, { outage_timeout: 100 });
    const failed = await state.orchestrator.indexAll(true);
    expect(failed).toMatchObject({
      status: 'failed',
      error: { code: 'store_unavailable' },
      resumable: true,
      counts: { failed: 0 },
    });
    state.isDown = false;
    expect(await state.orchestrator.retry(failed.id)).toMatchObject({
      status: 'succeeded',
      counts: { written: 50 },
      warnings: [{ code: 'resumed', count: failed.counts.written }],
    });
  });
});

it('keeps updating one index while the store of another is down', async () => {
  const [store, other] = [await faultyStore(':a a :Thing .'), await faultyStore('')];
  other.around = () => ({ status: 401 });
  const { orchestrator, found } = await project({
    config: { sparql: { url: store.url }, stores: { other: { url: other.url } } },
    entities: [{}, { name: 'other', index: 'others', store: 'other' }],
  });
  await orchestrator.indexAll();
  store.update('INSERT DATA { :a :name "Edited" }');
  expect((await orchestrator.indexAll()).status).toBe('failed');
  expect(await found('edited')).toEqual(['a']);
});

it('does not repeat the force of a run that it continues unasked', async () => {
  const facets = { stop: () => void first.orchestrator.close() };
  const first = await project({
    data: things(9),
    entity: { facets: [{ name: 'stop' }] },
    indexing: { batch_size: 1 },
    options: { facets },
  });
  await first.orchestrator.indexAll({ force: true });
  first.setData('');
  const [{ done }] = await (await open(first.file, { facets })).start.interrupted();
  expect((await done).error?.code).toBe('removal_refused');
});

it('lets another process cancel a run that is queued', async () => {
  const options = { facets: { never: () => new Promise(() => {}) } };
  const { orchestrator, file } = await project({ data: things(1), entity: { facets: [{ name: 'never' }] }, options });
  const [running, queued] = [await orchestrator.start.verify(), await orchestrator.start.rollback('things')];
  await (await open(file, options)).runs.cancel(queued.id);
  expect((await queued.done).status).toBe('cancelled');
  await orchestrator.runs.cancel(running.id);
});

it('asks a select again that the store has refused once', async () => {
  const store = await faultyStore(things(2));
  let refusals = 1;
  store.around = (query, answer) => (query.includes('COUNT') && refusals-- > 0 ? { status: 400 } : answer());
  const { orchestrator } = await project({ config: { sparql: { url: store.url } } });
  expect([(await orchestrator.indexAll()).status, refusals]).toEqual(['succeeded', -1]);
});

it('stops when the store refuses every document', async () => {
  const store = await faultyStore(things(DOCUMENTS));
  store.around = (query, answer) => (query.includes(`<${EX}t`) ? { status: 400, body: 'no' } : answer());
  const { orchestrator } = await project({ config: { sparql: { url: store.url } }, indexing: { batch_size: 20 } });
  const { error, counts } = await orchestrator.indexAll();
  expect([error?.code, counts.failed < DOCUMENTS]).toEqual(['too_many_failures', true]);
});

it.each([
  ['the files of the embedded store', ({ write }) => write('data.trig', things(20).replaceAll('"Thing', '"New')), {}],
  ['the configuration', ({ write }) => write('shapes.ttl', ':S sh:targetClass :Thing .'), {}],
  ['the mind of the operator', () => {}, { resume: false }],
])('starts afresh after a change in %s', async (_, change, options) => {
  const facets = { stop: (uri) => void (uri.endsWith('t10') && first.orchestrator.close()) };
  const first = await project({
    data: things(20),
    entity: { facets: [{ name: 'stop' }] },
    indexing: { batch_size: 1 },
    options: { facets },
  });
  expect((await first.orchestrator.indexAll(true)).resumable).toBe(true);
  change(first);
  const next = await open(first.file, { facets });
  expect(await next.indexAll({ reset: true, ...options })).toMatchObject({
    status: 'succeeded',
    counts: { written: 20 },
    warnings: [],
  });
  expect((await next.runs.list()).filter(({ resumable }) => resumable)).toEqual([]);
});

it('keeps as many runs of each kind as it is told, and failures beside them', async () => {
  const facets = { odd: (uri) => uri.endsWith('t1') && Promise.reject(new Error('no')) };
  const { orchestrator } = await project({
    data: things(2),
    entity: { facets: [{ name: 'odd' }] },
    indexing: { keep_runs: 2 },
    options: { facets },
  });
  await orchestrator.indexAll();
  for (const name of ['t1', 't0', 't0', 't0', 't0']) await orchestrator.indexOne(EX + name);
  expect((await orchestrator.runs.list()).map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    'index-one succeeded',
    'index-one succeeded',
    'index-one failed',
    'index-all partial',
  ]);
});

it('fails a document that is too large or nests too deep, and no other', async () => {
  const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
  const facets = { odd: (uri) => ({ t0: 'é'.repeat(1000), t1: nested(65), t2: nested(64) })[uri.replace(EX, '')] };
  const { orchestrator, found } = await project({
    data: things(3),
    entity: { facets: [{ name: 'odd' }] },
    indexing: { max_document_bytes: 2000 },
    options: { facets },
  });
  expect((await orchestrator.indexAll()).failures).toMatchObject([
    { key: `${EX}t0`, code: 'document_too_large', step: 'write' },
    { key: `${EX}t1`, code: 'document_too_large', step: 'facets' },
  ]);
  expect(await found()).toEqual(['t2']);
});

describe('a run that goes on', () => {
  /** Drained with the batches t0 t1, t10 t11 and some more done. */
  async function drained() {
    const store = await faultyStore(things(40));
    const built: string[] = [];
    const facets = { stop: (uri) => void (built.push(uri.replace(EX, '')) === 12 && first.orchestrator.close()) };
    const first = await project({
      config: { sparql: { url: store.url } },
      entity: { facets: [{ name: 'stop' }] },
      indexing: { batch_size: 2 },
      options: { facets },
    });
    const { counts } = await first.orchestrator.indexAll();
    const resume = async () => {
      const before = built.length;
      const report = await (await open(first.file, { facets })).indexAll();
      return { counts: report.counts, built: built.slice(before) };
    };
    return { ...first, store, resume, written: counts.written };
  }

  it('does a batch again that has gained a key between its ends, and no other', async () => {
    const { store, resume, written } = await drained();
    store.update('INSERT DATA { :t0a a :Thing ; :name "New" }');
    const { counts, built } = await resume();
    expect(counts).toMatchObject({ selected: 41, written: 39, unchanged: 2 });
    expect([built.slice(0, 3).sort(), built.length]).toEqual([expect.arrayContaining(['t0', 't0a']), 43 - written]);
  });

  it('keeps the progress that format 4 had saved key by key', async () => {
    const { folder, resume } = await drained();
    const sql = new DatabaseSync(join(folder, 'state/runs.sqlite'));
    sql.exec(`DROP TABLE done; CREATE TABLE done (run, entity, key, outcome);
      INSERT INTO done VALUES (1, 'thing', '${EX}t0', 'written'), (1, 'thing', '${EX}t10', 'written');
      ALTER TABLE findings RENAME TO later; CREATE TABLE findings AS SELECT run, type, json, id, cause, detail FROM later;
      DROP TABLE later; PRAGMA user_version = 4`);
    sql.close();
    const { counts, built } = await resume();
    expect([counts.written + counts.unchanged, built.length, built.includes('t10')]).toEqual([40, 38, false]);
  });
});
