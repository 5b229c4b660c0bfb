import type { ServerResponse } from 'node:http';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { OrchestratorError, Outage } from '../../src/errors.js';
import { Gate } from '../../src/network/gate.js';
import { RESULTS_JSON } from '../../src/sparql/endpoint.js';
import { compileSelect } from '../../src/sparql/queries.js';
import type { Store } from '../../src/sparql/store.js';
import { faultyStore } from '../support/http.js';
import { project, things } from '../support/project.js';
import { EX, httpStore, memoryStore, oxigraphOf, query, serve } from './support.js';

const ANY = 'SELECT * { ?s ?p ?o }';
const PING = 'ASK {}';
const NO_ROWS = '{"head":{"vars":[]},"results":{"bindings":[]}}';
const errorOf = (store: Store): Promise<unknown> => store.select(ANY).catch((error) => error);

type Fail = (response: ServerResponse) => unknown;
const FAULTS: [string, Fail][] = [
  ['a reset', (response) => response.destroy()],
  ...[500, 502, 503, 504].map((status): [string, Fail] => [
    `${status}`,
    (response) => response.writeHead(status).end(),
  ]),
];

describe('a store that fails', () => {
  it.concurrent.for(FAULTS)('refuses a query that alone meets %s', async ([, fail], { onTestFinished }) => {
    const seen: string[] = [];
    const url = await serve((text, response) => {
      seen.push(text);
      return text === PING ? response.end('{"boolean":true}') : fail(response);
    }, onTestFinished);
    expect(await errorOf(httpStore(url))).toMatchObject({ code: 'store_refused' });
    expect(seen.slice(-4)).toEqual([ANY, PING, ANY, PING]);
  });

  it.concurrent.for(FAULTS)('is out if every query meets %s', async ([name, fail], { onTestFinished }) => {
    const error = await errorOf(httpStore(await serve((_, response) => fail(response), onTestFinished)));
    expect(error).toBeInstanceOf(Outage);
    expect(error).toMatchObject({ code: 'store_unavailable', hasAnswered: ['500', '503'].includes(name) });
  });

  it('is out if it goes down again after one sign of life', async () => {
    let pings = 0;
    const url = await serve((text, response) => response.writeHead(text === PING && ++pings === 1 ? 200 : 500).end());
    expect(await errorOf(httpStore(url))).toBeInstanceOf(Outage);
  });

  it('gives the answer if it comes back in time for the ping', async () => {
    let isBack = false;
    const url = await serve((text, response) => {
      isBack ||= text === PING;
      response.writeHead(isBack ? 200 : 500).end(NO_ROWS);
    });
    expect(await httpStore(url).select(ANY)).toMatchObject({ rows: [] });
  });

  it('is out on a lasting 429, whatever it says to a ping', async () => {
    const url = await serve((text, response) => response.writeHead(text === PING ? 200 : 429).end());
    expect(await errorOf(httpStore(url))).toBeInstanceOf(Outage);
  });

  it.each([
    [404, {}, true],
    [200, { 'content-type': 'text/html' }, true],
    [401, {}, false],
    [302, { location: '/login' }, false],
  ])('is misconfigured on %i %j, unless that is maintenance', async (status, headers, isMaintenance) => {
    let isUp = false;
    const url = await serve((_, response) => (isUp ? response : response.writeHead(status, headers)).end(NO_ROWS));
    const store = httpStore(url);
    const errors = [await errorOf(store)];
    isUp = true;
    await store.select(ANY);
    isUp = false;
    errors.push(await errorOf(store));
    expect(errors).toMatchObject([{ code: 'store_unavailable' }, { code: 'store_unavailable' }]);
    expect(errors.map((error) => error instanceof Outage)).toEqual([false, isMaintenance]);
  });

  it('is not asked the queries that were waiting when it went out', async () => {
    const handle = vi.fn((_, response) => response.writeHead(500).end());
    const store = httpStore(await serve(handle));
    const errors = await Promise.all(Array.from({ length: 200 }, () => errorOf(store)));
    expect(errors.every((error) => error instanceof Outage)).toBe(true);
    expect(handle.mock.calls.length).toBeLessThanOrEqual(10);
  });

  it('is not asked again after close', async () => {
    const handle = vi.fn();
    const store = httpStore(await serve(handle));
    const error = errorOf(store);
    await vi.waitUntil(() => handle.mock.calls.length === 1, 10_000);
    await store.endpoint.close();
    expect([await error, handle.mock.calls.length]).toMatchObject([{ code: 'closed' }, 1]);
  });

  it.each([200, 302, 400, 429, 500])('cannot put a secret into an error by echoing it with %i', async (status) => {
    const url = await serve((_, response, { url, headers }) => {
      const echo = `${headers['x-key']} ${url} ${headers.authorization}`;
      response.writeHead(status, { location: `/${encodeURIComponent(echo)}`, 'retry-after': '1' }).end(echo);
    });
    const headers = { authorization: 'Bearer hush-token', 'x-key': 'hush and a long header' };
    const error = await errorOf(httpStore(`${url}?key=hush%2Fvalue`, { label: url, headers }));
    expect(inspect(error)).toContain('redacted');
    expect(inspect(error)).not.toContain('hush');
  });
});

