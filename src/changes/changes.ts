import { OrchestratorError, type Problem } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import type { History } from '../runs/history.js';
import type { RunLog } from '../runs/log.js';
import type { Report } from '../runs/report.js';
import type { Change } from './change.js';
import { Concerns } from './concerns.js';
import { dependentWork } from './dependents.js';
import { type Addition, ChangeQueue } from './queue.js';
import { passItem } from './waiting.js';

/** Other processes add changes and end runs without a word. */
const LOOK_EVERY_MS = 200;
/** Whoever waits for a run is told of trouble once it has held the run up for this long. */
const PATIENCE_MS = 5000;

/** What holds the changes of an index up. */
export interface HoldUp {
  index: string;
  problem: Problem;
  since: number;
}

export interface ChangesParts {
  history: History;
  mostWaiting: number;
  batchSize: number;
  log: RunLog;
  /** Tells whoever works the changes off that there may be more. */
  wake(): void;
  holdUps(): HoldUp[];
}

interface Waiter {
  resolve(report: Report): void;
  report: Report;
  remaining?: number;
  movedAt: number;
  /** The database has lost something since, which may be this run. */
  loss?: Problem;
}

/** Takes changes in, has them worked off, and tells how that went. */
export class Changes {
  readonly queue: ChangeQueue;
  private readonly concerns: { plan: IndexPlan; concerns: Concerns }[];
  private readonly waiters = new Map<string, Waiter>();
  private timer: NodeJS.Timeout | undefined;
  private madeUpTo: number | undefined;
  private isClosed = false;

  constructor(
    private readonly plans: IndexPlan[],
    private readonly parts: ChangesParts,
  ) {
    this.queue = new ChangeQueue(parts.history, plans, parts.mostWaiting, parts.log);
    this.queue.onEnd = (report) => this.tell(report.id, report);
    this.concerns = plans.map((plan) => ({ plan, concerns: new Concerns(plan.entities) }));
  }

  /** By index, what holds its changes up. */
  async troubles(): Promise<Record<string, Problem>> {
    const troubles = new Map(this.parts.holdUps().map(({ index, problem }) => [index, problem]));
    for (const { index, id } of (await this.queue.look((waiting) => waiting.indices())) ?? []) {
      if (this.plans.some((plan) => plan.index.name === index)) continue;
      const remedy = `Start a process whose configuration has it, or drop them: index-orchestrator cancel ${id}`;
      const message = 'Changes wait for an index that is not configured here.';
      troubles.set(index, { code: 'not_found', message, remedy });
    }
    return Object.fromEntries(troubles);
  }

  /** When the last whole index-all of each entity began: the earliest of these. */
  async lastBuild(): Promise<number | undefined> {
    const entities = this.plans.flatMap((plan) => plan.entities.map(({ name }) => name));
    const began = [...(await this.parts.history.standings(entities)).values()].flatMap(({ live }) => live?.began ?? []);
    return began.length > 0 ? Math.min(...began) : undefined;
  }

  /** A process with another configuration has kept of each change only what its own queries read. */
  async makeUpForOthers(): Promise<void> {
    const at = await this.queue.lastForeignChange();
    if (at === undefined || at === this.madeUpTo) return;
    if (at >= ((await this.lastBuild()) ?? 0)) await this.acceptPass();
    this.madeUpTo = at;
  }

  /** For when the database has come back without some of what it had accepted. */
  makeUpForLoss(loss: Problem): Promise<void> {
    this.queue.disownTaken();
    for (const waiter of this.waiters.values()) waiter.loss = loss;
    return this.acceptPass();
  }

  /** Has the entities built that read what a run has written or removed. */
  async acceptDependents({ entities }: Report): Promise<void> {
    const changed = Object.entries(entities).flatMap(([name, { counts }]) =>
      counts.written + counts.deleted > 0 ? name : [],
    );
    const additions = dependentWork(this.plans, changed);
    if (additions.length > 0) await this.add(additions, true);
  }

