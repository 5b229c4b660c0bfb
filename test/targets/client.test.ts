import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Connection } from '../../src/config/connection.js';
import { createClient, reasonOf, SearchServer } from '../../src/elasticsearch/client.js';
import { Outage } from '../../src/errors.js';
import { listen as listenRaw } from '../support/http.js';
import { connect, failure, listen, type Reply, type Seen } from './http.js';

const OK = { status: 200, body: { ok: true } };
const GET = { method: 'GET', path: '/' };
const SECRET = { authorization: 'Bearer s3cret' };

/** Gives the replies in turn, and the last one from then on. */
async function serve(
  replies: Reply[],
  options: Partial<Connection> = {},
  prefix = '',
): Promise<{ server: SearchServer; seen: Seen[] }> {
  const { url, seen } = await listen(() => replies[Math.min(seen.length, replies.length) - 1] ?? OK);
  const server = connect(url + prefix, { headers: SECRET, ...options });
  onTestFinished(() => server.close());
  return { server, seen };
}

describe('SearchServer', () => {
  it('sends plain media types and the headers below the path prefix, and asks for no product header', async () => {
    const { server, seen } = await serve([OK], {}, '/search/');
    expect(await server.request({ method: 'POST', path: '/a/_doc/b%2Fc?x=1', body: '{"a":1}' })).toEqual(OK);
    await server.request({ method: 'POST', path: '/_search', body: { size: 0 } });
    await server.request({ method: 'POST', path: '/_bulk', ndjson: '{}\n' });
    expect(seen.map(({ path, headers, body }) => [path, headers['content-type'], headers.accept, body])).toEqual([
      ['/search/a/_doc/b%2Fc?x=1', 'application/json', 'application/json', '{"a":1}'],
      ['/search/_search', 'application/json', 'application/json', '{"size":0}'],
      ['/search/_bulk', 'application/x-ndjson', 'application/json', '{}\n'],
    ]);
    expect(seen[0]?.headers).toMatchObject(SECRET);
  });

  it.each([
    failure(400, 'parse'),
    failure(404, 'missing'),
    failure(500, 'bug'),
    failure(403, 'cluster_block_exception'),
  ])('returns status $status at once', async (reply) => {
    const { server, seen } = await serve([reply]);
    expect(await server.request(GET)).toEqual(reply);
    expect(seen).toHaveLength(1);
  });

  it('tries again after overload and a broken connection', async () => {
    const { server } = await serve([failure(429, 'busy'), 'reset', OK]);
    expect(await server.request(GET)).toEqual(OK);
  });

  it.each<[string, Reply, number, string]>([
    ['lasting overload', failure(503, 'busy'), 4, 'overloaded'],
    ['a connection that keeps breaking', 'reset', 4, 'is up'],
    ['silence', 'silence', 1, 'time-outs'],
    ['a 401', failure(401, 'security_exception', 'bad token s3cret'), 1, 'credentials'],
    ['a 403', failure(403, 'security_exception'), 1, 'credentials'],
  ])('gives up on %s, and shows no secret', { timeout: 20_000 }, async (_, reply, attempts, remedy) => {
    const { server, seen } = await serve([reply], reply === 'silence' ? { readTimeoutMs: 100 } : {});
    const error = await server.request(GET).catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ code: 'target_unavailable', remedy: expect.stringContaining(remedy) });
    expect(inspect(error, { depth: null })).not.toContain('s3cret');
    expect(seen).toHaveLength(attempts);
    expect(error instanceof Outage).toBe(remedy !== 'credentials');
  });

  it.each([
    ['an empty body', 'application/json', ''],
    ['half a body', 'application/json', '{"items":[{"s3cret'],
    ['a web page', 'text/html', '<html>s3cret'],
  ])('takes %s with status 200 for an outage', async (_, type, body) => {
    const server = connect(await listenRaw(() => ({ headers: { 'content-type': type }, body })), { headers: SECRET });
    onTestFinished(() => server.close());
    const error = await server.request(GET).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(Outage);
    expect(inspect(error)).not.toContain('s3cret');
    expect(await server.request({ method: 'HEAD', path: '/' })).toMatchObject({ status: 200 });
  });

  it('says whether the server has ever answered', async () => {
    const { server } = await serve(['silence', OK, 'silence'], { readTimeoutMs: 1000 });
    await expect(server.request(GET)).rejects.toMatchObject({ hasAnswered: false });
    await server.request(GET);
    await expect(server.request(GET)).rejects.toMatchObject({ hasAnswered: true });
  });

  it('sends nothing more to a server that asks for a long pause', async () => {
    const handle = vi.fn(() => ({ status: 429, headers: { 'retry-after': '30' } }));
    const server = connect(await listenRaw(handle));
    onTestFinished(() => server.close());
    await expect(server.request(GET)).rejects.toBeInstanceOf(Outage);
    await expect(server.request(GET)).rejects.toBeInstanceOf(Outage);
    expect(handle).toHaveBeenCalledTimes(1);
  });

  it('does not repeat a scroll, which would pass over the page that was lost', async () => {
    const { server } = await serve(['reset', OK]);
    await expect(server.request({ method: 'POST', path: '/_search/scroll', body: {} })).rejects.toBeInstanceOf(Outage);
  });

  it('takes secrets out of the error bodies that it returns, but not out of documents', async () => {
    const found = { status: 200, body: { text: 's3cret' } };
    const { server } = await serve([failure(400, 'parse_exception', 'in Bearer s3cret'), found]);
    expect(await server.request(GET)).toEqual(failure(400, 'parse_exception', 'in [redacted]'));
    expect(await server.request(GET)).toEqual(found);
  });

  it('drops a request that is under way when it is closed', async () => {
    const { server, seen } = await serve(['silence'], { readTimeoutMs: 600_000 });
    const outcome = server.request(GET).catch((thrown: unknown) => thrown);
    await vi.waitUntil(() => seen.length === 1, 10_000);
    await server.close();
    expect(await outcome).toMatchObject({ code: 'closed' });
    expect(seen).toHaveLength(1);
  });

  it('gives up on a connection that is never set up', { timeout: 30_000 }, async () => {
    const mute = createServer((socket) => socket.resume());
    await once(mute.listen(0, '127.0.0.1'), 'listening');
    const server = connect(`https://127.0.0.1:${(mute.address() as AddressInfo).port}`, { connectTimeoutMs: 50 });
    onTestFinished(async () => {
      await server.close();
      mute.close();
    });
    await expect(server.request(GET)).rejects.toThrow(/Connect Timeout.*50ms/);
  });

  it.each([true, false])('closes the client only if it owns it: %s', async (owned) => {
    const { url } = await listen(() => OK);
    const client = createClient({ url, label: url, headers: {}, connectTimeoutMs: 1000, readTimeoutMs: 1000 });
    const close = vi.spyOn(client, 'close');
    await new SearchServer(client, { label: url, owned }).close();
    expect(close).toHaveBeenCalledTimes(owned ? 1 : 0);
  });
});

describe('reasonOf', () => {
  it.each([
    [{ error: { root_cause: [{ reason: 'no such field' }], reason: 'all shards failed' } }, 'no such field'],
    [
      { error: { reason: 'bad [a]', caused_by: { reason: 'x', caused_by: { reason: 'not a long' } } } },
      'bad [a]: not a long',
    ],
    [{ error: 'no handler' }, 'no handler'],
    ['Bad Gateway\n', 'Bad Gateway'],
    [undefined, 'no reason given'],
  ])('reads %j', (body, reason) => {
    expect(reasonOf(body)).toBe(reason);
  });
});
