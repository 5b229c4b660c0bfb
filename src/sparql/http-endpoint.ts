import { setTimeout as sleep } from 'node:timers/promises';
import SimpleClient from 'sparql-http-client/SimpleClient.js';
import type { Connection } from '../config/connection.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { excerpt } from '../util/text.js';
import { type Answer, type Endpoint, type Format, N_TRIPLES, RESULTS_JSON } from './endpoint.js';
import { HttpFetch, type Reply } from './http-fetch.js';

/** Any client of the `sparql-http-client` package. */
export interface SparqlHttpClient {
  postUrlencoded(query: string, options: { headers: Record<string, string> }): Promise<Reply>;
}

const RETRY_DELAYS_MS = [100, 400, 1600];
const OVERLOADED = [429, 502, 503, 504];
const READ_TIMEOUTS = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];
const PING = 'ASK {}';
/** Virtuoso sends a valid body and status 200 with these. */
const CUT_HEADERS = ['x-sparql-maxrows', 'x-sparql-anytime', 'x-sql-state'];

export class HttpEndpoint implements Endpoint {
  readonly mayCap = true;

  constructor(
    private readonly client: SparqlHttpClient,
    readonly label: string,
    readonly close: () => Promise<void> = async () => {},
  ) {}

  static connect(connection: Connection): HttpEndpoint {
    const http = new HttpFetch(connection);
    const client = new SimpleClient({ endpointUrl: connection.url, fetch: http.fetch as unknown as typeof fetch });
    return new HttpEndpoint(client, connection.label, () => http.close());
  }

  async refresh(): Promise<void> {}

  async send(query: string, format: Format): Promise<Answer> {
    const accept = format === N_TRIPLES ? `${N_TRIPLES}, text/turtle;q=0.9` : format;
    for (let attempt = 0; ; attempt++) {
      const answer = await this.client
        .postUrlencoded(query, { headers: { accept } })
        .then(async (reply) => ({ reply, body: await reply.text() }))
        .catch((error) => this.explain(error, query));
      if (typeof answer !== 'string' && !OVERLOADED.includes(answer.reply.status)) {
        return this.accept(answer.reply, answer.body);
      }
      const delay = RETRY_DELAYS_MS[attempt];
      if (delay === undefined) {
        const cause = typeof answer === 'string' ? answer : `status ${answer.reply.status}`;
        const remedy = 'Check that the store is running and that its `url` is right.';
        throw new OrchestratorError('store_unavailable', `The store ${this.label} does not answer: ${cause}.`, remedy);
      }
      await sleep(delay);
    }
  }

  /** A store that is slow for this query alone refuses it in effect, and may still answer a smaller batch. */
  private async explain(error: NodeJS.ErrnoException, query: string): Promise<string> {
    if (query === PING || !READ_TIMEOUTS.includes(error.code ?? '')) return messageOf(error);
    await this.send(PING, RESULTS_JSON);
    const message = `The store ${this.label} did not answer a query in time.`;
    throw new OrchestratorError('store_refused', message, 'Simplify the query, or raise `read_timeout`.');
  }

  private accept({ status, headers }: Reply, body: string): Answer {
    const unusable = (what: string, remedy: string): OrchestratorError =>
      new OrchestratorError('store_unavailable', `The store ${this.label} answered ${what}.`, remedy);
    if (status === 401 || status === 403) throw unusable(`${status}`, 'Check its `user` and `password`, or `token`.');
    if (status >= 300 && status < 400) {
      throw unusable(`with a redirect to ${headers.get('location')?.split('?')[0]}`, 'Put the final address in `url`.');
    }
    const isPage = status < 300 && headers.get('content-type')?.startsWith('text/html');
    if (isPage || [404, 405, 406, 415].includes(status)) {
      throw unusable(
        isPage ? 'with a web page' : `${status}`,
        'Set `url` to its query endpoint, often ending in /sparql.',
      );
    }
    if (status >= 400) {
      const message = `The store ${this.label} refused a query with ${status}: ${excerpt(body)}`;
      throw new OrchestratorError(
        'store_refused',
        message,
        'Run the query that `preview` shows on the store to see why.',
      );
    }
    return { body, cut: status === 206 ? 'status 206' : CUT_HEADERS.find((name) => headers.get(name) !== null) };
  }
}
