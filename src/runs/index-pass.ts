import type { IndexAllOptions } from '../api.js';
import type { Entity } from '../pipeline/entity.js';
import { type Generation, type GenerationInfo, hasSpare } from '../targets/target.js';
import { briefly, ownTurn } from '../util/concurrency.js';
import type { Written } from './batch-writer.js';
import { keysDoneBy } from './done.js';
import { checkFailures, checkRemovals, StoreWatch } from './guards.js';
import type { IndexProgress } from './history.js';
import { type IndexJob, inBatches } from './job.js';
import { KeySet } from './key-set.js';
import type { Run } from './run.js';
import { LEAVING, type Survey, takeStock } from './survey.js';
import { catchUp, dropSpares, swapIn } from './swap.js';
import { recordSync } from './sync-keys.js';
import { Writer } from './writer.js';

export interface IndexAllTask extends IndexAllOptions {
  /** It applies changes, which a spare generation has to learn of too. It leaves interrupted runs as they are. */
  isPass?: boolean;
}

const DONE = '\ndone';
const emptyList = ({ name }: Entity): string => `\nempty ${name}`;

/** The work of one index-all on one index. */
export class IndexPass {
  private readonly keys = new KeySet();
  private live: Generation | undefined;
  /** The generation that an interrupted attempt was writing to, if it is still there. */
  private resumed: GenerationInfo | undefined;
  private survey: Survey = { removals: new Map(), live: 0, foreign: 0 };

  constructor(
    private readonly run: Run,
    readonly job: IndexJob,
    private readonly options: IndexAllTask,
  ) {}

  /** An attempt that got past its swap has only the live index left to look after. */
  private get rebuilds(): boolean {
    return Boolean(this.options.reset) && this.resumed?.state !== 'live';
  }

  private get progress(): IndexProgress | undefined {
    return this.run.checkpoint?.indices[this.job.plan.index.name];
  }

  async open(): Promise<void> {
    const { run, job } = this;
    const { index, entities } = job.plan;
    const { reset, dryRun } = this.options;
    const saved = this.progress?.generation;
    const all = saved ? await run.step(() => index.generations()) : [];
    this.resumed = all.find(({ generation, state }) => generation.name === saved && state !== 'previous');
    if (run.earlier && !this.resumed)
      await run.history.forgetDone(
        run.id,
        entities.map(({ name }) => name),
      );
    if (run.checkpoint) await dropSpares(run, job, ['building'], saved);
    this.live = await run.step(() => (reset || dryRun ? index.live() : index.open()));
  }

  async select(): Promise<void> {
    const { limit } = this.options;
    this.survey = await takeStock(this.run, this.job, this.keys, limit === undefined ? this.live : undefined, {
      limit,
      notesHashes: !this.rebuilds,
    });
    if (this.survey.foreign === 0) return;
    const fate = this.rebuilds ? 'They stay in the previous index only.' : 'They are kept.';
    const message = `${this.job.plan.index.name} has documents that we neither wrote nor select. ${fate}`;
    this.run.tally.warn(undefined, { code: 'foreign_documents', message }, undefined, this.survey.foreign);
  }

  async apply(): Promise<void> {
    await (this.rebuilds ? this.rebuild() : this.update());
    if (this.progress) this.progress.isFinished = true;
    this.run.tally.complete(this.job.scope);
  }

  close(): void {
    this.keys.close();
  }

  private async update(): Promise<void> {
    const { run, job, live } = this;
    const { dryRun, limit } = this.options;
    const surveyed = limit === undefined ? this.keys : undefined;
    const renewsVersions = this.options.isPass && (await run.step(() => hasSpare(job.plan.index)));
    const writer = new Writer(run, job, { generation: live, isDryRun: dryRun, surveyed, renewsVersions });
    await this.writeAll(writer, live);
    if (limit === undefined) {
      await inBatches(job, this.keys, LEAVING, async (keys) =>
        recordSync(run, await run.step(() => writer.sync(keys))),
      );
    }
    if (dryRun || !live) return;
    const isWhole = limit === undefined && job.scope.length === job.plan.entities.length;
    await run.step(() => (isWhole ? job.plan.index.finish(live) : live.refresh()));
  }

