import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { FailuresRequest, PageRequest, RunHistory, RunsRequest, StartedRun } from '../api.js';
import { OrchestratorError } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { checkRequest, REQUESTS } from '../requests.js';
import type { Checkpoint, Findings, SavedRun } from './history.js';
import type { Difference, Failure, FailureRecord, Report, RunKind } from './report.js';
import { Run, type RunSetting } from './run.js';

const MAX_WAITING = { long: 20, short: 1000 };
const SHORT_RUNS_AT_ONCE = 16;
const SAVE_EVERY_MS = 500;
const WATCH_EVERY_MS = 200;

export interface RunRequest {
  kind: RunKind;
  options: Record<string, unknown>;
  plans: IndexPlan[];
  /** Makes the run resumable. */
  checkpoint?: Checkpoint;
  /** An interrupted attempt to continue, unless another process does. */
  earlier?: SavedRun;
  /** Without that attempt, which may also have been cancelled meanwhile, there is `nothing_to_do`. */
  onlyContinues?: boolean;
  work(run: Run): Promise<void>;
}

/** Starts runs and answers for them. Long runs take turns; single updates go on beside them. */
export class Runs implements RunHistory {
  private readonly unfinished = new Map<string, { run: Run; done: Promise<Report> }>();
  private readonly lanes = { long: pLimit(1), short: pLimit(SHORT_RUNS_AT_ONCE) };
  private readonly waiting = { long: 0, short: 0 };
  private isClosed = false;

  constructor(private readonly setting: RunSetting) {}

  get hasLongRun(): boolean {
    return this.waiting.long > 0;
  }

  /** A long run is saved before this returns. */
  async start({ kind, options, plans, checkpoint, earlier, onlyContinues, work }: RunRequest): Promise<StartedRun> {
    const lane = kind === 'index-one' ? 'short' : 'long';
    const { history, log } = this.setting;
    if (this.waiting[lane] >= MAX_WAITING[lane]) {
      throw new OrchestratorError(
        'busy',
        `${MAX_WAITING[lane]} runs are already waiting.`,
        'Try again when some have finished.',
      );
    }
    this.waiting[lane]++;
    let run: Run;
    try {
      const claimed = earlier && (await history.claim(earlier.report.id)) ? earlier : undefined;
      if (onlyContinues && !claimed)
        throw new OrchestratorError('nothing_to_do', 'This run is no longer to be continued.', 'Start a new run.');
      // Somebody waits for a single update, and is better told at once.
      run = new Run(kind, options, plans, lane === 'long' ? this.setting : { ...this.setting, patienceMs: 0 }, claimed);
      run.checkpoint = claimed?.checkpoint ?? checkpoint;
      if (lane === 'long') await run.save();
    } catch (error) {
      this.waiting[lane]--;
      throw error;
    }
    if (this.isClosed) run.drain();
    // Other processes read the progress there, and leave their wish to cancel.
    const saving = lane === 'long' ? setInterval(() => run.save().catch(() => {}), SAVE_EVERY_MS) : undefined;
    const done = this.inLane(lane, run, work).then((report) => {
      clearInterval(saving);
      this.waiting[lane]--;
      this.unfinished.delete(run.id);
      log.ended(report);
      return report;
    });
    this.unfinished.set(run.id, { run, done });
    return { id: run.id, done };
  }

  async list(request: RunsRequest = {}): Promise<Report[]> {
    const { kind = [], status = [], offset = 0, limit } = checkRequest(REQUESTS.runs, request);
    return (await this.setting.history.page(kind, status, offset, limit)).map(
      ({ report }) => this.unfinished.get(report.id)?.run.report() ?? report,
    );
  }

  async get(id: string): Promise<Report | undefined> {
    return this.unfinished.get(id)?.run.report() ?? (await this.setting.history.get(id))?.report;
  }

  async failures(id: string, request: FailuresRequest = {}): Promise<Failure[]> {
    return this.findings(id, 'failure', checkRequest(REQUESTS.failures, request));
  }

  failure(id: string): Promise<FailureRecord | undefined> {
    return this.setting.history.failure(id);
  }

  async differences(id: string, page: PageRequest = {}): Promise<Difference[]> {
    return this.findings(id, 'difference', checkRequest(REQUESTS.page, page));
  }

  async *watch(id: string, signal?: AbortSignal): AsyncIterable<Report> {
    for (let last = ''; !signal?.aborted; ) {
      const own = this.unfinished.get(id);
      const report = await this.require(id);
      const text = JSON.stringify(report);
      if (text !== last) yield report;
      if (report.finishedAt) return;
      last = text;
      // The history may be closed by the time that a run of this process has ended.
      const ended = await Promise.race([sleep(WATCH_EVERY_MS), ...(own ? [own.done] : [])]);
      if (ended) yield ended;
      if (ended || (this.isClosed && !own)) return;
    }
  }

  async cancel(id: string): Promise<Report> {
    const own = this.unfinished.get(id);
    if (own) {
      own.run.cancel();
      return own.done;
    }
    const report = await this.require(id);
    if (report.resumable || !report.finishedAt) await this.setting.history.cancel(id);
    return this.require(id);
  }

  async require(id: string): Promise<Report> {
    const report = await this.get(id);
    if (report) return report;
    throw new OrchestratorError('not_found', 'There is no run with this id.', '`runs` lists those that are kept.');
  }

  /** Drains the long runs, lets the single updates finish, and waits for both. */
  async close(drainMs?: number): Promise<void> {
    this.isClosed = true;
    for (const { run } of this.unfinished.values()) if (run.kind !== 'index-one') run.drain(drainMs);
    while (this.waiting.long + this.waiting.short > 0) await sleep(10);
  }

  /** A run that is stopped while it waits ends at once, out of turn. */
  private inLane(lane: 'long' | 'short', run: Run, work: (run: Run) => Promise<void>): Promise<Report> {
    let performed: Promise<Report> | undefined;
    const perform = (): Promise<Report> => {
      performed ??= run.perform(() => work(run));
      return performed;
    };
    return new Promise((resolve) => {
      run.signal.addEventListener('abort', () => resolve(perform()));
      this.lanes[lane](perform).then(resolve);
    });
  }

  private async findings<Type extends keyof Findings>(
    id: string,
    type: Type,
    { offset = 0, limit = 1000, cause }: FailuresRequest,
  ): Promise<Findings[Type][]> {
    await this.require(id);
    return this.setting.history.findings(id, type, offset, limit, cause);
  }
}
