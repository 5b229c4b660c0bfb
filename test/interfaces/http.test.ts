import Fastify from 'fastify';
import { describe, expect, it, onTestFinished } from 'vitest';
import { routes } from '../../src/index.js';
import { serve } from '../../src/server/serve.js';
import { faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';

async function served(description = {}) {
  const made = await project({ data: things(2), ...description });
  const { app } = await serve(made.orchestrator, 0);
  onTestFinished(() => app.close());
  const call = (line, payload?, headers?) =>
    app.inject({ method: line.split(' ')[0], url: line.split(' ')[1], payload, headers });
  return { ...made, call };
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
    [['POST /index-all', { dryRun: true }], 400, 'request_invalid'],
    [['POST /index-all?entity=none'], 404, 'entity_unknown'],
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

  it('demands a configured token', async () => {
    const { call } = await served({ config: { server: { token: 's3cret' } } });
    const status = async (line, authorization?) =>
      (await call(line, undefined, authorization && { authorization })).statusCode;
    expect([
      await status('GET /search'),
      await status('GET /search', 'Bearer wrong'),
      await status('GET /search', 'Bearer s3cret'),
      await status('GET /health'),
    ]).toEqual([401, 401, 200, 200]);
  });
});
