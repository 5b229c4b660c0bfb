import type { ServerResponse } from 'node:http';
import { describe, expect, it } from 'vitest';
import { resolveConnection } from '../../src/config/connection.js';
import { N_TRIPLES, RESULTS_JSON } from '../../src/sparql/endpoint.js';
import { compileConstruct, compileSelect } from '../../src/sparql/queries.js';
import { compileSelection } from '../../src/sparql/selection.js';
import { collect, EX, httpStore, oxigraphOf, query, serve } from './support.js';

const ANY = 'SELECT * { ?s ?p ?o }';
const NO_ROWS = '{"head":{"vars":[]},"results":{"bindings":[]}}';

describe('a store over HTTP', () => {
  it.each([
    [{ user: 'ann', password: 'sé:cret' }, { authorization: `Basic ${Buffer.from('ann:sé:cret').toString('base64')}` }],
    [{ token: 't0ken' }, { authorization: 'Bearer t0ken' }],
    [{ headers: { 'X-Tenant': 'one' } }, { 'x-tenant': 'one', accept: RESULTS_JSON }],
  ])('sends %j', async (options, headers) => {
    const seen: object[] = [];
    const url = await serve((text, response, request) => {
      seen.push({ text, ...request.headers });
      response.end(NO_ROWS);
    });
    const given = { url, connect_timeout: 10_000, read_timeout: 10_000, ...options };
    await httpStore(url, resolveConnection(given as never, {} as never, {} as never)).select(ANY);
    expect(seen).toMatchObject([{ text: ANY, ...headers }]);
  });

  it.each<[string, number, Record<string, string>, string, string]>([
    ['a wrong login', 401, {}, '', 'store_unavailable'],
    ['a redirect', 302, { location: '/elsewhere' }, '', 'store_unavailable'],
    ['a web page', 200, { 'content-type': 'text/html' }, '<html>', 'store_unavailable'],
    ['a refusal', 400, {}, 'no', 'store_refused'],
    ['partial content', 206, {}, NO_ROWS, 'answer_cut'],
    ['a signalled time-out', 200, { 'x-sql-state': 'S1TAT' }, NO_ROWS, 'answer_cut'],
    ['half a body', 200, {}, NO_ROWS.slice(0, -3), 'answer_cut'],
    ['an empty body', 200, {}, '', 'answer_cut'],
  ])('reports %s', async (_, status, headers, body, code) => {
    const url = await serve((_text, response) => response.writeHead(status, headers).end(body));
    await expect(httpStore(url).select(ANY)).rejects.toMatchObject({ code });
  });

  it('does not take a time-out that is written as a comment for an answer', async () => {
    const url = await serve((_, response) => response.end('<a:a> <a:p> 1 .\n##  Query cancelled due to timeout ##\n'));
    await expect(httpStore(url).construct('CONSTRUCT WHERE {}')).rejects.toMatchObject({ code: 'answer_cut' });
  });

  it('asks again after an overload or a broken connection', async () => {
    const replies = [
      (response: ServerResponse) => response.writeHead(503).end(),
      (response: ServerResponse) => response.destroy(),
      (response: ServerResponse) => response.end(NO_ROWS),
    ];
    const url = await serve((_, response) => replies.shift()?.(response));
    expect(await httpStore(url).select(ANY)).toEqual({ variables: [], rows: [] });
  });

  it.concurrent.for([
    ['only this query', 'store_refused'],
    ['every query', 'store_unavailable'],
  ])('tells when %s times out', { timeout: 60_000 }, async ([which, code], { onTestFinished }) => {
    const url = await serve(
      (text, response) => which !== 'every query' && text !== ANY && response.end('{}'),
      onTestFinished,
    );
    await expect(httpStore(url, { readTimeoutMs: 300 }).select(ANY)).rejects.toMatchObject({ code });
  });
});

describe('a store that cuts answers at 20 results without saying so', () => {
  const numbers = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
  const small = numbers(45).map((i) => `${EX}s${i}`);
  const oxigraph = oxigraphOf(`${small.map((uri) => `<${uri}> :n 1, 2, 3 .`).join(' ')} :large :n ${numbers(30)} .`);

  async function cuttingStore() {
    const url = await serve((text, response, request) => {
      const format = request.headers.accept === RESULTS_JSON ? RESULTS_JSON : N_TRIPLES;
      const body = String(oxigraph.query(text, { results_format: format }));
      if (format === N_TRIPLES) return response.end(body.split('\n').slice(0, 20).join('\n'));
      const { head, results } = JSON.parse(body);
      return response.end(JSON.stringify({ head, results: { bindings: results.bindings.slice(0, 20) } }));
    });
    return httpStore(url);
  }

  it.each([true, false])('gives whole results, or fails the URI that is too large (batch: %s)', async (batch) => {
    const batched = await compileConstruct(query('CONSTRUCT WHERE { $U :n ?n }'), {
      store: await cuttingStore(),
      batch,
    });
    const results = await batched.run([`${EX}large`, ...small]);
    expect(results.map((result) => (Array.isArray(result) ? result.length : result.code))).toEqual([
      'answer_cut',
      ...small.map(() => 3),
    ]);
    expect(batched.batching.form).toBe(batch ? 'values' : 'single');
  });

  it('still gives every key', async () => {
    const options = { store: await cuttingStore(), pageSize: 1000 };
    const selection = await compileSelection(query('SELECT ?uri { ?uri :n 1 }'), 'uri', options);
    expect((await collect(selection.pages())).flatMap(({ keys }) => keys)).toEqual([`${EX}large`, ...small].sort());
    expect(await selection.among(small)).toEqual(new Set(small));
  });
});

it.each([
  [/VALUES \?orchestrator/, 'union'],
  [/orchestrator/, 'single'],
])('falls back from a form that the store refuses (%s)', async (refused, form) => {
  const oxigraph = oxigraphOf(':a :n 1 . :b :n 2, 3 .');
  const url = await serve((text, response) =>
    refused.test(text)
      ? response.writeHead(500).end('unsupported')
      : response.end(oxigraph.query(text, { results_format: RESULTS_JSON })),
  );
  const { batched } = await compileSelect(query('SELECT ?n { $U :n ?n }'), { store: httpStore(url), batch: true });
  const results = await batched.run(['a', 'b', 'c'].map((name) => EX + name));
  expect(results.map((result) => ('rows' in result ? result.rows.length : result))).toEqual([1, 2, 0]);
  expect(batched.batching).toMatchObject({ form, reason: expect.stringContaining('unsupported') });
});
