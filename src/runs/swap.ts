import { OrchestratorError } from '../errors.js';
import type { Generation, GenerationInfo } from '../targets/target.js';
import { chunks } from '../util/collections.js';
import { inParallel } from '../util/concurrency.js';
import { checkRemovals } from './guards.js';
import { asWriter, BATCHES_IN_FLIGHT, type IndexJob, inBatches } from './job.js';
import { withKeySet } from './key-set.js';
import type { Run } from './run.js';
import { reviewStored } from './survey.js';
import { recordSync } from './sync-keys.js';
import type { Result } from './tally.js';
import { Writer } from './writer.js';

/** Deletes the generations in some states, but for one. Under the lock, nobody else is building them. */
export async function dropSpares(
  run: Run,
  job: IndexJob,
  states: GenerationInfo['state'][],
  kept?: string,
): Promise<void> {
  const { index } = job.plan;
  for (const { generation, state } of await run.step(() => index.generations())) {
    if (!states.includes(state) || generation.name === kept) continue;
    await run.step(() => job.lease.confirm().then(() => index.drop(generation)));
  }
}

/** Makes a generation live, with the updates that this process accepted while it was being built. */
export function swapIn(run: Run, job: IndexJob, generation: Generation): Promise<void> {
  const { index } = job.plan;
  const replay = async (touched: string[]): Promise<void> => {
    const previous = touched.length > 0 ? await index.live() : undefined;
    const writer = new Writer(run, job, { generation, previous, isNew: true });
    await inParallel(
      chunks(touched, job.batchSize),
      () => BATCHES_IN_FLIGHT,
      async (keys) => warnOfFailures(run, await writer.sync(keys)),
    );
  };
  return run.wholeStep(() =>
    job.updates.catchUp(job.batchSize, replay, async () => {
      await job.lease.confirm();
      run.abandoned.throwIfAborted();
      await run.timings.during('swap', () => index.promote(generation));
    }),
  );
}

/**
 * Brings a generation that lay idle up to date. It takes out what is no longer selected, and builds what the live one
 * has and it lacks, or what any process wrote there since it was begun. All that is read from the indices themselves.
 */
export function catchUp(
  run: Run,
  job: IndexJob,
  { generation, since }: GenerationInfo,
  { force = false, onResults = async (results: Result[]): Promise<void> => warnOfFailures(run, results) },
): Promise<void> {
  const { plan } = job;
  return withKeySet(async (keys) => {
    const live = await run.step(async () => {
      const fromIdle = await reviewStored(plan, generation, (stamps, owners) => {
        for (const { key, entity } of stamps) keys.put(owners.get(key)?.name === entity ? 'present' : 'behind', [key]);
      });
      const current = await plan.index.live();
      const fromLive = await reviewStored(plan, current, (stamps, owners) => {
        const present = keys.listsOf(stamps.map(({ key }) => key));
        const behind = stamps.filter(({ key, version }) => owners.has(key) && (version > since || !present.has(key)));
        keys.put(
          'behind',
          behind.map(({ key }) => key),
        );
      });
      if (!force) checkRemovals([...fromIdle, ...fromLive]);
      return current;
    });
    const writer = new Writer(run, job, { generation, previous: live, isNew: true });
    await inBatches(job, keys, 'behind', async (batch) => onResults(await run.step(() => writer.syncAnywhere(batch))));
  });
}

/** The rebuild, or the updates' own runs, have counted these keys. */
function warnOfFailures({ tally }: Run, results: Result[]): void {
  const message = 'A document that was updated during the rebuild could not be built again, and is as it was live.';
  for (const { entity, key, outcome } of results) {
    if (typeof outcome !== 'string')
      tally.warn(entity, { code: 'not_rechecked', message, detail: outcome.error.message }, key);
  }
}

/** Swaps in the generation that a reset without a swap left. */
export function promote(run: Run, job: IndexJob, force: boolean): Promise<void> {
  const { index } = job.plan;
  return asWriter(run, [job], async () => {
    const ready = await requireGeneration(run, job, 'ready', 'Build one with index-all --reset --no-swap.');
    if (ready.fingerprint !== index.fingerprint) {
      const message = `${ready.generation.name} was built from another configuration.`;
      throw new OrchestratorError('reset_needed', message, 'Promote it with that configuration, or build it again.');
    }
    await catchUp(run, job, ready, { force, onResults: (results) => recordSync(run, results) });
    await swapIn(run, job, ready.generation);
  });
}

/** Makes the previous generation live again, exactly as it was. */
export function rollback(run: Run, job: IndexJob): Promise<void> {
  return asWriter(run, [job], async () => {
    const { generation } = await requireGeneration(run, job, 'previous', 'There is one after a reset has replaced it.');
    await run.wholeStep(() =>
      job.updates.alone(() => job.lease.confirm().then(() => job.plan.index.promote(generation))),
    );
    const message = `${generation.name} lacks every change since it was replaced. Run index-all to bring it up to date.`;
    run.tally.warn(undefined, { code: 'rolled_back', message });
  });
}

async function requireGeneration(
  run: Run,
  { plan }: IndexJob,
  wanted: GenerationInfo['state'],
  remedy: string,
): Promise<GenerationInfo> {
  const found = (await run.step(() => plan.index.generations())).find(({ state }) => state === wanted);
  if (found) return found;
  throw new OrchestratorError('nothing_to_do', `${plan.index.name} has no ${wanted} generation.`, remedy);
}
