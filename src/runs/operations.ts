import pLimit from 'p-limit';
import type { IndexAllOptions, StartedRun, VerifyOptions } from '../api.js';
import { hasCode, OrchestratorError } from '../errors.js';
import type { Entity } from '../pipeline/entity.js';
import { findEntity } from '../pipeline/index-plan.js';
import type { Stores } from '../pipeline/stores.js';
import { digest } from '../targets/seal.js';
import type { Target } from '../targets/target.js';
import { suggest } from '../util/text.js';
import type { History, IndexProgress, SavedRun } from './history.js';
import { indexAll } from './index-all.js';
import type { IndexAllTask } from './index-pass.js';
import type { IndexJob } from './job.js';
import { canRetry, isHandedOn, isTrial, type Report, type RunKind } from './report.js';
import type { Run } from './run.js';
import type { Runs } from './runs.js';
import { promote, rollback } from './swap.js';
import { indexOne, retryFailures } from './sync-keys.js';
import { verify } from './verify.js';

/** Older progress is built again, unless `retry` asks for it: tonight's run must not reuse last night's documents. */
const PROGRESS_LIFE_MS = 3_600_000;
/** After any other ending, someone has had to mend something, and expects the next run to see it everywhere. */
const RESUMED_UNASKED = ['interrupted', 'store_unavailable', 'target_unavailable'];

/** Turns each checked request into a run. */
export class Operations {
  /** Of two that continue the same run at once, the second would start it afresh. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly jobs: IndexJob[],
    private readonly parts: { stores: Stores; target: Target; runs: Runs; history: History },
  ) {}

  private find(name: string | undefined): { jobs: IndexJob[]; entity?: Entity } {
    const { plans, entity } = findEntity(
      this.jobs.map(({ plan }) => plan),
      name,
    );
    return { jobs: this.jobs.filter(({ plan }) => plans.includes(plan)), entity };
  }

  /** Continues an interrupted run that was asked to do the same. */
  async indexAll(options: IndexAllOptions): Promise<StartedRun> {
    const task = ({ reset = false, entity, swap = true }: IndexAllOptions): string =>
      JSON.stringify([reset, entity, swap]);
    const candidates = isTrial(options) || options.resume === false ? [] : await this.parts.history.resumable();
    const earlier = candidates.find(
      ({ report }) => task(report.options) === task(options) && RESUMED_UNASKED.includes(report.error?.code ?? ''),
    );
    return this.startIndexAll(options, earlier);
  }

  /** An index-all on behalf of changes. They stay waiting until it has ended, so it keeps no progress. */
  pass(entity: string): Promise<StartedRun> {
    return this.startIndexAll({ entity, isPass: true }, undefined);
  }

  /** Continues the runs that the end of a process cut short, the oldest first. */
  resumeInterrupted(): Promise<StartedRun[]> {
    return this.inTurn(() => this.resumeEach());
  }

  private async resumeEach(): Promise<StartedRun[]> {
    const started: StartedRun[] = [];
    for (const earlier of (await this.parts.history.resumable()).reverse()) {
      const { options } = earlier.report;
      const isKnown =
        !options.entity || this.jobs.some(({ plan }) => plan.entities.some(({ name }) => name === options.entity));
      if (!isHandedOn(earlier.report) || !isKnown) continue;
      try {
        // Force was given for the store as it was then.
        started.push(await this.startIndexAll({ ...options, force: undefined }, earlier, { onlyContinues: true }));
      } catch (error) {
        if (!hasCode(error, 'nothing_to_do')) throw error;
      }
    }
    return started;
  }

  indexOne(request: { uri: string; entity?: string }, retried?: Report): Promise<StartedRun> {
    const { jobs } = this.find(request.entity);
    return this.start('index-one', request, jobs, (run, job) => indexOne(run, job, request.uri), retried);
  }

  async retry(id: string, force = false): Promise<StartedRun> {
    const report = await this.parts.runs.require(id);
    const { kind, options, error } = report;
    if (!canRetry(report)) {
      const why = report.finishedAt ? 'has no failed writes and cannot be resumed' : 'has not finished';
      throw new OrchestratorError(
        'nothing_to_do',
        `This run ${why}.`,
        'Start a new run instead, or wait for this one.',
      );
    }
    if (report.resumable)
      return this.startIndexAll({ ...options, force }, await this.parts.history.get(id), { isAskedToResume: true });
    if (kind === 'index-one' && error) return this.indexOne(options as { uri: string }, report);
    const jobs = this.jobs.filter(({ plan }) => plan.entities.some(({ name }) => report.entities[name]?.counts.failed));
    const work = (run: Run, job: IndexJob): Promise<void> => retryFailures(run, job, report, force);
    return this.start('retry', { run: id, swap: options.swap }, jobs, work, report);
  }

