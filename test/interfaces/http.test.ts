import Fastify from 'fastify';
import { describe, expect, it, onTestFinished } from 'vitest';
import { routes } from '../../src/index.js';
import { serve } from '../../src/server/serve.js';
import { faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';

async function served(description = {}) {
  const made = await project({ data: things(2), ...description });
  const { app, url } = await serve(made.orchestrator, 0);
  onTestFinished(() => app.close());
  const call = (line, payload?, headers?) =>
    app.inject({ method: line.split(' ')[0], url: line.split(' ')[1], payload, headers });
  return { ...made, call, url };
}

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

describe('access', () => {
  it('refuses pages of other sites', async () => {
    const { call } = await served();
    expect((await call('POST /index-all', undefined, { origin: 'https://site.example' })).statusCode).toBe(403);
    expect((await call('GET /search', undefined, { host: 'rebound.example:3000' })).statusCode).toBe(403);
  });

  it('refuses what a page of another site embeds', async () => {
    const { call } = await served();
    const headers = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' };
    expect((await call('GET /search', undefined, headers)).statusCode).toBe(403);
  });

  it('gives each token its routes and no others', async () => {
    const { call, orchestrator } = await served({ config: { server: { token: 'adm1n', read_token: 'r3ad' } } });
    const { id } = await orchestrator.indexAll();
    const reading = [
      '/search',
      '/entities',
      '/runs',
      ...['', '/failures', '/differences', '/events'].map((rest) => `/runs/${id}${rest}`),
    ];
    const writing = [
      '/index-all',
      '/index-one',
      '/verify',
      `/runs/${id}/retry`,
      `/runs/${id}/cancel`,
      '/indices/things/promote',
      '/indices/things/rollback',
    ];
    const refusals = (line) =>
      Promise.all(
        [undefined, 'Bearer wrong', 'adm1n', 'Bearer r3ad', 'Bearer adm1n'].map(async (authorization) => {
          const { statusCode } = await call(line, undefined, authorization && { authorization });
          return [401, 403].includes(statusCode) && statusCode;
        }),
      );
    for (const path of reading)
      expect([path, await refusals(`GET ${path}`)]).toEqual([path, [401, 401, 401, false, false]]);
    for (const line of ['GET /preview', ...writing.map((path) => `POST ${path}`)]) {
      expect([line, await refusals(line)]).toEqual([line, [401, 401, 401, 403, false]]);
    }
    expect(await refusals('GET /health')).toEqual([false, false, false, false, false]);
  });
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