  private async rebuild(): Promise<void> {
    const { run, job, resumed } = this;
    const { index } = job.plan;
    const { dryRun, limit, force, swap = true } = this.options;
    this.guardRemovals();
    const selected = job.scope.reduce((sum, { name }) => sum + this.keys.size(name), 0);
    const generation =
      resumed?.generation ?? (dryRun ? undefined : await run.step(() => index.create(job.lease.nextVersion())));
    try {
      const failedBefore = run.tally.counts.failed;
      await this.writeAll(
        new Writer(run, job, { generation, previous: this.live, isNew: true, isDryRun: dryRun }),
        generation,
      );
      if (limit !== undefined) return;
      if (!force) checkFailures(index.name, run.tally.counts.failed - failedBefore, selected);
      if (generation) {
        if (resumed && swap) await catchUp(run, job, resumed, { force });
        await dropSpares(run, job, ['building', 'ready'], generation.name);
        await (swap ? swapIn(run, job, generation) : run.step(() => index.finish(generation)));
      }
      if (swap) for (const [entity, { removed }] of this.survey.removals) run.tally.count(entity, 'deleted', removed);
      else if (generation) {
        run.tally.warn(undefined, {
          code: 'not_swapped',
          message: `${generation.name} is ready. Promote ${index.name} to make it live.`,
        });
      }
    } finally {
      // It stays for a later attempt, unless there will be none. If this fails, the next run clears it away.
      if (generation && !run.checkpoint) await briefly(index.drop(generation));
    }
  }

  private guardRemovals(): void {
    if (this.options.force) return;
    const { removals, live, foreign } = this.survey;
    const groups = [...removals.values()];
    const lost = groups.reduce((sum, group) => sum + group.removed + group.emptied, foreign);
    checkRemovals(
      this.rebuilds ? [...groups, { of: this.job.plan.index.name, live, removed: lost, emptied: 0 }] : groups,
    );
  }

  /** Keys that come back empty wait for the guard: the store may have lost its data since they were selected. */
  private async writeAll(writer: Writer, generation: Generation | undefined): Promise<void> {
    const { run, job, keys } = this;
    if (run.checkpoint && generation) {
      run.checkpoint.indices[job.plan.index.name] = {
        generation: generation.name,
        at: this.progress?.at ?? Date.now(),
      };
    }
    await run.save();
    for (const entity of job.scope) {
      if (this.resumed) await this.passOverDone(entity);
      const watch = new StoreWatch();
      const writeBatch = async (batch: string[]): Promise<void> => {
        const { results, empty } = await run.step(() => writer.write(entity, batch, true));
        if (this.progress) this.progress.at = Date.now();
        await run.record(results, batch);
        watch.check(results);
        await this.hold(entity, empty);
      };
      await inBatches(job, keys, entity.name, writeBatch, this.options.limit);
    }
    this.guardRemovals();
    for (const entity of job.scope) {
      await inBatches(job, keys, emptyList(entity), async (batch) => {
        const { results, empty } = await run.step(() => writer.write(entity, batch));
        await run.record(results, batch);
        run.tally.count(entity.name, 'skipped', empty.length);
        keys.put(
          LEAVING,
          empty.map(({ key }) => key),
        );
      });
    }
  }

  /** Takes out of an entity's list what an earlier attempt has finished, and counts it. */
  private async passOverDone({ name }: Entity): Promise<void> {
    const { history, tally, id } = this.run;
    const message = 'Documents that an earlier attempt at this run had finished were not built again.';
    for await (const page of history.done(id, name)) {
      const outdated: number[] = [];
      for (const { position, batch } of page) {
        const keys = keysDoneBy(batch, this.keys);
        if (!keys) {
          outdated.push(position);
          continue;
        }
        this.keys.put(DONE, keys);
        tally.count(name, 'written', batch.written);
        tally.count(name, 'unchanged', batch.unchanged);
        tally.warn(name, { code: 'resumed', message }, undefined, keys.length);
      }
      await history.forgetBatches(outdated);
      await ownTurn();
    }
  }

  private async hold(entity: Entity, empty: Written['empty']): Promise<void> {
    if (empty.length === 0) return;
    this.keys.put(
      emptyList(entity),
      empty.map(({ key }) => key),
    );
    const stamps = await this.run.step(async () => this.live?.stamps(empty.map(({ id }) => id)));
    for (const { id, hash } of empty) {
      const stamp = stamps?.get(id);
      const removals = this.survey.removals.get(stamp?.entity ?? '');
      if (removals && stamp?.hash !== hash) removals.emptied++;
      else if (stamp && !stamp.entity) this.survey.foreign++;
    }
  }
}
