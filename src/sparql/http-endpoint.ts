import SimpleClient from 'sparql-http-client/SimpleClient.js';
import type { Connection } from '../config/connection.js';
import { MAX_DETAIL_LENGTH, messageOf, OrchestratorError } from '../errors.js';
import { type Attempt, type Fault, Gate, type RateLimit } from '../network/gate.js';
import { type Redact, redactor } from '../network/redact.js';
import { excerpt } from '../util/text.js';
import { type Answer, type Endpoint, type Format, N_TRIPLES, type Product, RESULTS_JSON } from './endpoint.js';
import { HttpFetch, type Reply } from './http-fetch.js';

/** Any client of the `sparql-http-client` package. */
export interface SparqlHttpClient {
  postUrlencoded(query: string, options: { headers: Record<string, string> }): Promise<Reply>;
}

/** Parsed, an answer takes several times its size in memory. */
const MAX_ANSWER_MB = 256;
const READ_TIMEOUTS = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];
const PING = 'ASK {}';
/** Stores differ in how they write the answer to an ASK. */
const PROBE = 'SELECT (1 AS ?one) {}';
/** Virtuoso sends a valid body and status 200 with these. */
const CUT_HEADERS = ['x-sparql-maxrows', 'x-sparql-anytime', 'x-sql-state'];
const PRODUCTS: Product[] = ['virtuoso', 'fuseki', 'oxigraph'];
/** QLever reports its time-out with the status that otherwise means too many requests. */
const TIMED_OUT = /\b(query|operation)\b.{0,40}\btimed out/i;
const SIMPLIFY = 'Simplify the query, or raise `read_timeout` and the time-out of the store.';
const FIND_ENDPOINT =
  'Set `url` to its query endpoint, often ending in /sparql: /DATASET/sparql in Fuseki, /sparql in Virtuoso, /repositories/NAME in GraphDB.';
const RUN_IT = 'Run the query that `preview` shows on the store to see why.';

interface Received {
  reply: Reply;
  /** Missing if it was too large to keep. */
  body: Buffer | undefined;
  tookMs: number;
}

type Exchange = Attempt & ({ fault: Fault; remedy: string; body?: Buffer } | { fault?: undefined; received: Received });

export interface HttpEndpointOptions {
  rateLimit?: RateLimit;
  redact?: Redact;
  /** Frees what the client holds. */
  release?: () => Promise<void>;
}

export class HttpEndpoint implements Endpoint {
  readonly mayCap = true;
  readonly redact: Redact;
  private readonly gate: Gate;
  /** Whether the address has proved to be that of a store. */
  private hasServed = false;

  constructor(
    private readonly client: SparqlHttpClient,
    readonly label: string,
    private readonly options: HttpEndpointOptions = {},
  ) {
    this.redact = options.redact ?? redactor();
    this.gate = new Gate({
      name: `The store ${label}`,
      code: 'store_unavailable',
      remedy: 'Check that the store is running and not overloaded, and that its `url` is right.',
      rateLimit: options.rateLimit,
    });
  }

  static connect(connection: Connection, rateLimit?: RateLimit): HttpEndpoint {
    const http = new HttpFetch(connection, () => endpoint.gate.charge());
    const client = new SimpleClient({ endpointUrl: connection.url, fetch: http.fetch as unknown as typeof fetch });
    const options = { rateLimit, redact: redactor(connection), release: () => http.close() };
    const endpoint: HttpEndpoint = new HttpEndpoint(client, connection.label, options);
    return endpoint;
  }

  async refresh(): Promise<void> {}

  async close(): Promise<void> {
    this.gate.close();
    await this.options.release?.();
  }

  async send(query: string, format: Format): Promise<Answer> {
    const post = (): Promise<Exchange> => this.post(query, format);
    let exchange = await this.gate.retrying(post);
    // The query is to blame only if it fails again between two signs of life. A smaller batch may then be answered.
    if (exchange.fault) {
      await this.requireAlive(exchange);
      exchange = await this.gate.once(post);
    }
    if (!exchange.fault) return this.accept(exchange.received);
    await this.requireAlive(exchange);
    const message = `The store ${this.label} is up, but for this query it ${exchange.fault.what}`;
    throw new OrchestratorError('store_refused', message, exchange.remedy).with(this.inFull(exchange.body));
  }

  /** Asks once, and throws unless the address is that of a query endpoint which takes our credentials. */
  async probe(): Promise<void> {
    const ping = await this.gate.outOfTurn(() => this.post(PROBE, RESULTS_JSON));
    if (ping.fault) throw this.gate.outage(ping.fault.what);
    const { reply, body } = ping.received;
    this.requireStore(reply);
    if (reply.status < 300 && /"bindings"\s*:/.test(String(body))) return;
    const message = `The store ${this.label} answered ${reply.status} without SPARQL results${this.quote(body)}`;
    const remedy =
      /\bhttps\b/i.test(String(body)) && reply.status === 400 ? 'Write https:// for http://.' : FIND_ENDPOINT;
    throw new OrchestratorError('store_unavailable', message, remedy);
  }

