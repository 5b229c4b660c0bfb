import type {
  ChangeInput,
  ChangesStatus,
  CheckOptions,
  CheckReport,
  CreateOptions,
  EntityInfo,
  Explanation,
  IndexAllOptions,
  Preview,
  RunHistory,
  SearchRequest,
  SearchResult,
  ServerOptions,
  Starter,
  VerifyOptions,
} from './api.js';
import { assemble, entityInfo, type Parts } from './assembly.js';
import { readChange } from './changes/formats/read.js';
import { readSecret } from './config/connection.js';
import type { ConfigInput } from './config/schema.js';
import { OrchestratorError } from './errors.js';
import { throwAll } from './faults.js';
import { documentSchema } from './inspect/document-schema.js';
import { explain } from './inspect/explain.js';
import { mappingOf } from './inspect/mapping.js';
import { preview } from './inspect/preview.js';
import type { Mode, Orders, Surroundings } from './modes/mode.js';
import { Solo } from './modes/solo.js';
import { findEntity, type IndexPlan } from './pipeline/index-plan.js';
import { checkIndexAllRequest, checkRequest, checkUriRequest, REQUESTS } from './requests.js';
import { RunLog } from './runs/log.js';
import type { Report } from './runs/report.js';
import { parseSearch } from './search/request.js';
import { search } from './search/search.js';
import type { Readiness, Status } from './status/api.js';
import { lagOf } from './status/entity.js';
import { Metrics } from './status/metrics.js';
import { Monitor } from './status/monitor.js';
import type { JsonObject } from './util/json.js';

export class IndexOrchestrator {
  /** The `server` section of the configuration. A function, so that no log of this object shows a token. */
  readonly serverOptions: () => ServerOptions;
  private readonly parts: Parts;
  private readonly mode: Mode;
  private readonly monitor: Monitor;
  private readonly allMetrics: Metrics;
  private closing: Promise<void> | undefined;

  private constructor(parts: Parts, { logger, resume = true }: CreateOptions, modeOf: (around: Surroundings) => Mode) {
    const { config, resources, site } = parts.loaded;
    this.parts = parts;
    this.allMetrics = new Metrics(parts.plans.flatMap(({ entities }) => entities.map(({ name }) => name)));
    this.mode = modeOf({ parts, logger, log: new RunLog(logger, (report) => this.allMetrics.count(report)) });
    const { history, changes } = this.mode;
    this.monitor = new Monitor(parts, {
      history,
      queue: changes.queue,
      changes: () => this.changes(),
      workers: async () => (await this.mode.around()).workers,
    });
    if (resume) changes.start();
    const { port, host, index_on_start, read_token, read_token_file } = config.server;
    const secret = (options: object): string | undefined => readSecret(options, 'token', resources, site.at('server'));
    this.serverOptions = () => ({
      port,
      host,
      indexesOnStart: index_on_start,
      token: secret(config.server),
      readToken: secret({ token: read_token, token_file: read_token_file }),
    });
  }

  /** Reads and compiles a configuration, given as the path of a YAML file or as an object. Throws its first fault, with the `others`. */
  static async create(config: string | ConfigInput, options: CreateOptions = {}): Promise<IndexOrchestrator> {
    const { parts, faults } = await assemble(config, options);
    try {
      throwAll(faults);
      return new IndexOrchestrator(parts as Parts, options, await modeFor(parts as Parts, options));
    } catch (error) {
      await parts?.close();
      throw error;
    }
  }

  /** Reports every problem of a configuration instead of throwing it, and changes nothing. With `live` it tries the servers. */
  static async check(config: string | ConfigInput, options: CheckOptions = {}): Promise<CheckReport> {
    const { check } = await import('./check/check.js');
    const assembly = await assemble(config, { ...options, lazy: false });
    try {
      return await check(assembly, options.live ?? false);
    } finally {
      await assembly.parts?.close();
    }
  }

  get entities(): EntityInfo[] {
    return this.parts.plans.flatMap(({ entities, index }) =>
      entities.map((entity) => entityInfo(entity, index.name, index.schema)),
    );
  }

  get runs(): RunHistory {
    return this.mode.runs;
  }

  readonly start: Starter = {
    indexAll: async (options = {}) => this.orders.indexAll(checkIndexAllRequest(options)),
    verify: async (options = {}) => this.orders.verify(checkRequest(REQUESTS.verify, options)),
    retry: async (id, options = {}) => this.orders.retry(id, checkRequest(REQUESTS.force, options)),
    promote: async (index, options = {}) => this.orders.promote(index, checkRequest(REQUESTS.force, options)),
    rollback: async (index) => this.orders.rollback(index),
    interrupted: async () => this.orders.interrupted(),
  };

  /** Makes the indices agree with the store. `true` stands for `{ reset: true }`. Throws only for a wrong request. */
  async indexAll(options: IndexAllOptions | boolean = {}): Promise<Report> {
    return (await this.start.indexAll(typeof options === 'boolean' ? { reset: options } : options)).done;
  }

