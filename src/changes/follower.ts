import { asError, type Problem } from '../errors.js';
import type { IndexJob } from '../runs/job.js';
import { ownTurn } from '../util/concurrency.js';
import { type LaneParts, LaneWork } from './lane-work.js';
import type { Item, Lane, Waiting } from './waiting.js';

/**
 * Direct keys take turns, so that those which come meanwhile make one batch. The refresh for an edit waits for the
 * writes of a fan-out, so that has fewer in flight than a rebuild.
 */
const AT_ONCE = { direct: 1, hint: 3, 'fan-out': 2, pass: 1 } satisfies Partial<Record<Lane, number>>;
type Worked = keyof typeof AT_ONCE;
const LANES = Object.keys(AT_ONCE) as Worked[];

const HINTS_AT_ONCE = 500;
const FIRST_PAUSE_MS = 250;
/** A pass that fails is costly to try again. */
const longestPause = (lane: Worked): number => (lane === 'pass' ? 300_000 : 10_000);

export interface FollowerParts extends LaneParts {
  /** Makes the stores ready for an operation. */
  refresh(): Promise<void>;
  /** Hears of new items that other lanes or indices may have to work on. */
  onProgress(): void;
  onTrouble(index: string, problem: Problem): void;
}

interface Trouble {
  problem: Problem;
  since: number;
  pause: number;
  until: number;
}

/** Works off the waiting changes of one index. Whatever fails stays waiting, and is tried again after a pause. */
export class Follower {
  private readonly work: LaneWork;
  private readonly busy = new Set<number>();
  private readonly workers = new Map<Promise<void>, Worked>();
  private readonly troubles = new Map<Worked, Trouble>();
  /** The run of each batch of hints under way. */
  private readonly lookingUp = new Map<Item[], number>();
  private wakings = 0;
  private isStopped = false;

  constructor(
    private readonly job: IndexJob,
    private readonly parts: FollowerParts,
  ) {
    this.work = new LaneWork(job, parts);
  }

  get index(): string {
    return this.job.plan.index.name;
  }

  /** The oldest failure that no success has followed. */
  get trouble(): Pick<Trouble, 'problem' | 'since'> | undefined {
    return [...this.troubles.values()][0] ?? this.work.outage;
  }

  wake(): void {
    this.wakings++;
    for (const lane of LANES) {
      const count = [...this.workers.values()].filter((other) => other === lane).length;
      if (count >= AT_ONCE[lane] || !this.mayWork(lane)) continue;
      const worker: Promise<void> = this.workOff(lane).finally(() => this.workers.delete(worker));
      this.workers.set(worker, lane);
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all(this.workers.keys());
  }

  private mayWork(lane: Worked): boolean {
    if (this.isStopped || Date.now() < (this.troubles.get(lane)?.until ?? 0)) return false;
    // A pass would only queue behind a long run, and better takes in more changes meanwhile.
    return lane === 'pass' ? !this.parts.runs.hasLongRun : !this.job.lease.shouldYield;
  }

  private async workOff(lane: Worked): Promise<void> {
    const { job, parts } = this;
    try {
      while (this.mayWork(lane)) {
        const { wakings } = this;
        if (await parts.queue.look((waiting) => waiting.has(this.index, lane))) {
          // A pass takes the lock itself. Without it, another process may have writes under way.
          const step = (): Promise<boolean> => this.step(lane);
          if (await (lane === 'pass' ? step() : job.lease.hold('short', (acquire) => acquire(), step))) continue;
        } else this.troubles.delete(lane);
        if (wakings === this.wakings) return;
      }
    } catch (error) {
      if (!this.isStopped) this.noteTrouble(lane, asError(error).toJSON());
    }
  }

  /** Gives whether there was anything to do. */
  private async step(lane: Worked): Promise<boolean> {
    const { work, busy, parts } = this;
    let items: Item[] = [];
    try {
      await parts.queue.take((waiting) => {
        // From an earlier try of this transaction.
        this.letGo(items);
        items = this.choose(lane, waiting);
        for (const { number } of items) busy.add(number);
        if (lane === 'hint' && items[0]) this.lookingUp.set(items, items[0].run);
        return items;
      });
      if (items.length === 0) return false;
      parts.onProgress();
      const some = items as [Item, ...Item[]];
      if (lane !== 'pass') await parts.refresh();
      await (lane === 'pass'
        ? work.pass(some)
        : lane === 'hint'
          ? work.lookUp(some)
          : work.writeKeys(some, lane, busy));
      this.troubles.delete(lane);
    } catch (error) {
      await parts.queue.putBack(items).catch(() => {});
      throw error;
    } finally {
      this.letGo(items);
    }
    // On an embedded index no step waits for anything, and a long queue would shut requests out.
    await ownTurn();
    parts.onProgress();
    return true;
  }

  private letGo(items: Item[]): void {
    for (const { number } of items) this.busy.delete(number);
    this.lookingUp.delete(items);
  }

  private choose(lane: Worked, waiting: Waiting): Item[] {
    if (lane !== 'hint') return waiting.oldest(this.index, lane, lane === 'pass' ? 1 : this.job.batchSize, this.busy);
    // No run takes every worker.
    const runs = [...this.lookingUp.values()];
    const sated = runs.filter((run) => runs.filter((other) => other === run).length >= AT_ONCE.hint - 1);
    return waiting.ofSmallestRun(this.index, lane, HINTS_AT_ONCE, this.busy, sated);
  }

  private noteTrouble(lane: Worked, problem: Problem): void {
    const before = this.troubles.get(lane);
    const pause = Math.min(before ? before.pause * 2 : FIRST_PAUSE_MS, longestPause(lane));
    if (problem.message !== this.trouble?.problem.message) this.parts.onTrouble(this.index, problem);
    this.troubles.set(lane, { problem, since: before?.since ?? Date.now(), pause, until: Date.now() + pause });
  }
}
