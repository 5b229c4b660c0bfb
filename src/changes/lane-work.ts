import type { StartedRun } from '../api.js';
import { Timings } from '../documents/timings.js';
import { asError, hasCode, OrchestratorError, type Problem } from '../errors.js';
import { Failed } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import type { IndexJob } from '../runs/job.js';
import type { Report } from '../runs/report.js';
import type { Runs } from '../runs/runs.js';
import { countSelected, type Synced, syncLive } from '../runs/sync-keys.js';
import type { WriterOptions } from '../runs/writer.js';
import { hasSpare } from '../targets/target.js';
import { PLACEHOLDER } from '../templates/template.js';
import { chunks, distinct } from '../util/collections.js';
import { dependentWork } from './dependents.js';
import { LookUp } from './look-up.js';
import { type ChangeQueue, PASS_CANCELLED } from './queue.js';
import { entityOf, type Item, type Lane } from './waiting.js';

export interface LaneParts {
  queue: ChangeQueue;
  plans: IndexPlan[];
  runs: Pick<Runs, 'watch' | 'hasLongRun'>;
  startPass(entity: string): Promise<StartedRun>;
  /** Aborts when nobody waits for the work any more. */
  abandoned: AbortSignal;
}

/** What is done with the items of each lane of one index. Each method settles its items or throws, and can be repeated. */
export class LaneWork {
  /** The outage that a pass is waiting out. */
  outage: { problem: Problem; since: number } | undefined;
  private readonly index: string;

  constructor(
    private readonly job: IndexJob,
    private readonly parts: LaneParts,
  ) {
    this.index = job.plan.index.name;
  }

  /** `busy` are the items that this process is working on. */
  async writeKeys(items: Item[], lane: Lane, busy: Set<number>): Promise<void> {
    const { job, index } = this;
    const { queue, plans } = this.parts;
    const keys = distinct(items.map(({ text }) => text));
    const timings = new Timings();
    const isUrgent = lane === 'direct';
    const isRepeat = items.some(({ tries }) => tries > 0);
    const { results, generation } = await job.updates.apply(keys, isUrgent, async () => {
      // A slower write may be under way, or another generation may learn of this one only by its version.
      const renewsVersions = isRepeat || job.updates.isWatching || (await hasSpare(job.plan.index));
      return this.sync(keys, timings, { renewsVersions, isUrgent, keepsForeign: true });
    });
    const names = job.plan.entities.map(({ name }) => name);
    const runs = distinct(items.map(({ run }) => run));
    const hasMore =
      !isUrgent && (await queue.look((waiting) => runs.every((run) => waiting.hasMore(run, index, lane, busy))));
    // A fan-out leaves the refresh to its last batches, unless other entities are about to read these documents.
    if (!hasMore || dependentWork(plans, names).length > 0) await generation?.refresh();

    const byKey = new Map(results.map((result) => [result.key, result]));
    await queue.settle(items, (tally, own) => {
      const its = own.flatMap(({ text }) => byKey.get(text) ?? []);
      countSelected(tally, its);
      const failures = tally.add(its);
      // A removal that an earlier try made has no result now.
      const additions = isRepeat
        ? dependentWork(
            plans,
            names,
            own.map(({ text }) => text),
          )
        : dependentWork(
            plans,
            distinct(its.map(({ entity }) => entity)),
            its.map(({ key }) => key),
          );
      return {
        tried: { entities: names, keys: own.map(({ text }) => text) },
        failures,
        timings: timings.toJSON(),
        additions,
      };
    });
  }

  lookUp(items: [Item, ...Item[]]): Promise<void> {
    return new LookUp(this.job, this.parts.queue, items, this.parts.abandoned).run();
  }

  /** All the items are for one entity. */
  async pass(items: [Item, ...Item[]]): Promise<void> {
    const { queue, plans } = this.parts;
    const entity = entityOf(items[0]);
    if (!this.job.plan.entities.some(({ name }) => name === entity)) return queue.settle(items);
    const report = await this.follow(await this.parts.startPass(entity));
    const { error, id, status, timings } = report;
    if (error)
      throw new OrchestratorError(error.code, error.message, error.remedy.replace('run again', 'run index-all'));
    await queue.settle(items, (tally) => {
      const causes = tally.include(report);
      const warning =
        status === 'cancelled'
          ? { code: PASS_CANCELLED, message: `The run ${id} was cancelled. Run index-all to apply the change.` }
          : { code: 'whole_pass', message: `All its documents were looked at, in the run ${id}.` };
      tally.warn(entity, warning);
      return { pass: { id, causes }, timings, additions: dependentWork(plans, [entity]) };
    });
  }

  private async follow({ id, done }: StartedRun): Promise<Report> {
    try {
      for await (const { waiting } of this.parts.runs.watch(id)) {
        const remedy = 'The pass goes on when the server is back.';
        const since = this.outage?.since ?? Date.now();
        this.outage = waiting && { problem: { code: waiting.code, message: waiting.message, remedy }, since };
      }
      return await done;
    } finally {
      this.outage = undefined;
    }
  }

  /** A key that the store will not even be asked about fails alone, or it would hold up all that follow. */
  private async sync(keys: string[], timings: Timings, options: WriterOptions): Promise<Synced> {
    const { job } = this;
    try {
      return await syncLive({ abandoned: this.parts.abandoned, timings }, job, keys, options);
    } catch (error) {
      if (!hasCode(error, 'store_refused')) throw error;
      // If this is refused too, the keys are not to blame.
      await findOwners(job.plan, [PLACEHOLDER]);
      const [key, other] = keys as [string, string?];
      const entity = job.plan.entities[0]?.name ?? '';
      if (other === undefined) return { results: [{ key, entity, outcome: new Failed('select', asError(error)) }] };
      const halves: Synced[] = [];
      for (const half of chunks(keys, Math.ceil(keys.length / 2))) halves.push(await this.sync(half, timings, options));
      return {
        results: halves.flatMap(({ results }) => results),
        generation: halves.find((half) => half.generation)?.generation,
      };
    }
  }
}
