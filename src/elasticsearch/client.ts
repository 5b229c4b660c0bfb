import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Transport } from '@elastic/elasticsearch';
import type { Connection } from '../config/connection.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { isObject } from '../util/json.js';

/** The pauses between attempts at a request, or at a bulk item, that the server could not take just then. */
export const RETRY_DELAYS_MS = [100, 400, 1500];
export const RETRY_STATUSES: ReadonlySet<number> = new Set([429, 502, 503, 504]);
const MAX_REASON_LENGTH = 400;

/** Elasticsearch 8 refuses the client's `compatible-with=9` media types, and OpenSearch fails its product check. */
class PlainTransport extends Transport {
  constructor(options: ConstructorParameters<typeof Transport>[0]) {
    super({ ...options, productCheck: undefined, vendoredHeaders: undefined });
  }
}

export function createClient(connection: Connection): Client {
  return new Client({
    node: connection.url,
    Transport: PlainTransport,
    headers: connection.headers,
    requestTimeout: connection.readTimeoutMs,
    // The client has no connect time-out of its own, but hands `tls` to undici's connector, for plain HTTP too.
    tls: { ca: connection.ca, timeout: connection.connectTimeoutMs },
  });
}

export interface ServerRequest {
  method: string;
  /** Already encoded. It may hold a query string. */
  path: string;
  /** JSON, as text or as a value. */
  body?: string | object;
  ndjson?: string;
}

export interface ServerAnswer {
  status: number;
  body: unknown;
}

/** Elasticsearch or OpenSearch, with one policy for retries and errors whoever made the client. */
export class SearchServer {
  /** The server's address, safe to show. */
  readonly label: string;
  readonly #client: Client;
  readonly #owned: boolean;

  constructor(client: Client, { label, owned }: { label: string; owned: boolean }) {
    this.label = label;
    this.#client = client;
    this.#owned = owned;
  }

  /** Returns any answer that is about the request. Throws `target_unavailable` for one that is about the server. */
  async request(request: ServerRequest): Promise<ServerAnswer> {
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#send(request);
      if (!(answer instanceof Error) && !RETRY_STATUSES.has(answer.status)) return this.#authorised(answer);
      const delay = RETRY_DELAYS_MS[attempt];
      // A request that timed out may still be running, and a second one would only add to the load.
      if (delay === undefined || isTimeout(answer)) throw this.#unavailable(answer);
      await sleep(delay);
    }
  }

  async close(): Promise<void> {
    if (this.#owned) await this.#client.close();
  }

  async #send({ method, path, body, ndjson }: ServerRequest): Promise<ServerAnswer | Error> {
    // Left to itself, a client labels a string as plain text, and the host's asks for version 9 of the API.
    const contentType = ndjson === undefined ? 'application/json' : 'application/x-ndjson';
    const headers = { 'content-type': contentType, accept: 'application/json' };
    try {
      const answer = await this.#client.transport.request(
        { method, path, body, bulkBody: ndjson },
        { meta: true, maxRetries: 0, headers },
      );
      return { status: answer.statusCode, body: answer.body };
    } catch (error) {
      // By name, because the host's client may come from another copy of the package.
      const { name, statusCode, body: errorBody } = error as { name: string; statusCode: number; body: unknown };
      if (name === 'ResponseError') return { status: statusCode, body: errorBody };
      return error instanceof Error ? error : new Error(messageOf(error));
    }
  }

  #authorised(answer: ServerAnswer): ServerAnswer {
    // A write block is a 403 too, and has nothing to do with credentials.
    if ((answer.status !== 401 && answer.status !== 403) || typeOf(answer.body) === 'cluster_block_exception') {
      return answer;
    }
    // The body is left out: a proxy may echo the credentials.
    throw new OrchestratorError(
      'target_unavailable',
      `${this.label} refused the credentials with status ${answer.status}`,
      'Check the credentials under `elasticsearch` (`user` and `password`, `api_key` or `token`) and their privileges.',
    );
  }

  /** Has no `cause`, because the client's errors carry the request with its headers. */
  #unavailable(answer: ServerAnswer | Error): OrchestratorError {
    const what =
      answer instanceof Error
        ? `did not answer: ${answer.message || answer.name}`
        : `keeps answering ${answer.status}${typeOf(answer.body) ? `: ${reasonOf(answer.body)}` : ''}`;
    return new OrchestratorError(
      'target_unavailable',
      `${this.label} ${what}`,
      'Check that the search server is up and not overloaded, and that `elasticsearch.url` and its time-outs fit.',
    );
  }
}

function isTimeout(answer: ServerAnswer | Error): boolean {
  return answer instanceof Error && answer.name === 'TimeoutError';
}

/** The kind of error in an answer or a bulk item, such as `index_not_found_exception`. */
export function typeOf(body: unknown): string | undefined {
  return isObject(body) && isObject(body.error) && typeof body.error.type === 'string' ? body.error.type : undefined;
}

/** The root cause in an answer or a bulk item, after the outer reason where that says where it happened. */
export function reasonOf(body: unknown): string {
  const error = isObject(body) && body.error !== undefined ? body.error : body;
  if (!isObject(error)) return shorten(String(error ?? '').trim()) || 'no reason given';
  const [rootCause] = Array.isArray(error.root_cause) ? error.root_cause : [];
  const outer = isObject(rootCause) ? rootCause : error;
  let inner = error;
  while (isObject(inner.caused_by)) inner = inner.caused_by;
  const reason = String(outer.reason ?? outer.type ?? JSON.stringify(error));
  const detail = inner !== error && typeof inner.reason === 'string' ? inner.reason : '';
  return reason.includes(detail) ? shorten(reason) : `${shorten(reason)}: ${shorten(detail)}`;
}

function shorten(text: string): string {
  return text.length > MAX_REASON_LENGTH ? `${text.slice(0, MAX_REASON_LENGTH)}…` : text;
}
