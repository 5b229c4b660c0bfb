import Fastify from 'fastify';
import { expect, it, onTestFinished, vi } from 'vitest';
import { routes } from '../../src/index.js';
import { eventsOf, HEARTBEAT_MS } from '../../src/server/events.js';
import { faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';
import { held, readStream, served } from './http-support.js';

it('serves every operation', async () => {
  const { call, setData } = await served();
  expect((await call('POST /index-all?reset=true&entity=thing&wait=true')).json()).toMatchObject({
    status: 'succeeded',
    counts: { written: 2 },
  });
  setData(`${things(2)} <${EX}a?b&c> a :Thing ; :name "New" .`);
  expect((await call(`GET /preview?uri=${encodeURIComponent(`${EX}a?b&c`)}`)).json()).toMatchObject({
    selected: true,
    document: { name: 'New' },
    warnings: [],
  });
  expect((await call('POST /index-one', { uri: `${EX}a?b&c` })).json().counts.written).toBe(1);
  expect((await call('GET /search?q=new&entity=thing')).json()).toMatchObject({
    total: 1,
    hits: [{ id: `${EX}a?b&c` }],
  });
  expect((await call('GET /runs')).json().map(({ kind }) => kind)).toEqual(['index-one', 'index-all']);
  expect((await call('GET /runs?kind=verify&kind=index-all')).json()).toMatchObject([{ kind: 'index-all' }]);
  expect((await call('GET /status')).json()).toMatchObject({ ready: true, entities: [{ documents: 3 }] });
  expect((await call('GET /metrics')).body).toMatch(/^# HELP /);
  expect((await call('GET /entities')).json()).toMatchObject([
    { name: 'thing', index: 'things', queries: [{ form: 'values' }] },
  ]);
  expect((await call('GET /health')).json()).toEqual({ status: 'ok' });
});

it("mounts under a prefix in the host's server, and answers 202 with the run's address", async () => {
  const { orchestrator } = await project({ data: things(2) });
  const app = Fastify().register(routes, { orchestrator, prefix: '/admin/index' });
  const { statusCode, headers } = await app.inject({ method: 'POST', url: '/admin/index/index-all' });
  expect(statusCode).toBe(202);
  await expect
    .poll(async () => (await app.inject(String(headers.location))).json().status, { timeout: 20_000 })
    .toBe('succeeded');
});

it('answers bad requests with problems', async () => {
  const { call } = await served();
  const json = { 'content-type': 'application/json' };
  for (const [request, status, code] of [
    [['POST /index-one', { uri: 'http://e/> } DROP ALL #' }], 400, 'uri_invalid'],
    [['POST /index-one', { uri: `${EX}a`, entity: 'none' }], 404, 'entity_unknown'],
    [['POST /index-one', { url: `${EX}a` }], 400, 'request_invalid'],
    [['POST /index-one'], 400, 'request_invalid'],
    [['POST /index-one', '{"uri"', json], 400, 'request_invalid'],
    [['POST /index-one', `"${'a'.repeat(100_000)}"`, json], 413, 'request_invalid'],
    [['POST /index-all?reset=perhaps'], 400, 'request_invalid'],
    [['POST /index-all?dry_run=true'], 400, 'request_invalid'],
    [['POST /index-all', { dry: true }], 400, 'request_invalid'],
    [['POST /index-all?entity=none'], 404, 'entity_unknown'],
    [['POST /index-all?swap=false'], 400, 'request_invalid'],
    [['POST /verify?against=*'], 400, 'request_invalid'],
    [['POST /indices/none/promote'], 404, 'not_found'],
    [['POST /indices/things/rollback'], 409, 'nothing_to_do'],
    [['POST /indices/things/rollback?dryRun=true'], 400, 'request_invalid'],
    [['POST /index-one?dryRun=true', { uri: `${EX}a` }], 400, 'request_invalid'],
    [['POST /index-all', { limit: true }], 400, 'request_invalid'],
    [['POST /runs/none/retry'], 404, 'not_found'],
    [['GET /runs/none/events'], 404, 'not_found'],
    [['GET /preview'], 400, 'request_invalid'],
    [['GET /search?limit=-1'], 400, 'request_invalid'],
    [['GET /runs/none'], 404, 'not_found'],
    [['GET /runs?kind=none'], 400, 'request_invalid'],
    [['GET /failures/none'], 404, 'not_found'],
    [['GET /runs/%zz'], 400, 'request_invalid'],
    [['GET /nowhere'], 404, 'not_found'],
  ] as any) {
    const reply = await call(request[0], request[1], request[2]);
    expect([request, reply.statusCode, reply.headers['content-type']]).toEqual([
      request,
      status,
      'application/problem+json; charset=utf-8',
    ]);
    expect(reply.json()).toMatchObject({ status, code, detail: expect.any(String), remedy: expect.any(String) });
  }
});

it('does not answer 200 for an update that failed', async () => {
  const store = await faultyStore(things(1));
  store.around = () => ({ status: 401 });
  const { call } = await served({ config: { sparql: { url: store.url } } });
  const reply = await call('POST /index-one', { uri: `${EX}t0` });
  expect([reply.statusCode, reply.json().code, reply.json().report.status]).toEqual([
    502,
    'store_unavailable',
    'failed',
  ]);
});

it('streams the progress of a run, lists its failures and retries them', async () => {
  let release;
  let gate = new Promise((resolve) => {
    release = resolve;
  });
  const facets = {
    slow: async (uri) => uri.endsWith('t1') && (await gate) === 'fail' && Promise.reject(new Error('no')),
  };
  const { call, url } = await served({
    entity: { facets: [{ name: 'slow' }] },
    indexing: { batch_size: 1 },
    options: { facets },
  });
  const { location } = (await call('POST /index-all')).headers;
  const stream = await fetch(`${url}${location}/events`);
  expect(stream.headers.get('content-type')).toBe('text/event-stream');
  let text = '';
  for await (const chunk of stream.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (/event: progress\ndata: .*"written":1/.test(text)) release('fail');
  }
  expect(JSON.parse(/event: end\ndata: (.*)\n\n$/.exec(text)?.[1] ?? '')).toMatchObject({ status: 'partial' });
  expect((await call(`GET ${location}/failures`)).json()).toMatchObject([
    { key: `${EX}t1`, step: 'facets', code: 'facet_failed' },
  ]);
  const [failure] = (await call(`GET ${location}`)).json().failures;
  expect((await call(`GET ${location}/failures?cause=${failure.cause}`)).json()).toEqual([failure]);
  expect((await call(`GET ${location}/failures?cause=other`)).json()).toEqual([]);
  expect((await call(`GET /failures/${failure.id}`)).json()).toMatchObject(failure);
  gate = Promise.resolve();
  expect((await call(`POST ${location}/retry?wait=true`)).json()).toMatchObject({
    status: 'succeeded',
    counts: { selected: 1, written: 1 },
  });
});

it('refuses more work than it queues, and cancels what waits', async () => {
  const { call } = await served({
    entity: { facets: [{ name: 'never' }] },
    options: { facets: { never: () => new Promise(() => {}) } },
  });
  const replies = await Promise.all(Array.from({ length: 21 }, () => call('POST /index-all')));
  expect(replies.filter(({ statusCode }) => statusCode === 429).map(({ headers }) => headers['retry-after'])).toEqual([
    '5',
  ]);
  for (const { headers } of replies.filter(({ statusCode }) => statusCode === 202).reverse()) {
    expect((await call(`POST ${headers.location}/cancel`)).json().status).toBe('cancelled');
  }
});

it('sends comments while a run is silent, and loses no report over them', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  async function* reports(): AsyncIterable<any> {
    yield {};
    await new Promise((resolve) => setTimeout(resolve, 2.5 * HEARTBEAT_MS));
    yield { finishedAt: 'now' };
  }
  const sent: string[] = [];
  const reading = (async () => {
    for await (const event of eventsOf(reports())) sent.push(event.split('\n')[0]);
  })();
  await vi.advanceTimersByTimeAsync(2.5 * HEARTBEAT_MS);
  await reading;
  expect(sent).toEqual(['event: progress', ': waiting', ': waiting', 'event: end']);
  expect(vi.getTimerCount()).toBe(0);
});

it('closes while a client follows a run that goes on', async () => {
  const { description, release } = held();
  const { app, call, url } = await served(description);
  const { location } = (await call('POST /index-all')).headers;
  const stream = await fetch(`${url}${location}/events`);
  expect(stream.headers.get('connection')).toBe('close');
  let closed;
  const text = await readStream(stream, () => {
    closed = app.close();
  });
  await closed;
  release();
  expect(text).toMatch(/^(event: progress\ndata: .*\n\n)+$/);
});

it('does not keep alive a connection that was busy when it began to close', async () => {
  const { description, release } = held();
  const { app, orchestrator, url } = await served(description);
  const answer = fetch(`${url}/index-all?wait=true`, { method: 'POST' });
  await expect.poll(() => orchestrator.runs.list(), { timeout: 20_000 }).toHaveLength(1);
  const closed = app.close();
  await expect.poll(() => app.server.listening, { timeout: 20_000 }).toBe(false);
  release();
  expect((await answer).headers.get('connection')).toBe('close');
  await closed;
});

it("keeps its answers from caches and from sniffing, and leaves the host's routes alone", async () => {
  const { orchestrator } = await project();
  const app = Fastify().register(routes, { orchestrator, prefix: '/indexer' });
  app.get('/indexer/own', async () => 'own');
  const headersOf = async (url) => {
    const { headers } = await app.inject(url);
    return [headers['cache-control'], headers['x-content-type-options']];
  };
  for (const path of ['/search', '/metrics', '/docs', '/runs/none'])
    expect([path, await headersOf(`/indexer${path}`)]).toEqual([path, ['no-store', 'nosniff']]);
  expect(await headersOf('/indexer/own')).toEqual([undefined, undefined]);
});

it('logs a fault of its own as a line like those of the command line', async () => {
  const { call, orchestrator } = await served();
  vi.spyOn(orchestrator, 'metrics').mockRejectedValue(new Error('Broken'));
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const reply = await call('GET /metrics');
  const lines = write.mock.calls.map(([line]) => JSON.parse(String(line)));
  write.mockRestore();
  expect([reply.statusCode, reply.json().code]).toEqual([500, 'internal']);
  expect(lines).toMatchObject([{ time: expect.stringMatching(/^\d{4}-.*Z$/), level: 'error', message: 'Broken' }]);
});