  /** The ping is not retried, since a store that comes and goes would pass for a healthy one. */
  private async requireAlive(failed: Exchange): Promise<void> {
    const ping = failed.status === 429 ? failed : await this.gate.once(() => this.post(PING, RESULTS_JSON));
    if (ping.fault) throw this.gate.outage(ping.fault.what);
    this.requireStore(ping.received.reply);
  }

  private async post(query: string, format: Format): Promise<Exchange> {
    const accept = format === N_TRIPLES ? `${N_TRIPLES}, text/turtle;q=0.9` : format;
    const began = performance.now();
    let status: number | undefined;
    try {
      const reply = await this.client.postUrlencoded(query, { headers: { accept } });
      status = reply.status;
      const body = await readBody(reply);
      const isFault = status >= 500 || status === 408 || (status === 429 && !TIMED_OUT.test(String(body)));
      if (!isFault) return { status, received: { reply, body, tookMs: performance.now() - began } };
      // Many stores answer 500 to a query that they cannot run, and each step of halving would sleep.
      const retry = status === 500 ? 'at_once' : 'after_pause';
      const what = `answered ${status}${this.quote(body)}`;
      return { status, fault: { what, retry, retryAfter: reply.headers.get('retry-after') }, remedy: RUN_IT, body };
    } catch (error) {
      // A query that timed out may still be running, and more of it would only add to the load.
      return READ_TIMEOUTS.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '')
        ? { status, fault: { what: 'did not answer in time', retry: 'never' }, remedy: SIMPLIFY }
        : {
            status,
            fault: { what: `did not answer${this.quote(messageOf(error))}`, retry: 'after_pause' },
            remedy: RUN_IT,
          };
    }
  }

  private accept({ reply, body, tookMs }: Received): Answer {
    this.requireStore(reply);
    const { status, headers } = reply;
    if (status >= 400) {
      const message = `The store ${this.label} refused a query with ${status}${this.quote(body)}`;
      throw new OrchestratorError('store_refused', message, status === 429 ? SIMPLIFY : RUN_IT).with(this.inFull(body));
    }
    if (body === undefined) return { body: Buffer.alloc(0), cut: `it is larger than ${MAX_ANSWER_MB} MB` };
    const server = headers.get('fuseki-request-id') === null ? headers.get('server')?.toLowerCase() : 'fuseki';
    return { body, cut: this.cutSignal(reply), tookMs, product: PRODUCTS.find((name) => server?.includes(name)) };
  }

  private cutSignal({ status, headers, trailers }: Reply): string | undefined {
    if (status === 206) return 'status 206';
    const neptune = trailers?.['x-neptune-status'];
    if (neptune && !neptune.startsWith('2')) return `x-neptune-status${this.quote(neptune)}`;
    return CUT_HEADERS.find((name) => headers.get(name) !== null);
  }

  /** Throws for a reply that no other query would have escaped. */
  private requireStore({ status, headers }: Reply): void {
    const unusable = (what: string, remedy: string): OrchestratorError =>
      new OrchestratorError('store_unavailable', `The store ${this.label} ${what}.`, remedy);
    if (status === 401 || status === 403) {
      throw unusable(`answered ${status}`, 'Check its `user` and `password`, or `token`.');
    }
    if (status >= 300 && status < 400) {
      const location = this.redact(headers.get('location') ?? '').split('?')[0];
      throw unusable(`answered with a redirect to ${location}`, 'Put the final address in `url`.');
    }
    const isPage = status < 300 && headers.get('content-type')?.startsWith('text/html');
    if (isPage || [404, 405, 406, 415].includes(status)) {
      const what = `answered ${isPage ? 'with a web page' : status}`;
      // At an address that has worked, this is a maintenance page or a dataset that is being reloaded.
      if (this.hasServed && (isPage || status === 404)) throw this.gate.outage(what);
      throw unusable(what, FIND_ENDPOINT);
    }
    if (status < 300) this.hasServed = true;
  }

  /** The secrets of a host's client are not known, so no more is told than the message does. */
  private inFull(body: Buffer | undefined): { detail?: string } {
    return { detail: body && this.options.redact?.(String(body)).slice(0, MAX_DETAIL_LENGTH + 1) };
  }

  private quote(text: string | Buffer = ''): string {
    const line = excerpt(this.redact(String(text)));
    return line && `: ${line}`;
  }
}

/** Gives nothing, and drops the connection, as soon as the body proves too large. */
async function readBody(reply: Reply): Promise<Buffer | undefined> {
  if (!reply.body?.[Symbol.asyncIterator]) return Buffer.from(await reply.text());
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of reply.body) {
    bytes += part.length;
    if (bytes > MAX_ANSWER_MB * 2 ** 20) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts, bytes);
}
