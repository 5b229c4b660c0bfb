import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Store } from 'oxigraph';
import { onTestFinished } from 'vitest';
import { PREFIXES } from './project.js';

/** A loopback server for one test. The handler gives `{ status, headers, body }`. */
export async function listen(handle) {
  const server = createServer(async (request, response) => {
    try {
      const answer = await handle({
        method: request.method,
        url: request.url,
        headers: request.headers,
        body: await text(request),
      });
      response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
    } catch (error) {
      response.writeHead(400).end(String(error));
    }
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}

/** Stands before a real server and notes each request. */
export async function countingProxy(target, onRequest = (_request): unknown => undefined) {
  const requests: string[] = [];
  const { origin, pathname } = new URL(target);
  const url = await listen(async ({ method, url, headers, body }) => {
    await onRequest({ url, body });
    requests.push(`${method} ${url}`);
    const passed = Object.fromEntries(
      ['accept', 'content-type'].filter((name) => headers[name]).map((name) => [name, headers[name]]),
    );
    const answer = await fetch(origin + url, { method, headers: passed, body: body || undefined });
    const kept = [...answer.headers].filter(([name]) => name === 'content-type' || name.startsWith('x-'));
    return { status: answer.status, headers: Object.fromEntries(kept), body: Buffer.from(await answer.arrayBuffer()) };
  });
  return { url: url + pathname.replace(/\/$/, ''), requests };
}

/** Oxigraph over HTTP. A test injects faults by setting `around`, which gets each query and a function that answers it. */
export async function faultyStore(data) {
  const store = new Store();
  store.load(PREFIXES + data, { format: 'application/trig' });
  const handle = {
    url: '',
    queries: [] as string[],
    around: (_query, answer) => answer(),
    update: (update) => store.update(PREFIXES + update),
  };
  handle.url = await listen(({ headers, body }) => {
    const query = new URLSearchParams(body).get('query') ?? '';
    const format = headers.accept.split(',')[0];
    handle.queries.push(query);
    return handle.around(query, () => ({
      headers: { 'content-type': format },
      body: store.query(query, { results_format: format }),
    }));
  });
  return handle;
}
