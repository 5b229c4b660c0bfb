import { resolve } from 'node:path';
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
import { Changes } from './changes/changes.js';
import { Feeds } from './changes/feeds/feeds.js';
import { readChange } from './changes/formats/read.js';
import { readSecret } from './config/connection.js';
import type { ConfigInput } from './config/schema.js';
import { OrchestratorError } from './errors.js';
import { throwAll } from './faults.js';
import { documentSchema } from './inspect/document-schema.js';
import { explain } from './inspect/explain.js';
import { mappingOf } from './inspect/mapping.js';
import { preview } from './inspect/preview.js';
import type { IndexPlan } from './pipeline/index-plan.js';
import type { Stores } from './pipeline/stores.js';
import { checkIndexAllRequest, checkRequest, checkUriRequest, REQUESTS } from './requests.js';
import { History } from './runs/history.js';
import type { IndexJob } from './runs/job.js';
import { Lease } from './runs/lease.js';
import { RunLog } from './runs/log.js';
import { Operations } from './runs/operations.js';
import { Presence } from './runs/presence.js';
import type { Report } from './runs/report.js';
import { DRAIN_MS } from './runs/run.js';
import { Runs } from './runs/runs.js';
import { Updates } from './runs/updates.js';
import { parseSearch } from './search/request.js';
import { search } from './search/search.js';
import type { Readiness, Status } from './status/api.js';
import { lagOf } from './status/entity.js';
import { Metrics } from './status/metrics.js';
import { Monitor } from './status/monitor.js';
import type { Target } from './targets/target.js';
import { briefly } from './util/concurrency.js';
import type { JsonObject } from './util/json.js';

export class IndexOrchestrator {
  /** The `server` section of the configuration. A function, so that no log of this object shows a token. */
  readonly serverOptions: () => ServerOptions;
  private readonly stores: Stores;
  private readonly target: Target;
  private readonly jobs: IndexJob[];
  private readonly presence: Presence;
  private readonly history: History;
  private readonly runner: Runs;
  private readonly allOperations: Operations;
  private readonly allChanges: Changes;
  private readonly feeds: Feeds;
  private readonly monitor: Monitor;
  private readonly allMetrics: Metrics;
  private closing: Promise<void> | undefined;

  private constructor(parts: Parts, { logger, resume = true }: CreateOptions) {
    const { loaded, plans, stores, target, loadFeeds } = parts;
    const { config, resources, site } = loaded;
    this.stores = stores;
    this.target = target;
    const { batch_size, max_document_bytes, keep_runs, outage_timeout } = config.indexing.orchestrator;
    const stateDir = resolve(config.state_dir);
    this.presence = new Presence(stateDir);
    this.history = new History(stateDir, this.presence, keep_runs);
    this.allMetrics = new Metrics(plans.flatMap(({ entities }) => entities.map(({ name }) => name)));
    const log = new RunLog(logger, (report) => this.allMetrics.count(report));
    this.runner = new Runs({ history: this.history, patienceMs: outage_timeout, log });
    this.jobs = plans.map((plan) => ({
      plan,
      scope: plan.entities,
      lease: new Lease(plan.index, this.presence),
      updates: new Updates(),
      batchSize: batch_size,
      maxDocumentBytes: max_document_bytes,
    }));
    this.allOperations = new Operations(this.jobs, { stores, target, runs: this.runner, history: this.history });
    this.allChanges = new Changes(this.jobs, {
      history: this.history,
      mostWaiting: config.changes.max_waiting,
      logger,
      log,
      refresh: () => stores.refresh(),
      startPass: (entity) => this.operations.pass(entity),
      runs: this.runner,
    });
    this.feeds = new Feeds(loadFeeds, this.allChanges, logger);
    this.monitor = new Monitor(parts, {
      history: this.history,
      queue: this.allChanges.queue,
      changes: () => this.changes(),
    });
    if (resume) this.allChanges.start();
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
      return new IndexOrchestrator(parts as Parts, options);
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
    return this.jobs.flatMap(({ plan: { entities, index } }) =>
      entities.map((entity) => entityInfo(entity, index.name, index.schema)),
    );
  }

