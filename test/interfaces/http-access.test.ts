import { expect, it } from 'vitest';
import { faultyStore } from '../support/http.js';
import { ADMIN, OPERATIONS, READER, served, TOKENS } from './http-support.js';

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

it('takes requests from a proxy only with a token', async () => {
  const [open, guarded] = [await served(), await served({ config: TOKENS })];
  for (const name of ['forwarded', 'via', 'x-real-ip', 'x-forwarded-for', 'x-forwarded-prefix']) {
    expect((await open.call('GET /search', undefined, { [name]: 'any' })).json()).toMatchObject({
      status: 403,
      remedy: expect.stringContaining('server.token'),
    });
    expect((await guarded.call('GET /search', undefined, { [name]: 'any', ...READER })).statusCode).toBe(200);
  }
});

it('gives each token its routes and no others', async () => {
  const { call } = await served({ config: TOKENS });
  const refusals = {
    anyone: [false, false, false, false, false],
    reader: [401, 401, 401, false, false],
    admin: [401, 401, 401, 403, false],
  };
  for (const { method, path, access } of OPERATIONS) {
    const given = [{}, { authorization: 'Bearer wrong' }, { authorization: 'adm1n' }, READER, ADMIN];
    const replies = await Promise.all(given.map((headers) => call(`${method} ${path}`, undefined, headers)));
    const refused = replies.map(({ statusCode }) => [401, 403].includes(statusCode) && statusCode);
    expect([method, path, refused]).toEqual([method, path, refusals[access]]);
  }
});

it('opens only these routes to others than the admin', () => {
  const openTo = (who) =>
    OPERATIONS.filter(({ access }) => access === who)
      .map(({ method, path }) => (method === 'GET' ? path : `${method} ${path}`))
      .sort()
      .join(' ');
  expect(openTo('anyone')).toBe('/access /docs /docs/openapi.json /health /ready');
  expect(openTo('reader')).toBe(
    '/changes /entities /metrics /runs /runs/:id /runs/:id/differences /runs/:id/events /runs/:id/failures /search /status',
  );
});

it('says what a token allows', async () => {
  const accessOf = async ({ call }, headers) => (await call('GET /access', undefined, headers)).json().access;
  const guarded = await served({ config: TOKENS });
  const given = [ADMIN, READER, { authorization: 'Bearer wrong' }, {}];
  expect(await Promise.all(given.map((headers) => accessOf(guarded, headers)))).toEqual([
    'admin',
    'reader',
    'anyone',
    'anyone',
  ]);
  expect(await accessOf(await served(), {})).toBe('admin');
});

it('says why it is not ready only to those with a token', async () => {
  const store = await faultyStore('');
  store.around = () => ({ status: 401 });
  const { call } = await served({ config: { ...TOKENS, sparql: { url: store.url } } });
  const [stranger, reader] = [await call('GET /ready'), await call('GET /ready', undefined, READER)];
  expect([stranger.statusCode, reader.statusCode]).toEqual([503, 503]);
  expect(stranger.json()).toEqual({
    ready: false,
    servers: [
      { name: 'sparql', ok: false },
      { name: 'index', ok: true },
    ],
  });
  expect(reader.json().servers[0].error.code).toBe('store_unavailable');
});