it('takes `rate_limit` from the configuration, and counts every request against it', async () => {
  const charge = vi.spyOn(Gate.prototype, 'charge');
  onTestFinished(() => charge.mockRestore());
  const store = await faultyStore(things(3));
  store.around = (_, answer) => (store.queries.length < 5 ? { status: 500 } : answer());
  const { orchestrator } = await project({ config: { sparql: { url: store.url, rate_limit: 200.5 } } });
  expect(await orchestrator.indexAll()).toMatchObject({ counts: { written: 3 } });
  expect(store.queries).toContain(PING);
  expect(charge.mock.contexts).toMatchObject(
    store.queries.map(() => ({ options: { rateLimit: { perSecond: 200.5 } } })),
  );
});

describe('a batched query', () => {
  const uris = Array.from({ length: 64 }, (_, i) => `${EX}s${i}`);
  const data = uris.map((uri) => `<${uri}> :n 1 .`).join('\n');
  const keysIn = (text: string): number => text.match(/\/s\d+>/g)?.length ?? 0;
  const compile = async (store: Store) =>
    (await compileSelect(query('SELECT ?n { $U :n ?n }'), { store, batch: true })).batched;

  async function refusing(refuses: (text: string) => boolean) {
    const store = memoryStore(data);
    const sizes: number[] = [];
    const select = async (text: string) => {
      sizes.push(keysIn(text));
      if (refuses(text)) throw new OrchestratorError('store_refused', 'No.', '');
      return store.select(text);
    };
    return { sizes, batched: await compile({ ...store, select, rowCap: store.rowCap }) };
  }

  it('fails only the key that makes the store answer 500', async () => {
    const oxigraph = oxigraphOf(data);
    const url = await serve((text, response) =>
      text.includes('/s7>')
        ? response.writeHead(500).end()
        : response.end(oxigraph.query(text, { results_format: RESULTS_JSON })),
    );
    const batched = await compile(httpStore(url));
    const results = await batched.run(uris);
    expect(uris.filter((_, i) => results[i] instanceof OrchestratorError)).toEqual([`${EX}s7`]);
    expect(batched.batching.form).toBe('values');
  });

  it('keeps its form and regains its size after a fault that passes', async () => {
    let isFailing = true;
    const { batched, sizes } = await refusing((text) => {
      isFailing &&= text.includes('orchestrator_');
      return isFailing;
    });
    for (let round = 0; round < 5; round++) await batched.run(uris);
    expect([batched.batching.form, sizes.at(-1)]).toEqual(['values', 64]);
  });

  it('rarely tries a size again that the store keeps refusing', async () => {
    const { batched, sizes } = await refusing((text) => keysIn(text) > 16);
    for (let round = 0; round < 50; round++) await batched.run(uris);
    expect(sizes.filter((size) => size > 16).length).toBeLessThan(10);
  });

  it('returns to a form that was refused ten minutes ago', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const { batched } = await refusing((text) => text.includes('orchestrator_'));
    await batched.run(uris);
    expect(batched.batching.form).toBe('single');
    vi.advanceTimersByTime(600_000);
    expect(batched.batching).toMatchObject({ form: 'values', reason: undefined });
  });
});