  async verify(options: VerifyOptions): Promise<StartedRun> {
    const { jobs } = this.find(options.entity);
    const { against, repair } = options;
    const wrong = (message: string, remedy: string): OrchestratorError =>
      new OrchestratorError('request_invalid', message, remedy);
    if (against && repair) throw wrong('Another index is only read, never repaired.', 'Leave out `repair`.');
    if (against && jobs.length > 1) throw wrong('There are several indices to compare it with.', 'Name an entity.');
    const other = against === undefined ? undefined : await this.parts.target.reader(against);
    if (against && !other)
      throw new OrchestratorError('not_found', `There is no index ${against}.`, 'Give an index on the same server.');
    return this.start('verify', { ...options }, jobs, (run, job) => verify(run, job, options, other));
  }

  swap(kind: 'promote' | 'rollback', index: string, force = false): Promise<StartedRun> {
    const jobs = this.jobs.filter(({ plan }) => plan.index.name === index);
    if (jobs.length === 0) {
      const remedy = suggest(
        index,
        this.jobs.map(({ plan }) => plan.index.name),
        'indices',
      );
      throw new OrchestratorError('not_found', `There is no index ${JSON.stringify(index.slice(0, 100))}.`, remedy);
    }
    return this.start(kind, { index }, jobs, (run, job) =>
      kind === 'promote' ? promote(run, job, force) : rollback(run, job),
    );
  }

  private start(
    kind: RunKind,
    options: object,
    jobs: IndexJob[],
    work: (run: Run, job: IndexJob) => Promise<void>,
    retried?: Report,
  ): Promise<StartedRun> {
    return this.parts.runs.start({
      kind,
      options: { ...options },
      plans: jobs.map(({ plan }) => plan),
      work: async (run) => {
        if (kind === 'retry') run.expected = retried?.counts.failed;
        // A rollback is the way out when the store is the trouble.
        if (kind !== 'rollback') await this.parts.stores.refresh({ forgetCaps: kind !== 'index-one' });
        for (const job of jobs)
          await run.isolate(job.plan, () => work(run, job).then(() => run.tally.complete(job.scope)));
        if (retried && !run.report().error) await this.parts.history.noteRetry(retried.id, run.id);
      },
    });
  }

  private startIndexAll(
    options: IndexAllTask,
    earlier: SavedRun | undefined,
    { isAskedToResume = false, onlyContinues = false } = {},
  ): Promise<StartedRun> {
    const { stores, runs } = this.parts;
    const { jobs: found, entity } = this.find(options.entity);
    const jobs = found.map((job) => (entity && !options.reset ? { ...job, scope: [entity] } : job));
    return runs.start({
      kind: 'index-all',
      options: { ...options },
      plans: jobs.map(({ plan }) => plan),
      checkpoint: isTrial(options) || options.isPass ? undefined : { signature: '', indices: {} },
      earlier,
      onlyContinues,
      work: async (run) => {
        // Or it would supersede the runs that waited behind it, before they are continued too.
        await this.inTurn(() => {});
        await stores.refresh({ forgetCaps: true });
        const signature = digest(JSON.stringify([jobs.map(({ plan }) => plan.index.fingerprint), stores.signature()]));
        if (run.checkpoint) {
          const earlierReport = run.earlier?.report;
          // While one index fails run after run, those that were finished must not be passed over each time.
          const isFresh = ({ at, isFinished }: IndexProgress): boolean =>
            Date.now() - at < PROGRESS_LIFE_MS && !(isFinished && earlierReport?.error?.code !== 'interrupted');
          const usable = Object.entries(run.checkpoint.signature === signature ? run.checkpoint.indices : {});
          const indices = Object.fromEntries(usable.filter(([, progress]) => isAskedToResume || isFresh(progress)));
          run.checkpoint = { signature, indices };
          if (earlierReport) run.tally.restore(earlierReport, Object.keys(indices));
        }
        await indexAll(run, jobs, options);
      },
    });
  }
}
