import { resolve } from 'node:path';
import type { Client } from '@elastic/elasticsearch';
import type {
  CreateOptions,
  EntityInfo,
  IndexAllOptions,
  Preview,
  RunHistory,
  SearchRequest,
  StartedRun,
} from './api.js';
import { readSecret, resolveConnection } from './config/connection.js';
import { type LoadedConfig, loadConfig } from './config/load.js';
import type { ConfigInput } from './config/schema.js';
import type { SearchServer } from './elasticsearch/client.js';
import { OrchestratorError } from './errors.js';
import { compilePlans } from './pipeline/compile.js';
import type { Entity } from './pipeline/entity.js';
import type { IndexPlan } from './pipeline/index-plan.js';
import { preview } from './pipeline/preview.js';
import { Stores } from './pipeline/stores.js';
import { checkRequest, checkUriRequest, REQUESTS } from './requests.js';
import { type IndexJob, indexAll } from './runs/index-all.js';
import { indexOne } from './runs/index-one.js';
import type { Report } from './runs/report.js';
import { Run } from './runs/run.js';
import { Runs } from './runs/runs.js';
import { Updates } from './runs/updates.js';
import type { SearchResult, Target } from './targets/target.js';
import { suggest } from './util/text.js';

const DEFAULT_HITS = 10;

export class IndexOrchestrator {
  /** The `server` section of the configuration. */
  readonly serverOptions: () => { port: number; host: string; token?: string };
  private readonly jobs: IndexJob[];
  private readonly batchSize: number;
  private closing: Promise<void> | undefined;

  private constructor(
    { config, resources, site }: LoadedConfig,
    plans: IndexPlan[],
    private readonly stores: Stores,
    private readonly target: Target,
    private readonly runner: Runs,
  ) {
    this.jobs = plans.map((plan) => ({ plan, scope: plan.entities, updates: new Updates() }));
    this.batchSize = config.indexing.orchestrator.batch_size;
    const { port, host } = config.server;
    this.serverOptions = () => ({
      port,
      host,
      token: readSecret(config.server, 'token', resources, site.at('server')),
    });
  }

  /** Reads and compiles a configuration, given as the path of a YAML file or as an object. Throws its first fault. */
  static async create(config: string | ConfigInput, options: CreateOptions = {}): Promise<IndexOrchestrator> {
    const loaded = loadConfig(config);
    const stores = new Stores(loaded, options.store);
    const { target, server } = await openTarget(loaded, options.elasticsearch as Client | undefined);
    try {
      const plans = await compilePlans(target, {
        loaded,
        store: (name, site, graphs) => stores.get(name, site, graphs),
        search: server && { server, pathPrefix: loaded.config.elasticsearch?.proxy_path ?? '' },
        functions: options.facets ?? {},
      });
      if (!options.lazy) await stores.refresh();
      return new IndexOrchestrator(loaded, plans, stores, target, new Runs(options.logger));
    } catch (error) {
      await Promise.all([stores.close(), target.close()]);
      throw error;
    }
  }

  get entities(): EntityInfo[] {
    return this.jobs.flatMap(({ plan }) =>
      plan.entities.map(({ name, batching }) => ({ name, index: plan.index.name, queries: batching })),
    );
  }

  get runs(): RunHistory {
    return this.runner;
  }

  /** Makes the indices agree with the store. `true` stands for `{ reset: true }`. Throws only for a wrong request. */
  async indexAll(options: IndexAllOptions | boolean = {}): Promise<Report> {
    return this.startIndexAll(typeof options === 'boolean' ? { reset: options } : options).done;
  }

  /** Like `indexAll`, for a caller that follows the run through `runs`. */
  startIndexAll(request: IndexAllOptions = {}): StartedRun {
    const options = checkRequest(REQUESTS.indexAll, request);
    const { jobs: found, entity } = this.find(options.entity);
    const jobs = found.map((job) => (entity && !options.reset ? { ...job, scope: [entity] } : job));
    const run = new Run(
      'index-all',
      options,
      jobs.map(({ plan }) => plan),
    );
    const done = this.runner.start(run, async () => {
      await this.stores.refresh({ forgetCaps: true });
      await indexAll(run, jobs, options, this.batchSize);
    });
    return { id: run.id, done };
  }

  /** Writes the URI's document if it is selected and removes it if not, in the entity's index or in all. */
  async indexOne(uri: string, entity?: string): Promise<Report> {
    const request = checkUriRequest({ uri, entity });
    const { jobs } = this.find(request.entity);
    const run = new Run(
      'index-one',
      request,
      jobs.map(({ plan }) => plan),
    );
    return this.runner.start(run, async () => {
      await this.stores.refresh();
      await Promise.all(jobs.map(({ plan, updates }) => run.isolate(plan, () => indexOne(run, plan, updates, uri))));
    });
  }

  /** Builds the URI's document and writes nothing. */
  async preview(uri: string, entity?: string): Promise<Preview> {
    const found = this.find(checkUriRequest({ uri, entity }).entity);
    await this.stores.refresh();
    return preview(
      found.jobs.map(({ plan }) => plan),
      uri,
      found.entity,
    );
  }

  async search(request: string | SearchRequest = {}): Promise<SearchResult> {
    const { q, entity, limit } = checkRequest(REQUESTS.search, typeof request === 'string' ? { q: request } : request);
    const indices = this.find(entity).jobs.map(({ plan }) => plan.index.name);
    return this.target.search({ indices, entity, text: q, limit: limit ?? DEFAULT_HITS });
  }

  /** Cancels a running `indexAll`, finishes the single updates, and lets go of servers and files. */
  close(): Promise<void> {
    this.closing ??= this.runner.close().then(async () => {
      await Promise.all([this.stores.close(), this.target.close()]);
    });
    return this.closing;
  }

  /** The index of an entity, or every index. */
  private find(name: string | undefined): { jobs: IndexJob[]; entity?: Entity } {
    if (this.closing) throw new OrchestratorError('closed', 'The orchestrator is closed.', 'Create a new one.');
    if (name === undefined) return { jobs: this.jobs };
    for (const job of this.jobs) {
      const entity = job.plan.entities.find((one) => one.name === name);
      if (entity) return { jobs: [job], entity };
    }
    const remedy = suggest(
      name,
      this.entities.map((one) => one.name),
      'entities',
    );
    throw new OrchestratorError('entity_unknown', `There is no entity ${JSON.stringify(name.slice(0, 100))}.`, remedy);
  }
}

/** Loads only the client that the configuration needs. */
async function openTarget(
  { config, resources, site }: LoadedConfig,
  own?: Client,
): Promise<{ target: Target; server?: SearchServer }> {
  const connection =
    !own && config.elasticsearch && resolveConnection(config.elasticsearch, resources, site.at('elasticsearch'));
  if (!own && !connection) {
    const { EmbeddedTarget } = await import('./targets/embedded/target.js');
    return { target: new EmbeddedTarget(resolve(config.state_dir)) };
  }
  const { createClient, SearchServer } = await import('./elasticsearch/client.js');
  const { ElasticsearchTarget } = await import('./targets/elasticsearch/target.js');
  const server = connection
    ? new SearchServer(createClient(connection), { label: connection.label, owned: true })
    : new SearchServer(own as Client, { label: 'of the host', owned: false });
  return { target: new ElasticsearchTarget(server), server };
}