  /** From now on, has whatever waits worked off. That alone does not keep the process alive. */
  start(): void {
    if (this.isClosed) return;
    this.timer ??= setInterval(() => this.look().catch(() => {}), LOOK_EVERY_MS).unref();
    this.parts.wake();
  }

  /** With `wait`, gives the report at the run's end, or with its `error` if the run is held up. */
  accept(changes: Change[], wait: boolean): Promise<Report> {
    const additions = this.concerns.flatMap(({ plan, concerns }): Addition[] => {
      const index = plan.index.name;
      const { keys, hints, passes } = concerns.of(changes);
      return [
        { index, lane: keys.size > this.parts.batchSize ? 'fan-out' : 'direct', texts: keys },
        { index, lane: 'hint', texts: hints },
        { index, lane: 'pass', texts: [...passes].map(passItem) },
      ];
    });
    return this.add(additions, wait);
  }

  async acceptPass(entities?: string[]): Promise<void> {
    const additions = this.plans.map((plan): Addition => {
      const own = plan.entities.filter(({ name }) => entities?.includes(name) ?? true);
      return { index: plan.index.name, lane: 'pass', texts: own.map(({ name }) => passItem(name)) };
    });
    await this.add(additions, false);
  }

  /** As `accept` with `wait`, for a run that nobody else waits for. */
  outcome(report: Report): Promise<Report> {
    if (report.finishedAt) return Promise.resolve(report);
    if (this.isClosed) return Promise.resolve({ ...report, error: CLOSED });
    this.timer?.ref();
    return new Promise((resolve) => this.waiters.set(report.id, { resolve, report, movedAt: Date.now() }));
  }

  /** Once `worked` says that the batches under way have ended, tells those who still wait that their changes stay. */
  async close(worked: Promise<unknown>): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    await Promise.all([this.queue.flushed(), worked]);
    for (const [id, { report }] of this.waiters) this.tell(id, { ...report, error: CLOSED });
  }

  private async add(additions: Addition[], wait: boolean): Promise<Report> {
    const report = await this.queue.accept(additions, wait);
    this.start();
    return wait ? this.outcome(report) : report;
  }

  private tell(id: string, report: Report): void {
    this.waiters.get(id)?.resolve(report);
    this.waiters.delete(id);
    if (this.waiters.size === 0) this.timer?.unref();
  }

  private async look(): Promise<void> {
    if ((await this.queue.backlog()).waiting > 0 || this.parts.holdUps().length > 0) {
      await this.queue.dropCancelled();
      this.parts.wake();
    }
    if (this.waiters.size === 0) return;
    const isOld = (time: number): boolean => Date.now() - time >= PATIENCE_MS;
    const stuck = this.parts.holdUps().filter(({ since }) => isOld(since));
    const waiters = [...this.waiters];
    const progress = await this.queue.progress(
      waiters.map(([id]) => id),
      stuck.map(({ index }) => index),
    );
    for (const [id, waiter] of waiters) {
      const open = progress.get(id);
      if (open?.remaining !== waiter.remaining)
        Object.assign(waiter, { remaining: open?.remaining, movedAt: Date.now() });
      const error = stuck.find(({ index }) => open?.indices.includes(index))?.problem;
      if (open && !(error && isOld(waiter.movedAt))) continue;
      // Another process may have ended so many runs since that this one is no longer kept.
      const forgotten: Report = { ...waiter.report, status: 'succeeded', finishedAt: new Date().toISOString() };
      if (waiter.loss) Object.assign(forgotten, { status: 'failed', error: waiter.loss });
      const report = (await this.parts.history.get(id))?.report ?? forgotten;
      this.tell(id, report.finishedAt ? report : { ...report, error });
    }
  }
}

const CLOSED = new OrchestratorError(
  'closed',
  'The orchestrator was closed before the change was applied.',
  'The change is stored, and is applied at the next start.',
).toJSON();
