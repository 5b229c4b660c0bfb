import { resolveConnection } from '../config/connection.js';
import type { LoadedConfig } from '../config/load.js';
import { DEFAULT_STORE, type StoreConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import type { OrchestratorError } from '../errors.js';
import { attempt, throwAll } from '../faults.js';
import type { RateLimit, SharedPace } from '../network/gate.js';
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
    private readonly pace?: SharedPace,
  ) {}

  /** `user` is the entity or facet that asks, and `graphs` are all that it may see. */
  get(name: string | undefined, user: Site, graphs?: string[]): { store: EndpointStore; pageSize: number } {
    const { config } = this.loaded;
    const client = name === undefined ? this.client : undefined;
    const here = this.siteOf(name);
    const fault = client ? undefined : here.fault;
    if (name !== undefined && !fault && !Object.hasOwn(config.stores, name)) {
      throw user.error(
        `there is no store "${name}".`,
        suggest(name, Object.keys(config.stores), 'names under `stores`'),
      );
    }
    const options = this.optionsOf(name);
    if (graphs && /[?&](default|named)-graph-uri=/.test(options.url ?? '')) {
      throw user.error("the store's URL names graphs, which would override `graphs`.", 'Remove them from the URL.');
    }
    const store = getOrAdd(this.opened, name, () => {
      if (fault) return new EndpointStore(unusable(fault), 1);
      return new EndpointStore(
        client
          ? new HttpEndpoint(client, 'of the host', { rateLimit: this.limitOf(options) })
          : this.connect(options, here),
        options.concurrency,
      );
    });
    return { store, pageSize: options.page_size ?? Number.POSITIVE_INFINITY };
  }

  /** Makes the stores ready for an operation. Before a long one, their caps are measured anew. */
  async refresh({ forgetCaps = false } = {}): Promise<void> {
    for (const store of forgetCaps ? this.opened.values() : []) store.forgetCaps();
    const faults: OrchestratorError[] = [];
    await Promise.all([...this.opened.values()].map(({ endpoint }) => attempt(() => endpoint.refresh(), faults)));
    throwAll(faults);
  }

  /** The stores that an entity, a facet or a poll has named. */
  inUse(): { name: string; store: EndpointStore; site: Site; options: StoreConfig }[] {
    return [...this.opened].map(([name, store]) => ({
      name: name ?? 'sparql',
      store,
      site: this.siteOf(name),
      options: this.optionsOf(name),
    }));
  }

  /** The embedded stores whose files are to be followed. */
  watched(): { name: string; store: EndpointStore; endpoint: EmbeddedEndpoint }[] {
    return this.inUse().flatMap(({ name, store, options }) => {
      const { endpoint } = store;
      return endpoint instanceof EmbeddedEndpoint && options.watch ? { name, store, endpoint } : [];
    });
  }

  /** Differs if the stores are others, or are known to hold other data. */
  signature(): string {
    return JSON.stringify([...this.opened.values()].map(({ endpoint }) => [endpoint.label, endpoint.version]));
  }

  /** Differs if the embedded stores have loaded other data, on whichever machine. */
  async contents(): Promise<string> {
    const endpoints = [...this.opened].sort().map(([, { endpoint }]) => endpoint);
    return (await Promise.all(endpoints.map((one) => (one instanceof EmbeddedEndpoint ? one.contents() : '')))).join();
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened.values()].map(({ endpoint }) => endpoint.close()));
  }

  private limitOf({ rate_limit: perSecond }: StoreConfig): RateLimit | undefined {
    return perSecond ? { perSecond, shared: this.pace } : undefined;
  }

  private siteOf(name: string | undefined): Site {
    return name === undefined ? this.loaded.site.at('sparql') : this.loaded.site.at('stores', name);
  }

  private optionsOf(name: string | undefined): StoreConfig {
    const { sparql, stores } = this.loaded.config;
    return (name === undefined ? sparql : stores[name]) ?? DEFAULT_STORE;
  }

  private connect(options: StoreConfig, site: Site): Endpoint {
    const { resources } = this.loaded;
    const { url, files } = options;
    if (url && !files) {
      return HttpEndpoint.connect(resolveConnection({ ...options, url }, resources, site), this.limitOf(options));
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

/** Stands for a store with a faulty option, so that the queries for it can still be read. */
function unusable(fault: OrchestratorError): Endpoint {
  const fail = (): Promise<never> => Promise.reject(fault);
  return { label: '(not configured)', mayCap: false, send: fail, refresh: fail, close: async () => {} };
}