  /** Writes the URI's document if it is selected and removes it if not, in the entity's index or in all. */
  async indexOne(uri: string, entity?: string): Promise<Report> {
    return (await this.orders.indexOne(checkUriRequest({ uri, entity }))).done;
  }

  /**
   * Builds again the documents that a change may touch. The change is stored first, and outlives this process.
   * The report comes once they are searchable, or has no `finishedAt`: with `wait: false`, or with an `error` that
   * holds the work up. Throws for a malformed change or a full queue.
   */
  async notify(change: ChangeInput, options: { wait?: boolean } = {}): Promise<Report> {
    const { wait = true } = checkRequest(REQUESTS.notify, options);
    return this.open(this.mode.changes).accept([readChange(change)], wait);
  }

  /** Starts the configured feeds: polls, schedules, watched files and Kafka. They run until `close`. */
  async follow(): Promise<void> {
    await this.open(this.mode).follow();
  }

  /** With a `queue`, does the batches of any process's runs until `close`. */
  async work(): Promise<void> {
    await this.open(this.mode).work();
  }

  /** How far the indices are behind the changes that were accepted. */
  async changes(): Promise<ChangesStatus> {
    const changes = this.open(this.mode.changes);
    const backlog = await changes.queue.backlog();
    const feeds = (await this.mode.around()).feeds.map(({ name, error }) => ({ name, ...(error && { error }) }));
    return { waiting: backlog.waiting, lagMs: lagOf(backlog), errors: await changes.troubles(), feeds };
  }

  /** What is indexed, whether it is fresh, and what went wrong. It answers within 3 s, also if a server does not. */
  async status(): Promise<Status> {
    return this.open(this.monitor).status();
  }

  /** Whether the stores and the target answer. Calls at about the same time share their requests. */
  async ready(): Promise<Readiness> {
    return this.open(this.monitor).ready();
  }

  /** The status, and totals of the runs that this process ended, in the text format of Prometheus. */
  async metrics(): Promise<string> {
    return this.allMetrics.text(await this.status());
  }

  /** Builds every document and compares it with the stored source. */
  async verify(options?: VerifyOptions): Promise<Report> {
    return (await this.start.verify(options)).done;
  }

  /** Continues a run that stopped, or else does its failed keys again. */
  async retry(id: string, options?: { force?: boolean }): Promise<Report> {
    return (await this.start.retry(id, options)).done;
  }

  /** Swaps in the index that a reset with `swap: false` built. */
  async promote(index: string, options?: { force?: boolean }): Promise<Report> {
    return (await this.start.promote(index, options)).done;
  }

  /** Swaps the previous index back in. */
  async rollback(index: string): Promise<Report> {
    return (await this.start.rollback(index)).done;
  }

  /** Builds the URI's document and writes nothing. */
  async preview(uri: string, entity?: string): Promise<Preview> {
    const found = findEntity(this.open(this.parts).plans, checkUriRequest({ uri, entity }).entity);
    await this.parts.stores.refresh();
    return preview(found.plans, uri, found.entity);
  }

  /** Whether a URI is selected and why not, how its live document stands, and what the shapes left out. */
  async explain(uri: string, entity?: string): Promise<Explanation> {
    const plans = this.plansOf(checkUriRequest({ uri, entity }).entity);
    await this.parts.stores.refresh();
    return explain(plans, this.mode.history, uri);
  }

  /** By index, the settings and mappings that a search server is given. */
  mappings(entity?: string): Record<string, JsonObject> {
    return Object.fromEntries(this.plansOf(entity).map((plan) => [plan.index.name, mappingOf(plan)]));
  }

  /** The JSON Schema of the documents, or of those in the index of one entity. */
  schema(entity?: string): JsonObject {
    return documentSchema(this.plansOf(entity));
  }

  async search(request: string | SearchRequest = {}): Promise<SearchResult> {
    const parsed = parseSearch(request);
    return search(
      this.plansOf(parsed.entity).map(({ index }) => index),
      parsed,
    );
  }

  /** Finishes the batches and single updates under way, keeps the progress of runs, and lets go of servers and files. */
  close(): Promise<void> {
    this.closing ??= this.mode.close();
    return this.closing;
  }

  private plansOf(entity: string | undefined): IndexPlan[] {
    return findEntity(this.open(this.parts).plans, entity).plans;
  }

  private get orders(): Orders {
    return this.open(this.mode).orders;
  }

  private open<T>(part: T): T {
    if (this.closing) throw new OrchestratorError('closed', 'The orchestrator is closed.', 'Create a new one.');
    return part;
  }
}

/** A queue's code is loaded only if there is one. */
async function modeFor({ link }: Parts, { lazy, logger }: CreateOptions): Promise<(around: Surroundings) => Mode> {
  if (!link) return (around) => new Solo(around);
  if (!lazy && !(await link.probe()).isDurable)
    logger?.warn({}, 'the queue has no appendonly, so its restart loses runs');
  const { Cluster } = await import('./queue/cluster.js');
  return (around) => new Cluster(around, link);
}
