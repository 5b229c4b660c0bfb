import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Timings } from '../documents/timings.js';
import { asError, hasCode, Outage, type Problem } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { untilAborted } from '../util/concurrency.js';
import { doneBatch } from './done.js';
import { type Additions, type Checkpoint, type History, INTERRUPTED, type SavedRun } from './history.js';
import type { RunLog } from './log.js';
import { doneOf, durationOf } from './progress.js';
import { type Report, type RunKind, type RunStatus, statusOf } from './report.js';
import { Samples } from './samples.js';
import { type Result, Tally } from './tally.js';

/** A server that this process has never reached is more often a wrong address than an outage. */
const FIRST_CONTACT_MS = 10_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 10_000];
const MOST_REFUSALS = 3;
/** How long the batches under way may take when the process is asked to end. */
export const DRAIN_MS = 8000;

const SAMPLED: RunKind[] = ['index-all', 'verify', 'retry'];

export interface RunSetting {
  history: History;
  /** How long one step may meet outages. */
  patienceMs: number;
  log: RunLog;
}

/** One recorded piece of work: its life from queue to end, and its pauses. */
export class Run {
  readonly id: string;
  readonly tally: Tally;
  readonly timings = new Timings();
  /** Set for a run that can be resumed. */
  checkpoint: Checkpoint | undefined;
  /** As in the report. */
  expected: number | undefined;
  private readonly samples: Samples | undefined;
  private status: RunStatus = 'queued';
  private readonly stopping = new AbortController();
  private readonly abandoning = new AbortController();
  private isCancelled = false;
  private readonly waits = new Map<symbol, Report['waiting']>();
  private error: Problem | undefined;
  private startedAt: string | undefined;
  private finishedAt: string | undefined;

  constructor(
    readonly kind: RunKind,
    readonly options: Record<string, unknown>,
    plans: IndexPlan[],
    private readonly setting: RunSetting,
    /** The interrupted attempt that this one continues. */
    readonly earlier?: SavedRun,
  ) {
    this.id = earlier?.report.id ?? randomUUID();
    this.tally = new Tally(plans, kind === 'verify');
    this.samples = SAMPLED.includes(kind) ? new Samples() : undefined;
    setMaxListeners(0, this.stopping.signal, this.abandoning.signal);
  }

  get history(): History {
    return this.setting.history;
  }

  /** No step may begin. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Nobody waits for the steps under way any more, and they must not write. */
  get abandoned(): AbortSignal {
    return this.abandoning.signal;
  }

  /** Ends the run at once and for good. */
  cancel(): void {
    this.isCancelled = true;
    this.checkpoint = undefined;
    this.stopping.abort();
    this.abandoning.abort();
  }

  /** Lets the steps under way finish, and keeps the progress. */
  drain(milliseconds = DRAIN_MS): void {
    this.stopping.abort();
    setTimeout(() => this.abandoning.abort(), milliseconds).unref();
  }

  /** Never throws: what goes wrong is in the report. */
  async perform(work: () => Promise<void>): Promise<Report> {
    this.status = 'running';
    this.startedAt = new Date().toISOString();
    try {
      this.setting.log.started(this);
      if (this.kind !== 'index-one') await this.save();
      this.signal.throwIfAborted();
      await work();
      this.status = this.error ? 'failed' : statusOf(this.tally.counts);
    } catch (error) {
      this.status = this.signal.aborted ? 'cancelled' : 'failed';
      if (!this.isCancelled) this.error ??= this.signal.aborted ? INTERRUPTED : asError(error).toJSON();
    }
    if (!this.error) this.checkpoint = undefined;
    this.finishedAt = new Date().toISOString();
    await this.save().catch((error) => {
      this.status = 'failed';
      this.error ??= asError(error).toJSON();
    });
    return this.report();
  }

  /** Does the work on one index. If it fails, the run fails, but the other indices still get their turn. */
  async isolate(plan: IndexPlan, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.signal.throwIfAborted();
      const problem = asError(error).toJSON();
      this.error ??= problem;
      this.tally.blame(plan, problem);
    }
  }

  /** Does a step that can be repeated, again and again while a server is out. A cancel need not wait for it. */
  step<T>(work: () => Promise<T>): Promise<T> {
    return this.wholeStep(() => untilAborted(work(), this.abandoned));
  }

  /** The same for a step whose outcome must be known, such as a swap. */
  async wholeStep<T>(work: () => Promise<T>): Promise<T> {
    const wait = Symbol();
    let since: number | undefined;
    let refusals = 0;
    try {
      for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
        this.signal.throwIfAborted();
        try {
          return await work();
        } catch (error) {
          // A query that cannot be split, such as a select, may only have met two passing faults in a row.
          if (hasCode(error, 'store_refused', 'answer_cut') && ++refusals < MOST_REFUSALS) continue;
          if (!(error instanceof Outage)) throw error;
          since ??= Date.now();
          const until = since + Math.min(this.setting.patienceMs, error.hasAnswered ? Infinity : FIRST_CONTACT_MS);
          if (Date.now() >= until) throw error;
          const waiting = { code: error.code, message: error.message, until: new Date(until).toISOString() };
          if (this.waits.size === 0) this.setting.log.paused(this, waiting);
          this.waits.set(wait, waiting);
          await sleep(Math.min(pause * (0.5 + Math.random()), until - Date.now()), undefined, { signal: this.signal });
        }
      }
    } finally {
      this.waits.delete(wait);
    }
  }

  /** Counts a finished batch and saves it. With its `keys`, a later attempt passes over them. */
  async record(results: Result[], keys?: string[]): Promise<void> {
    const failure = this.tally.add(results);
    const done = keys && this.checkpoint ? doneBatch(keys, results) : [];
    if (failure.length + done.length > 0) await this.save({ failure, done });
    this.setting.log.failed(this, failure);
  }

  async save(additions?: Additions): Promise<void> {
    const { startedAt, finishedAt } = this;
    this.samples?.note({ ms: durationOf({ startedAt, finishedAt }), done: doneOf(this.tally.counts) });
    const wish = await this.history.save(this.report(), this.checkpoint, additions);
    if (wish === 'cancel') this.cancel();
    else if (wish === 'leave') this.drain(0);
  }

  report(): Report {
    const { id, kind, status, options, error, startedAt, finishedAt } = this;
    const [waiting] = this.waits.values();
    const resumable = finishedAt && this.checkpoint && true;
    // A copy without undefined values, the same as over HTTP.
    return JSON.parse(
      JSON.stringify({
        id,
        kind,
        status,
        options,
        ...this.tally.toJSON(),
        expected: this.expected,
        samples: this.samples,
        timings: this.timings,
        error,
        waiting,
        resumable,
        startedAt,
        finishedAt,
      }),
    );
  }
}
