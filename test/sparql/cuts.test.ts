import type { ServerResponse } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { N_TRIPLES, RESULTS_JSON } from '../../src/sparql/endpoint.js';
import type { Store } from '../../src/sparql/store.js';
import { httpStore, oxigraphOf, PREFIXES, serve } from './support.js';

const oxigraph = oxigraphOf(':a :n 1, 2, 3, 4, 5, 6 . :g { :a :n 7, 8 }');
const QUERIES = { select: `${PREFIXES} SELECT ?n { :a :n ?n }`, construct: `${PREFIXES} CONSTRUCT WHERE { :a :n ?n }` };
const TYPES = ['select', 'construct'] as const;

interface Exchange {
  text: string;
  response: ServerResponse;
  /** A valid answer with the first results, or with all. */
  first(count?: number): string;
  /** The answer up to the end of its third result. */
  begun: string;
  te: unknown;
}

/** A store that answers as told. The probes for a cap are answered in full, unless `cutsProbes` is set. */
async function storeThat(answer: (exchange: Exchange) => unknown, cutsProbes = false) {
  const queries: string[] = [];
  const url = await serve((text, response, { headers }) => {
    const isJson = headers.accept === RESULTS_JSON;
    const body = String(oxigraph.query(text, { results_format: isJson ? RESULTS_JSON : N_TRIPLES }));
    const first = (count?: number): string => {
      if (!isJson) return (body.match(/.*\n/g) ?? []).slice(0, count).join('');
      const { head, results } = JSON.parse(body);
      return JSON.stringify({ head, results: { bindings: results.bindings.slice(0, count) } });
    };
    if (text.includes('<urn:x:0>') && !cutsProbes) return response.end(body);
    queries.push(text);
    return answer({ text, response, first, begun: isJson ? first(3).slice(0, -3) : first(3), te: headers.te });
  });
  return { store: httpStore(url), queries };
}

const sizeOf = async (store: Store, type: (typeof TYPES)[number], text: string = QUERIES[type]): Promise<number> =>
  type === 'select' ? (await store.select(text)).rows.length : (await store.construct(text)).length;

/** Gives a function that makes the request under way seem to take a second longer. */
function slowClock(): () => void {
  const now = performance.now.bind(performance);
  let added = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now() + added);
  onTestFinished(() => spy.mockRestore());
  return () => {
    added += 1000;
  };
}

const appending =
  (tail: string) =>
  ({ response, begun }: Exchange) =>
    response.end(begun + tail);
const signalling =
  (status: number, headers: Record<string, string>) =>
  ({ response, first }: Exchange) =>
    response.writeHead(status, headers).end(first(3));

