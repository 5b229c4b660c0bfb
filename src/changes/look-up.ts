import { ANY_SOURCE, sourceOf } from '../documents/sources.js';
import { Timings } from '../documents/timings.js';
import { asError, hasCode } from '../errors.js';
import { findOwners } from '../pipeline/index-plan.js';
import { MOST_REMOVALS_UNASKED } from '../runs/guards.js';
import type { IndexJob } from '../runs/job.js';
import type { Generation } from '../targets/target.js';
import { chunks } from '../util/collections.js';
import { ownTurn } from '../util/concurrency.js';
import type { Hint } from './hints.js';
import type { ChangeQueue } from './queue.js';
import { reach } from './reverse.js';
import { type Item, passItem } from './waiting.js';

/** Saving more would keep the service from answering. */
const KEYS_AT_ONCE = 2000;
/** A search server takes 65,536 terms in a query. */
const SOURCES_AT_ONCE = 20_000;

/** Turns some hints of one run into keys or, where that cannot be done, into passes. */
export class LookUp {
  private readonly index: string;
  private readonly hints: Hint[];
  /** Of the resources that changed, and of the values whose label or ancestors did. */
  private readonly sources: Set<number>;
  private found = 0;
  /** By entity, why it needs a pass. */
  private readonly passes = new Map<string, string>();

  constructor(
    private readonly job: IndexJob,
    private readonly queue: ChangeQueue,
    private readonly items: [Item, ...Item[]],
    private readonly abandoned: AbortSignal,
  ) {
    this.index = job.plan.index.name;
    this.hints = items.map(({ text }) => JSON.parse(text));
    this.sources = new Set(
      this.hints.flatMap(([kind, iri]) => (kind === 'resource' || kind === 'value' ? sourceOf(iri) : [])),
    );
  }

  async run(): Promise<void> {
    const { index, passes } = this;
    const timings = new Timings();
    await timings.during('trace', () => this.find());
    await this.queue.settle(this.items, (tally) => {
      const message = 'The documents that a change touches could not be narrowed down, so all were looked at.';
      for (const [entity, detail] of passes) tally.warn(entity, { code: 'not_narrowed', message, detail });
      return {
        timings: timings.toJSON(),
        additions: [{ index, lane: 'pass', texts: [...passes.keys()].map(passItem) }],
      };
    });
  }

  private async find(): Promise<void> {
    await this.inStore();
    for (const sources of chunks([...this.sources], SOURCES_AT_ONCE)) await this.inIndex(sources);
  }

  private async inStore(): Promise<void> {
    for (const entity of this.job.plan.entities) {
      const { queries, graphs } = entity.dependencies;
      const reachOf = (ofLookups: boolean): AsyncIterable<string[]> =>
        reach({ graphs, queries: queries.filter(({ role }) => (role === 'lookup') === ofLookups) }, this.hints);
      try {
        for await (const keys of reachOf(false)) await this.add(keys);
        for await (const values of reachOf(true)) for (const value of values) this.sources.add(sourceOf(value));
      } catch (error) {
        if (!hasCode(error, 'store_refused', 'answer_cut')) throw error;
        this.passes.set(entity.name, asError(error).message);
      }
    }
  }

  /** The stored documents that some resources went into, in any generation that is or may become live. */
  private async inIndex(sources: number[]): Promise<void> {
    const { plan, updates } = this.job;
    // A document that was read before the change may not be stored yet.
    await updates.landed();
    for (const { generation, state } of await plan.index.generations()) {
      if (state === 'previous') continue;
      const leaving = new Map<string, string>();
      for await (const page of generation.scan([ANY_SOURCE, ...sources])) {
        const keys = await this.queue.lacking(
          this.items[0],
          this.index,
          page.map(({ key }) => key),
        );
        const owners = state === 'live' ? await findOwners(plan, [...keys]) : undefined;
        for (const { key, entity } of page)
          if (entity && keys.has(key) && owners?.has(key) === false) leaving.set(key, entity);
        await this.add([...keys].filter((key) => !leaving.has(key)));
      }
      await this.remove(leaving, generation);
    }
  }

  /** Nobody named these, and the store has no way to them: it may have lost its data. A pass has the guard for that. */
  private async remove(leaving: Map<string, string>, live: Generation): Promise<void> {
    if (leaving.size === 0) return;
    const emptied = new Set(leaving.values());
    for await (const page of leaving.size > MOST_REMOVALS_UNASKED ? [] : live.scan()) {
      for (const { key, entity = '' } of page) if (!leaving.has(key)) emptied.delete(entity);
      if (emptied.size === 0) break;
    }
    for (const entity of emptied)
      this.passes.set(entity, 'Many documents that the change does not name are no longer selected.');
    await this.add([...leaving].flatMap(([key, entity]) => (emptied.has(entity) ? [] : key)));
  }

  private async add(keys: string[]): Promise<void> {
    this.found += keys.length;
    const lane = this.found > this.job.batchSize ? 'fan-out' : 'direct';
    for (const texts of chunks(keys, KEYS_AT_ONCE)) {
      this.abandoned.throwIfAborted();
      await this.queue.extend(this.items[0], { index: this.index, lane, texts });
      await ownTurn();
    }
  }
}
