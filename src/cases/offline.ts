import type { Client } from '@elastic/elasticsearch';
import type { Preview } from '../api.js';
import type { LoadedConfig } from '../config/load.js';
import { DEFAULT_STORE } from '../config/schema.js';
import type { Site } from '../config/site.js';
import { SearchServer } from '../elasticsearch/client.js';
import { hasCode, OrchestratorError } from '../errors.js';
import type { FacetFunction } from '../facets/signature.js';
import { throwAll } from '../faults.js';
import { preview } from '../inspect/preview.js';
import { compilePlans } from '../pipeline/compile.js';
import type { Entity } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { EndpointStore } from '../sparql/store.js';
import { ElasticsearchTarget } from '../targets/elasticsearch/target.js';
import { EmbeddedTarget } from '../targets/embedded/target.js';
import { unseal } from '../targets/seal.js';
import { getOrAdd } from '../util/collections.js';
import type { JsonObject } from '../util/json.js';
import { suggest } from '../util/text.js';
import { comparable } from './expected-documents.js';
import { GivenFacets } from './given-facets.js';
import type { Layout } from './possible-paths.js';
import type { Case } from './read.js';
import { SampleStore } from './sample-store.js';

/** A search server that holds nothing, and has no socket. */
const EMPTY_SERVER = { transport: { request: async () => ({ statusCode: 404, body: {} }) } } as unknown as Client;

/** What the pipeline makes of a case. */
export interface Build extends Pick<Preview, 'entity' | 'warnings' | 'queries' | 'error'> {
  /** Missing if the select could not be asked. */
  selected?: boolean;
  /** Without `@context` and `_orchestrator`. */
  document?: JsonObject;
  layout?: Layout;
  /** The entities that could have selected the URI. */
  candidates: Entity[];
  /** These hold the case's data until the next build. */
  stores: ReadonlyMap<string | undefined, SampleStore>;
  facetsLeftOut: string[];
}

/** The pipeline of a configuration, compiled once, with the data of a case in the place of every server. */
export class OfflinePipeline {
  private readonly stores = new Map<string | undefined, SampleStore>();
  private readonly clients = new Map<SampleStore, EndpointStore>();
  private readonly facets: GivenFacets;
  private plans: IndexPlan[] = [];

  constructor(
    private readonly loaded: LoadedConfig,
    functions: Record<string, FacetFunction>,
  ) {
    const { config, resources } = loaded;
    this.facets = new GivenFacets(config, functions);
    for (const [name, { contexts }] of [
      [undefined, config.sparql ?? DEFAULT_STORE] as const,
      ...Object.entries(config.stores),
    ]) {
      // Only local copies: a URL is no file, and is not fetched.
      const local = Object.entries(contexts).map(([url, source]) => [url, resources.find(source)]);
      this.stores.set(name, new SampleStore(Object.fromEntries(local)));
    }
  }

  async compile(): Promise<void> {
    const { config, functions } = this.facets;
    const server = new SearchServer(EMPTY_SERVER, { label: '(none)', owned: false });
    // A target only fits documents to its mapping here, for which it opens nothing.
    const target = config.elasticsearch ? new ElasticsearchTarget(server) : new EmbeddedTarget(config.state_dir);
    this.plans = await compilePlans(target, {
      loaded: { ...this.loaded, config },
      store: (name, site) => ({ store: this.client(name, site), pageSize: Number.POSITIVE_INFINITY }),
      search: { server, pathPrefix: '' },
      functions,
    }).catch((error: unknown) => {
      // The compiler asks a store only to try a query that is not SPARQL 1.1.
      const hasTried = [...this.stores.values()].some(({ wasAsked }) => wasAsked);
      if (hasTried && error instanceof OrchestratorError) throwAll([error, dialectFault()]);
      throw error;
    });
  }

  /** One case at a time. Throws for a fault in its data. */
  async build({ uri, entity, samples, facets }: Case): Promise<Build> {
    for (const [name, store] of this.stores) await store.use(samples.get(name));
    this.facets.use(facets);
    const planOf = (name?: string): IndexPlan | undefined =>
      this.plans.find(({ entities }) => entities.some((one) => one.name === name));
    const all = this.plans.flatMap(({ entities }) => entities);
    const named = all.find(({ name }) => name === entity);
    const common = { candidates: named ? [named] : all, stores: this.stores };
    try {
      const plan = planOf(entity);
      const { document, ...result } = await preview(plan ? [plan] : this.plans, uri, named);
      const owner = planOf(result.entity);
      return {
        ...common,
        ...result,
        document: document ? comparable(unseal(uri, document).body) : undefined,
        layout: owner && { schema: owner.index.schema, root: owner.model.root },
        facetsLeftOut: [...this.facets.leftOut],
      };
    } catch (error) {
      if (!hasCode(error, 'store_refused')) throw error;
      return { ...common, warnings: [], queries: [], facetsLeftOut: [], error: (error as OrchestratorError).toJSON() };
    }
  }

  async close(): Promise<void> {
    for (const store of this.stores.values()) await store.close();
  }

  private client(name: string | undefined, user: Site): EndpointStore {
    const store = this.stores.get(name);
    if (store) return getOrAdd(this.clients, store, () => new EndpointStore(store, 1));
    const known = Object.keys(this.loaded.config.stores);
    throw user.error(`there is no store "${name}".`, suggest(String(name), known, 'names under `stores`'));
  }
}

function dialectFault(): OrchestratorError {
  return new OrchestratorError(
    'query_invalid',
    "Cases run on the embedded store, where a query in a vendor's dialect cannot run.",
    'If yours is one, write it in standard SPARQL 1.1, or try it on your own store with `preview`.',
  );
}
