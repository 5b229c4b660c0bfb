import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { reasonOf, type SearchServer, type ServerAnswer } from '../../src/elasticsearch/client.js';
import { ElasticsearchTarget } from '../../src/targets/elasticsearch/target.js';
import type { Index } from '../../src/targets/target.js';
import type { JsonObject } from '../../src/util/json.js';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { connect, listen, type Reply, type Seen } from './http.js';
import { NAME_PREFIX } from './support.js';

/** A real search server, reached through the target and directly. */
export class Live {
  readonly target: ElasticsearchTarget;
  hasAnalyzers = true;
  readonly #server: SearchServer;

  constructor(url: string) {
    this.#server = connect(url);
    this.target = new ElasticsearchTarget(this.#server);
  }

  async call<Body = JsonObject>(method: string, path: string, body?: object): Promise<Body> {
    const answer = await this.#server.request({ method, path, body });
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${reasonOf(answer.body)}`);
    return answer.body as Body;
  }

  async ids({ name }: Index, body: object): Promise<string[]> {
    const path = `/${name}/_search?size=100`;
    const { hits } = await this.call<{ hits: { hits: { _id: string }[] } }>('POST', path, body);
    return hits.hits.map(({ _id }) => _id);
  }

  async source({ name }: Index, id: string): Promise<JsonObject> {
    return this.call('GET', `/${name}/_source/${id}`);
  }

  /** The physical indices whose names start like this. */
  async indices(prefix: string): Promise<string[]> {
    return Object.keys(await this.call('GET', `/${prefix}*/_alias`)).sort();
  }

  async settings(name: string): Promise<JsonObject> {
    const path = `/${name}/_settings?flat_settings=true`;
    return Object.values(await this.call<Record<string, { settings: JsonObject }>>('GET', path))[0]?.settings ?? {};
  }

  /** A target whose requests pass `intercept`, which may answer in the server's place. */
  async proxied(
    intercept: (request: Seen, forward: () => Promise<ServerAnswer>) => Reply | Promise<Reply>,
  ): Promise<{ target: ElasticsearchTarget; seen: Seen[] }> {
    const { url, seen } = await listen((request) => {
      const { method, path, body, headers } = request;
      const content = headers['content-type']?.includes('ndjson') ? { ndjson: body } : { body: body || undefined };
      return intercept(request, () => this.#server.request({ method, path, ...content }));
    });
    const target = new ElasticsearchTarget(connect(url));
    onTestFinished(() => target.close());
    return { target, seen };
  }

  async prepare(): Promise<void> {
    const body = { analyzer: 'english', text: 'a' };
    this.hasAnalyzers = (await this.#server.request({ method: 'POST', path: '/_analyze', body })).status === 200;
  }

  async cleanUp(): Promise<void> {
    for (const name of await this.indices(NAME_PREFIX)) await this.call('DELETE', `/${name}`);
    await this.target.close();
  }
}

export function describeOnEachServer(title: string, suite: (live: Live) => void): void {
  for (const name of searchServers) {
    describeWith([name], `${title} on ${name}`, (urls) => {
      const live = new Live(urls[name]);
      beforeAll(() => live.prepare());
      afterAll(() => live.cleanUp());
      suite(live);
    });
  }
}