  get runs(): RunHistory {
    return this.runner;
  }

  readonly start: Starter = {
    indexAll: async (options = {}) => this.operations.indexAll(checkIndexAllRequest(options)),
    verify: async (options = {}) => this.operations.verify(checkRequest(REQUESTS.verify, options)),
    retry: async (id, options = {}) => {
      const run = await this.operations.retry(id, checkRequest(REQUESTS.force, options).force);
      const withDependents = async (report: Report): Promise<Report> => {
        if (report.kind === 'retry') await this.allChanges.acceptDependents(report).catch(() => {});
        return report;
      };
      return { id: run.id, done: run.done.then(withDependents) };
    },
    promote: async (index, options = {}) =>
      this.operations.swap('promote', index, checkRequest(REQUESTS.force, options).force),
    rollback: async (index) => this.operations.swap('rollback', index),
    interrupted: async () => this.operations.resumeInterrupted(),
  };

  /** Makes the indices agree with the store. `true` stands for `{ reset: true }`. Throws only for a wrong request. */
  async indexAll(options: IndexAllOptions | boolean = {}): Promise<Report> {
    return (await this.start.indexAll(typeof options === 'boolean' ? { reset: options } : options)).done;
  }

  /** Writes the URI's document if it is selected and removes it if not, in the entity's index or in all. */
  async indexOne(uri: string, entity?: string): Promise<Report> {
    return (await this.operations.indexOne(checkUriRequest({ uri, entity }))).done;
  }

  /**
   * Builds again the documents that a change may touch. The change is stored first, and outlives this process.
   * The report comes once they are searchable, or has no `finishedAt`: with `wait: false`, or with an `error` that
   * holds the work up. Throws for a malformed change or a full queue.
   */
  async notify(change: ChangeInput, options: { wait?: boolean } = {}): Promise<Report> {
    const { wait = true } = checkRequest(REQUESTS.notify, options);
    return this.open(this.allChanges).accept([readChange(change)], wait);
  }

  /** Starts the configured feeds: polls, schedules, watched files and Kafka. They run until `close`. */
  async follow(): Promise<void> {
    this.open(this.allChanges).start();
    await this.allChanges.makeUpForOthers();
    await this.feeds.start();
  }

  /** How far the indices are behind the changes that were accepted. */
  async changes(): Promise<ChangesStatus> {
    const changes = this.open(this.allChanges);
    const backlog = await changes.queue.backlog();
    const feeds = this.feeds.statuses.map(({ name, error }) => ({ name, ...(error && { error }) }));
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
    const found = this.operations.find(checkUriRequest({ uri, entity }).entity);
    await this.stores.refresh();
    return preview(
      found.jobs.map(({ plan }) => plan),
      uri,
      found.entity,
    );
  }

  /** Whether a URI is selected and why not, how its live document stands, and what the shapes left out. */
  async explain(uri: string, entity?: string): Promise<Explanation> {
    const plans = this.plansOf(checkUriRequest({ uri, entity }).entity);
    await this.stores.refresh();
    return explain(plans, this.history, uri);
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
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    const drained = Promise.all([this.feeds.stop(), this.allChanges.close(), this.runner.close()]);
    await briefly(drained, DRAIN_MS);
    this.allChanges.abandon();
    await Promise.all(this.jobs.map(({ lease }) => lease.release()));
    // This also ends whatever still waits for a stalled server.
    await Promise.all([this.stores.close(), this.target.close()]);
    await drained;
    await this.history.close();
    this.presence.close();
  }

  private plansOf(entity: string | undefined): IndexPlan[] {
    return this.operations.find(entity).jobs.map(({ plan }) => plan);
  }

  private get operations(): Operations {
    return this.open(this.allOperations);
  }

  private open<T>(part: T): T {
    if (this.closing) throw new OrchestratorError('closed', 'The orchestrator is closed.', 'Create a new one.');
    return part;
  }
}
