import { ANY_SOURCE, sourceOf } from '../documents/sources.js';
import { Timings } from '../documents/timings.js';
import { asError, hasCode, OrchestratorError } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import type { IndexJob } from '../runs/job.js';
import type { Report } from '../runs/report.js';
import { countSelected, syncLive } from '../runs/sync-keys.js';
import { failureOf } from '../runs/tally.js';
import { chunks, distinct } from '../util/collections.js';
import { ownTurn } from '../util/concurrency.js';
import type { Hint } from './hints.js';
import type { Addition, ChangeQueue } from './queue.js';
import { reach } from './reverse.js';
import type { Item, Lane } from './waiting.js';

/** Saving more would keep the service from answering. */
const KEYS_AT_ONCE = 2000;

export interface LaneParts {
  queue: ChangeQueue;
  plans: IndexPlan[];
  /** Runs index-all for one entity. */
  pass(entity: string): Promise<Report>;
  /** Aborts when nobody waits for the work any more. */
  abandoned: AbortSignal;
}

/** What is done with the items of each lane of one index. Each method settles its items or throws, and can be repeated. */
export class LaneWork {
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
    const { queue, abandoned } = this.parts;
    const keys = distinct(items.map(({ text }) => text));
    const timings = new Timings();
    const isUrgent = lane === 'direct';
    const isRepeat = items.some(({ tries }) => tries > 0);
    const synced = await job.updates.apply(keys, isUrgent, async () => {
      // A slower write may be under way, or another generation may learn of this one only by its version.
      const hasSpare = async (): Promise<boolean> =>
        (await job.plan.index.generations()).some(({ state }) => state === 'building' || state === 'ready');
      const renewsVersions = isRepeat || job.updates.isWatching || (await hasSpare());
      return syncLive({ abandoned, timings }, job, keys, { renewsVersions, isUrgent, keepsForeign: true });
    });
    const { results = [], generation } = synced ?? {};
    const runs = distinct(items.map(({ run }) => run));
    const hasMore = await queue.look((waiting) => runs.every((run) => waiting.hasMore(run, index, lane, busy)));
    // Whoever wrote the same before, or the last batches of a fan-out, may have left the refresh to this one.
    if (isUrgent || !hasMore || job.plan.entities.some(({ name }) => this.after(name, []).length > 0))
      await generation?.refresh();

    const byKey = new Map(results.map((result) => [result.key, result]));
    await queue.settle(items, (tally, own) => {
      const its = own.flatMap(({ text }) => byKey.get(text) ?? []);
      countSelected(tally, its);
      for (const result of its) tally.add(result);
      // A removal that an earlier try made has no result now.
      const changed = isRepeat ? own.map(({ text }) => text) : its.map(({ key }) => key);
      const entities = isRepeat ? job.plan.entities.map(({ name }) => name) : distinct(its.map(({ entity }) => entity));
      const additions = entities.flatMap((entity) => this.after(entity, changed));
      return { failures: its.flatMap(failureOf), timings: timings.toJSON(), additions };
    });
  }

  /** Turns the hints of one run into keys. */
  async lookUp(items: [Item, ...Item[]]): Promise<void> {
    const { job, index } = this;
    const { queue, abandoned } = this.parts;
    const hints = items.map(({ text }): Hint => JSON.parse(text));
    const timings = new Timings();
    let found = 0;
    const add = async (keys: string[]): Promise<void> => {
      found += keys.length;
      for (const texts of chunks(keys, KEYS_AT_ONCE)) {
        abandoned.throwIfAborted();
        await queue.extend(items[0], { index, lane: found > job.batchSize ? 'fan-out' : 'direct', texts });
        await ownTurn();
      }
    };
    const refused: { entity: string; detail: string }[] = [];
    await timings.during('trace', async () => {
      for (const entity of job.plan.entities) {
        try {
          for await (const keys of reach(entity, hints)) await add(keys);
        } catch (error) {
          if (!hasCode(error, 'store_refused', 'answer_cut')) throw error;
          refused.push({ entity: entity.name, detail: asError(error).message });
        }
      }
      for await (const keys of this.withSources(hints)) await add(keys);
    });
    await queue.settle(items, (tally) => {
      const message = 'The store could not say which documents a change touches, so all were built again.';
      for (const { entity, detail } of refused) tally.warn(entity, { code: 'not_narrowed', message, detail });
      const texts = refused.map(({ entity }) => passItem(entity));
      return { timings: timings.toJSON(), additions: [{ index, lane: 'pass', texts }] };
    });
  }

  /** All the items are for one entity. */
  async pass(items: [Item, ...Item[]]): Promise<void> {
    const { queue } = this.parts;
    const entity = items[0].text.slice(PASS.length);
    if (!this.job.plan.entities.some(({ name }) => name === entity)) return queue.settle(items);
    const report = await this.parts.pass(entity);
    const { error, id, status, failures, timings } = report;
    if (error) throw new OrchestratorError(error.code, error.message, error.remedy);
    await queue.settle(items, (tally) => {
      tally.include(report);
      const message = `All its documents were looked at, in the run ${id}${status === 'cancelled' ? ', which was cancelled' : ''}.`;
      tally.warn(entity, { code: 'whole_pass', message });
      return { failures, timings, additions: this.after(entity) };
    });
  }

  /** The stored documents that some resources went into, in any generation that is or may become live. */
  private async *withSources(hints: Hint[]): AsyncIterable<string[]> {
    const sources = hints.flatMap((hint) => (hint[0] === 'resource' ? sourceOf(hint[1]) : []));
    if (sources.length === 0) return;
    // A document that was read before the change may not be stored yet.
    await this.job.updates.landed();
    for (const { generation, state } of await this.job.plan.index.generations()) {
      if (state === 'previous') continue;
      for await (const page of generation.scan([ANY_SOURCE, ...sources])) yield page.map(({ key }) => key);
    }
  }

  /** The work for the entities that read the documents of one: of some keys, or of all. */
  private after(entity: string, keys?: string[]): Addition[] {
    return this.parts.plans.flatMap(({ index: { name: index }, entities }) =>
      entities
        .filter(({ dependencies }) => dependencies.entities.includes(entity))
        .map(
          ({ name, dependencies }): Addition =>
            keys && dependencies.isByKey && index !== this.index
              ? { index, lane: 'direct', texts: keys }
              : { index, lane: 'pass', texts: [passItem(name)] },
        ),
    );
  }
}

/** No key and no hint starts like this. */
const PASS = '*';

export function passItem(entity: string): string {
  return PASS + entity;
}
