import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const FAULTS = ['reset', 'lost answer', 'cut', 'clean cut', '429', '503', 'stall'];

/** Stands before a server and spoils the requests for which `choose` names a fault. A stalled one still arrives, late. */
export async function faultyProxy(target, choose, stallMs) {
  const { origin, pathname } = new URL(target);
  const underWay = new Set<Promise<unknown>>();

  async function handle(request, response) {
    const body = await buffer(request);
    const fault = choose();
    if (fault === 'reset') return request.socket.resetAndDestroy();
    if (fault === '429' || fault === '503') return response.writeHead(Number(fault)).end('busy');
    if (fault === 'stall') await sleep(stallMs);
    const headers = Object.fromEntries(
      ['accept', 'content-type'].map((name) => [name, request.headers[name] ?? 'application/json']),
    );
    const answer = await fetch(origin + request.url, {
      method: request.method,
      headers,
      body: body.length > 0 ? body : undefined,
    });
    const bytes = Buffer.from(await answer.arrayBuffer());
    if (fault === 'lost answer') return request.socket.resetAndDestroy();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? 'text/plain' });
    const half = bytes.subarray(0, bytes.length >> 1);
    if (fault === 'cut') response.write(half, () => request.socket.destroy());
    else response.end(fault === 'clean cut' ? half : bytes);
  }

  const server = createServer((request, response) => {
    const handled = handle(request, response).catch(() => request.socket.destroy());
    underWay.add(handled);
    handled.then(() => underWay.delete(handled));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}${pathname.replace(/\/$/, '')}`,
    /** Waits until the last stalled request has arrived. */
    async close() {
      server.close();
      await Promise.all(underWay);
      server.closeAllConnections();
    },
  };
}
