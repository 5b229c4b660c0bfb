import type { IndexAllOptions } from '../api.js';
import type { Entity } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import type { Generation } from '../targets/target.js';
import { chunks } from '../util/collections.js';
import { inParallel } from '../util/concurrency.js';
import { checkFailures, checkRemovals } from './guards.js';
import { KeySet } from './key-set.js';
import { Run } from './run.js';
import { LEAVING, type Survey, selectKeys, surveyLive } from './survey.js';
import type { Updates } from './updates.js';
import { Writer, type WriterOptions } from './writer.js';

/** Enough to keep store, this process and target busy at once. */
const BATCHES_IN_FLIGHT = 4;

const emptyList = ({ name }: Entity): string => `\n${name}`;

export interface IndexJob {
  plan: IndexPlan;
  /** The entities of the plan that the run is for. */
  scope: Entity[];
  updates: Updates;
}

export async function indexAll(run: Run, jobs: IndexJob[], options: IndexAllOptions, batchSize: number): Promise<void> {
  const passes = jobs.map((job) => new IndexPass(run, job, options, batchSize));
  try {
    // A mapping that cannot take the configuration stops the run before any index is written.
    for (const pass of passes) await pass.open();
    const selected: IndexPass[] = [];
    for (const pass of passes) await run.isolate(pass.job.plan, () => pass.select().then(() => selected.push(pass)));
    for (const pass of selected) await run.isolate(pass.job.plan, () => pass.apply());
  } finally {
    for (const pass of passes) await pass.close();
  }
}

/** The work of one index-all on one index. */
class IndexPass {
  private readonly keys = new KeySet();
  private live: Generation | undefined;
  private survey: Survey | undefined;
  private selected = 0;

  constructor(
    private readonly run: Run,
    readonly job: IndexJob,
    private readonly options: IndexAllOptions,
    private readonly batchSize: number,
  ) {
    job.updates.watch();
  }

  async open(): Promise<void> {
    const { index } = this.job.plan;
    this.live = await (this.options.reset || this.options.dryRun ? index.live() : index.open());
  }

  async select(): Promise<void> {
    const { run, keys, live } = this;
    const { plan, scope } = this.job;
    const { limit, reset } = this.options;
    await selectKeys(run, plan, scope, keys);
    if (live && limit === undefined) this.survey = await surveyLive(run, plan, scope, keys, live);
    for (const { name } of scope) {
      const size = Math.min(keys.size(name), limit ?? Number.POSITIVE_INFINITY);
      if (size === 0)
        run.warn(name, { code: 'nothing_selected', message: 'The select gives no URI that this entity owns.' });
      run.count(name, 'selected', size);
      this.selected += size;
    }
    if (this.survey?.foreign) {
      const fate = reset ? 'They stay in the previous index only.' : 'They are kept.';
      const message = `${plan.index.name} has documents that we neither wrote nor select. ${fate}`;
      run.warn(undefined, { code: 'foreign_documents', message }, undefined, this.survey.foreign);
    }
  }

  apply(): Promise<void> {
    return this.options.reset ? this.rebuild() : this.update();
  }

  async close(): Promise<void> {
    await this.job.updates.settle(async () => {});
    this.keys.close();
  }

  private async update(): Promise<void> {
    const { dryRun, limit } = this.options;
    const target = { generation: this.live, isDryRun: dryRun };
    const writer = new Writer(this.run, this.job.plan, target);
    try {
      await this.writeAll(writer);
      if (limit !== undefined) return;
      await this.inBatches(LEAVING, (keys) => writer.sync(keys));
    } finally {
      if (!dryRun) await this.catchUp(target, async () => this.live?.refresh());
    }
  }

  private async rebuild(): Promise<void> {
    const { run, live } = this;
    const { plan } = this.job;
    const { dryRun, limit, force } = this.options;
    this.guardRemovals();
    const generation = dryRun ? undefined : await plan.index.create();
    try {
      const failedBefore = run.counts.failed;
      await this.writeAll(new Writer(run, plan, { generation, previous: live, isNew: true, isDryRun: dryRun }));
      if (limit !== undefined) return;
      if (!force) checkFailures(plan.index.name, run.counts.failed - failedBefore, this.selected);
      if (generation)
        await this.catchUp({ generation, previous: await plan.index.live() }, () => plan.index.promote(generation));
      for (const [entity, { removed }] of this.survey?.removals ?? []) run.count(entity, 'deleted', removed);
    } finally {
      // The error that ended the rebuild matters more than one from cleaning up after it.
      if (generation) await plan.index.drop(generation).catch(() => {});
    }
  }

  private guardRemovals(): void {
    if (this.options.force || !this.survey) return;
    const { removals, live, foreign } = this.survey;
    const groups = [...removals.values()];
    const lost = groups.reduce((sum, group) => sum + group.removed + group.emptied, foreign);
    const whole = { of: this.job.plan.index.name, live, removed: lost, emptied: 0 };
    checkRemovals(this.options.reset ? [...groups, whole] : groups);
  }

  /** Keys that come back empty wait for the guard: the store may have lost its data since they were selected. */
  private async writeAll(writer: Writer): Promise<void> {
    for (const entity of this.job.scope) {
      await this.inBatches(entity.name, async (keys) => {
        const held = await writer.write(entity, keys, true);
        if (held.length === 0) return;
        this.keys.put(
          emptyList(entity),
          held.map(({ key }) => key),
        );
        const stamps = await this.live?.stamps(held.map(({ id }) => id));
        for (const { id, hash } of held) {
          const stamp = stamps?.get(id);
          const removals = this.survey?.removals.get(stamp?.entity ?? '');
          if (removals && stamp?.hash !== hash) removals.emptied++;
          else if (this.survey && stamp && !stamp.entity) this.survey.foreign++;
        }
      });
    }
    this.guardRemovals();
    for (const entity of this.job.scope) {
      await this.inBatches(emptyList(entity), async (keys) => {
        this.keys.put(
          LEAVING,
          (await writer.write(entity, keys)).map(({ key }) => key),
        );
      });
    }
  }

  private inBatches(list: string, work: (keys: string[]) => Promise<void>): Promise<void> {
    return inParallel(this.keys.batches(list, this.batchSize, this.options.limit), BATCHES_IN_FLIGHT, (keys) => {
      this.run.signal.throwIfAborted();
      return work(keys);
    });
  }

  /** Does again the keys that were updated beside the run, which may have read them earlier and written them later. */
  private catchUp(target: WriterOptions, finish: () => Promise<void>): Promise<void> {
    const { plan, updates } = this.job;
    return updates.settle(async (touched) => {
      // Their own runs have counted them.
      const uncounted = new Run('index-one', {}, [plan]);
      for (const keys of chunks(touched, this.batchSize)) await new Writer(uncounted, plan, target).sync(keys);
      for (const { entity, key, message } of uncounted.report().failures) {
        const warning = {
          code: 'not_rechecked',
          message: 'A document that was updated during the run could not be built again.',
        };
        this.run.warn(entity, { ...warning, detail: message }, key);
      }
      await finish();
    });
  }
}
