import { Client, Transport } from '@elastic/elasticsearch';
import type { Connection } from '../config/connection.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { type Attempt, type Fault, Gate } from '../network/gate.js';
import { type Redact, redactor } from '../network/redact.js';
import { isObject } from '../util/json.js';

export { RETRY_DELAYS_MS } from '../network/gate.js';
export const RETRY_STATUSES: ReadonlySet<number> = new Set([429, 502, 503, 504]);
const MAX_REASON_LENGTH = 400;
/** A scroll moves on even if its answer is lost, so a second request would pass over a page. */
const SCROLL = /^\/_search\/scroll\b/;
/** The secrets of the clients made here. Those of a host's client are not known. */
const redactors = new WeakMap<Client, Redact>();

/** Elasticsearch 8 refuses the client's `compatible-with=9` media types, and OpenSearch fails its product check. */
class PlainTransport extends Transport {
  constructor(options: ConstructorParameters<typeof Transport>[0]) {
    super({ ...options, productCheck: undefined, vendoredHeaders: undefined });
  }
}

export function createClient(connection: Connection): Client {
  const client = new Client({
    node: connection.url,
    Transport: PlainTransport,
    headers: connection.headers,
    requestTimeout: connection.readTimeoutMs,
    // The client has no connect time-out of its own, but hands `tls` to undici's connector, for plain HTTP too.
    tls: { ca: connection.ca, timeout: connection.connectTimeoutMs },
  });
  redactors.set(client, redactor(connection));
  return client;
}

export interface ServerRequest {
  method: string;
  /** Already encoded. It may hold a query string. */
  path: string;
  /** JSON, as text or as a value. */
  body?: string | object;
  ndjson?: string | Buffer;
}

export interface ServerAnswer {
  status: number;
  body: unknown;
}

type Exchange = Attempt & ({ fault: Fault } | (ServerAnswer & { fault?: undefined }));

/** The part of the client's result, and of its `ResponseError`, that we read. */
interface Received {
  statusCode: number;
  headers?: Record<string, unknown>;
  body: unknown;
}

/** Elasticsearch or OpenSearch, with one policy for retries and errors whoever made the client. */
export class SearchServer {
  /** The server's address, safe to show. */
  readonly label: string;
  readonly #client: Client;
  readonly #owned: boolean;
  readonly #gate: Gate;
  readonly #redact: Redact;

  constructor(client: Client, { label, owned }: { label: string; owned: boolean }) {
    this.label = label;
    this.#client = client;
    this.#owned = owned;
    this.#redact = redactors.get(client) ?? redactor();
    this.#gate = new Gate({
      name: label,
      code: 'target_unavailable',
      remedy:
        'Check that the search server is up and not overloaded, and that `elasticsearch.url` and its time-outs fit.',
    });
  }

  /**
   * Returns any answer that is about the request. Throws `target_unavailable` for one that is about the server:
   * as an `Outage` if that may pass.
   */
  async request(request: ServerRequest): Promise<ServerAnswer> {
    const exchange = await this.#gate.retrying((signal) => this.#send(request, signal));
    // It has no `cause`, because the client's errors carry the request with its headers.
    if (exchange.fault) throw this.#gate.outage(exchange.fault.what);
    return this.#authorised(exchange);
  }

  /** Asks once, and throws unless the address is that of a search server which takes our credentials. */
  async probe(): Promise<void> {
    // Not every server has a root page, but each has its way to say that an index is missing.
    const request = { method: 'GET', path: '/index-orchestrator-no-such-index/_mapping' };
    const exchange = await this.#gate.outOfTurn((signal) => this.#send(request, signal));
    if (exchange.fault && exchange.status !== 200) throw this.#gate.outage(exchange.fault.what);
    // A user may have every privilege on our indices, and none on others.
    if (exchange.status === 403) return;
    const body = exchange.fault ? undefined : this.#authorised(exchange).body;
    if (typeOf(body) === 'index_not_found_exception') return;
    throw new OrchestratorError(
      'target_unavailable',
      `${this.label} answered ${exchange.status}, but not as Elasticsearch or OpenSearch does.`,
      'Set `elasticsearch.url` to the server itself, often on port 9200: not to an index, Kibana or Dashboards.',
    );
  }

  async close(): Promise<void> {
    this.#gate.close();
    if (this.#owned) await this.#client.close();
  }

  async #send({ method, path, body, ndjson }: ServerRequest, signal: AbortSignal): Promise<Exchange> {
    // Left to itself, a client labels a string as plain text, and the host's asks for version 9 of the API.
    const contentType = ndjson === undefined ? 'application/json' : 'application/x-ndjson';
    const headers = { 'content-type': contentType, accept: 'application/json' };
    const retry = SCROLL.test(path) ? 'never' : 'after_pause';
    const unreadable: Fault = { what: 'gave an answer that is not whole JSON', retry };
    let received: Received;
    try {
      received = await this.#client.transport.request(
        { method, path, body, bulkBody: ndjson },
        { meta: true, maxRetries: 0, headers, signal },
      );
    } catch (error) {
      // By name, because the host's client may come from another copy of the package.
      const { name, meta } = error as { name: string; meta?: Partial<Received> };
      if (name === 'DeserializationError') return { status: 200, fault: unreadable };
      if (name !== 'ResponseError') {
        const what = `did not answer: ${shorten(this.#redact(messageOf(error))) || name}`;
        // A request that timed out may still be running, and a second one would only add to the load.
        return { status: meta?.statusCode, fault: { what, retry: name === 'TimeoutError' ? 'never' : retry } };
      }
      received = error as Received;
    }
    const { statusCode: status } = received;
    if (status < 300) {
      const isWhole = method === 'HEAD' || typeof received.body === 'object';
      return isWhole ? { status, body: received.body } : { status, fault: unreadable };
    }
    const errorBody = this.#withoutSecrets(received.body);
    if (!RETRY_STATUSES.has(status)) return { status, body: errorBody };
    const what = `keeps answering ${status}${typeOf(errorBody) ? `: ${reasonOf(errorBody)}` : ''}`;
    const retryAfter = received.headers?.['retry-after']?.toString();
    return { status, fault: { what, retry: status === 429 ? 'after_pause' : retry, retryAfter } };
  }

  #withoutSecrets(value: unknown): unknown {
    // Callers decide by the type of an error, which a password such as `exception` must not change.
    if (typeof value === 'string') return /^[a-z_]+_exception$/.test(value) ? value : this.#redact(value);
    if (Array.isArray(value)) return value.map((item) => this.#withoutSecrets(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#withoutSecrets(item)]));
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