describe.each(TYPES)('a %s', (type) => {
  it.each<[string, (exchange: Exchange) => unknown]>([
    ['Virtuoso, at its cap', signalling(200, { 'x-sparql-maxrows': '3' })],
    ['Virtuoso, at its time-out', signalling(200, { 'x-sql-state': 'S1TAT' })],
    ['Virtuoso, as an anytime query', signalling(200, { 'x-sparql-anytime': 'timeout=1000' })],
    ['Virtuoso, with 206', signalling(206, {})],
    [
      'Fuseki',
      appending('\n##  Query cancelled due to timeout during execution   ##\n##  ****  Incomplete results  ****  ##\n'),
    ],
    ['RDF4J, with an error in mid-stream', appending('Query evaluation took too long')],
    [
      'Blazegraph',
      appending('SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat a.B.c(B.java:1)'),
    ],
    ['QLever', appending('\n !!!!>># An error has occurred while exporting the query result.')],
    ['Oxigraph', appending('The SPARQL operation has been cancelled')],
    ['Stardog, with an error in mid-stream', appending('{"message":"Query execution cancelled"}')],
    ['Neptune, with an error appended', appending('{"code":"TimeLimitExceededException"}')],
    [
      'Neptune, with only its trailer',
      ({ response, first, te }) => {
        response.write(first(3));
        if (te === 'trailers') response.addTrailers({ 'X-Neptune-Status': '500 TimeLimitExceededException' });
        response.end();
      },
    ],
  ])('is not taken when it is cut by %s', async (_, answer) => {
    await expect(sizeOf((await storeThat(answer)).store, type)).rejects.toMatchObject({ code: 'answer_cut' });
  });

  it.each<[string, (exchange: Exchange) => unknown]>([
    ['Virtuoso or Stardog with 500', ({ response }) => response.writeHead(500).end('Transaction timed out')],
    ['QLever with 429', ({ response }) => response.writeHead(429).end('{"exception":"Operation timed out."}')],
    ['RDF4J with a broken stream', ({ response, begun }) => response.write(begun, () => response.destroy())],
  ])('is refused when it is timed out by %s', async (_, answer) => {
    const url = await serve((text, response) =>
      text === 'ASK {}' ? response.end('{"boolean":true}') : answer({ response, begun: ' ' } as Exchange),
    );
    await expect(sizeOf(httpStore(url), type)).rejects.toMatchObject({ code: 'store_refused' });
  });

  it('is not taken at a cap without a header, as in Virtuoso and GraphDB', async () => {
    const { store } = await storeThat(({ response, first }) => response.end(first(4)), true);
    await expect(sizeOf(store, type)).rejects.toThrow('it stops at 4 results');
  });

  it('does not take one probe that was cut for a cap', async () => {
    const counts = [undefined, 2];
    const { store } = await storeThat(({ response, first }) => response.end(first(counts.shift())), true);
    expect(await sizeOf(store, type)).toBe(6);
  });

  it('is taken with a trailer of Neptune that reports success', async () => {
    const { store } = await storeThat(({ response, first }) => {
      response.write(first());
      response.addTrailers({ 'X-Neptune-Status': '200 OK' });
      response.end();
    });
    expect(await sizeOf(store, type)).toBe(6);
  });

  it.each([
    ['partial, and the COUNT ends', [3, undefined, undefined]],
    ['partial each time', [3, 0, 3]],
    ['empty each time', [0, 0, 0]],
  ])("is not taken after GraphDB's silent time-out: %s", async (_, counts) => {
    const slowDown = slowClock();
    const { store } = await storeThat(({ response, first }) => {
      slowDown();
      response.end(first(counts.shift()));
    });
    await expect(sizeOf(store, type)).rejects.toMatchObject({ code: 'answer_cut' });
  });

  it.each<[string, Record<string, string>, boolean, boolean]>([
    ['slow, from an unknown server', {}, true, true],
    ['quick', {}, false, false],
    ['slow, from Virtuoso', { server: 'Virtuoso/07.20.3229 (Linux)' }, true, false],
    ['slow, from Fuseki', { 'fuseki-request-id': '1' }, true, false],
    ['slow, from Oxigraph', { server: 'Oxigraph/0.5.0' }, true, false],
  ])('is taken if it is whole and %s', async (_, headers, isSlow, isChecked) => {
    const slowDown = slowClock();
    const { store, queries } = await storeThat(({ response, first }) => {
      if (isSlow) slowDown();
      response.writeHead(200, headers).end(first());
    });
    expect(await sizeOf(store, type)).toBe(6);
    expect(queries).toHaveLength(!isChecked ? 1 : type === 'select' ? 2 : 3);
  });

  it.each([
    [2, 6],
    [3, 'answer_cut'],
  ])('is asked again twice if it is unreadable (%i times)', async (times, expected) => {
    const { store, queries } = await storeThat(({ response, first, begun }) =>
      response.end(queries.length <= times ? `${begun}<` : first()),
    );
    expect([await sizeOf(store, type).catch(({ code }) => code), queries.length]).toEqual([expected, 3]);
  });

  it('is dropped once it passes 256 MB', async () => {
    const megabyte = Buffer.alloc(2 ** 20, ' ');
    const { store, queries } = await storeThat(({ response }) => {
      response.on('drain', () => response.write(megabyte)).write(megabyte);
    });
    await expect(sizeOf(store, type)).rejects.toMatchObject({
      code: 'answer_cut',
      message: expect.stringContaining('256 MB'),
    });
    expect(queries).toHaveLength(1);
  });
});

it.each([
  ['SELECT * FROM :g { ?s :n ?n }', 2],
  ['SELECT DISTINCT ?s { ?s :n ?n }', 1],
  ['SELECT ?n { ?s :n ?n } ORDER BY ?n LIMIT 3 OFFSET 4', 2],
  ['SELECT (MAX(?n) AS ?most) { ?s :none ?n }', 1],
  ['SELECT ?n { ?s :n ?n } VALUES ?n { 1 2 9 }', 2],
  ['SELECT ?n { ?s :none ?n }', 0],
])('counts the rows of a slow %s rightly', async (text, rows) => {
  const slowDown = slowClock();
  const { store, queries } = await storeThat(({ response, first }) => {
    slowDown();
    response.end(first());
  });
  expect(await sizeOf(store, 'select', PREFIXES + text)).toBe(rows);
  expect(queries[1]).toContain('COUNT(*)');
});

it.each([
  [3, 'answer_cut'],
  [undefined, 6],
])('asks a slow query again where the store refuses its COUNT (first answer: %s)', async (count, expected) => {
  const slowDown = slowClock();
  const counts = [count];
  const { store } = await storeThat(({ text, response, first }) => {
    slowDown();
    return text.includes('COUNT') ? response.writeHead(400).end() : response.end(first(counts.shift()));
  });
  expect(await sizeOf(store, 'select').catch(({ code }) => code)).toBe(expected);
});
