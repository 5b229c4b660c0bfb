import { resolveConnection } from '../config/connection.js';
import type { LoadedConfig, Site } from '../config/load.js';
import { DEFAULT_STORE, type StoreConfig } from '../config/schema.js';
import { EmbeddedEndpoint } from '../sparql/embedded-endpoint.js';
import type { Endpoint } from '../sparql/endpoint.js';
import { HttpEndpoint, type SparqlHttpClient } from '../sparql/http-endpoint.js';
import { EndpointStore } from '../sparql/store.js';
import { getOrAdd } from '../util/collections.js';
import { suggest } from '../util/text.js';

/** The configured stores, each connected when an entity or facet first names it. */
export class Stores {
  private readonly opened = new Map<string | undefined, EndpointStore>();

  /** `client` takes the place of the default store. */
  constructor(
    private readonly loaded: LoadedConfig,
    private readonly client?: SparqlHttpClient,
  ) {}

  /** `user` is the entity or facet that asks, and `graphs` are all that it may see. */
  get(name: string | undefined, user: Site, graphs?: string[]): { store: EndpointStore; pageSize: number } {
    const { config, site } = this.loaded;
    const client = name === undefined ? this.client : undefined;
    if (name !== undefined && !Object.hasOwn(config.stores, name)) {
      throw user.error(
        `there is no store "${name}".`,
        suggest(name, Object.keys(config.stores), 'names under `stores`'),
      );
    }
    const options = (name === undefined ? config.sparql : config.stores[name]) ?? DEFAULT_STORE;
    if (graphs && /[?&](default|named)-graph-uri=/.test(options.url ?? '')) {
      throw user.error("the store's URL names graphs, which would override `graphs`.", 'Remove them from the URL.');
    }
    const store = getOrAdd(this.opened, name, () => {
      const here = name === undefined ? site.at('sparql') : site.at('stores', name);
      return new EndpointStore(
        client
          ? new HttpEndpoint(client, 'of the host', { rateLimit: options.rate_limit })
          : this.connect(options, here),
        options.concurrency,
      );
    });
    return { store, pageSize: options.page_size ?? Number.POSITIVE_INFINITY };
  }

  /** Makes the stores ready for an operation. Before a long one, their caps are measured anew. */
  async refresh({ forgetCaps = false } = {}): Promise<void> {
    for (const store of forgetCaps ? this.opened.values() : []) store.forgetCaps();
    await Promise.all([...this.opened.values()].map(({ endpoint }) => endpoint.refresh()));
  }

  /** The embedded stores whose files are to be followed. */
  watched(): { name: string; store: EndpointStore; versionOfFiles(): string }[] {
    const { config } = this.loaded;
    return [...this.opened].flatMap(([name, store]) => {
      const { endpoint } = store;
      const isWatched =
        endpoint instanceof EmbeddedEndpoint && (name === undefined ? config.sparql : config.stores[name])?.watch;
      return isWatched ? { name: name ?? 'sparql', store, versionOfFiles: () => endpoint.versionOfFiles() } : [];
    });
  }

  /** Differs if the stores are others, or are known to hold other data. */
  signature(): string {
    return JSON.stringify([...this.opened.values()].map(({ endpoint }) => [endpoint.label, endpoint.version]));
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened.values()].map(({ endpoint }) => endpoint.close()));
  }

  private connect(options: StoreConfig, site: Site): Endpoint {
    const { resources } = this.loaded;
    const { url, files } = options;
    if (url && !files) {
      return HttpEndpoint.connect(resolveConnection({ ...options, url }, resources, site), options.rate_limit);
    }
    if (url || !files) {
      throw site.error(
        'a store needs either `url` or `files`.',
        'Give the URL of a SPARQL endpoint, or a list of RDF files.',
      );
    }
    const contexts = Object.entries(options.contexts).map(([remote, source]) => [
      remote,
      /^https?:/.test(source) ? source : resources.locate(source, site.at('contexts', remote).place),
    ]);
    const places = files.map((_, i) => site.at('files', i).place);
    const list = (): string[] => [...new Set(files.flatMap((file, i) => resources.match(file, places[i] ?? {})))];
    return new EmbeddedEndpoint(list, Object.fromEntries(contexts), options.read_timeout);
  }
}
