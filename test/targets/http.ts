import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Connection } from '../../src/config/connection.js';
import { createClient, SearchServer, type ServerAnswer } from '../../src/elasticsearch/client.js';

export interface Seen {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Reply = ServerAnswer | 'reset' | 'silence';

export function connect(url: string, options: Partial<Connection> = {}): SearchServer {
  const connection = { url, label: url, headers: {}, connectTimeoutMs: 10_000, readTimeoutMs: 60_000, ...options };
  return new SearchServer(createClient(connection), { label: connection.label, owned: true });
}

/** An HTTP server for the length of one test, which records its requests. */
export async function listen(reply: (request: Seen) => Reply | Promise<Reply>): Promise<{ url: string; seen: Seen[] }> {
  const seen: Seen[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url: path = '', headers } = incoming;
    const request = { method, path, headers, body: await text(incoming) };
    seen.push(request);
    const answer = await reply(request);
    if (answer === 'reset') response.destroy();
    else if (answer !== 'silence') {
      response.writeHead(answer.status, { 'content-type': 'application/json' }).end(JSON.stringify(answer.body));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}

export function failure(status: number, type: string, reason = type): ServerAnswer {
  return { status, body: { error: { type, reason } } };
}
