import { OrchestratorError } from '../errors.js';
import { findOwners } from '../pipeline/index-plan.js';
import type { Generation, GenerationInfo } from '../targets/target.js';
import { chunks } from '../util/collections.js';
import { checkRemovals } from './guards.js';
import { asWriter, type IndexJob, inBatches } from './job.js';
import { withKeySet } from './key-set.js';
import type { Run } from './run.js';
import { failureOf, type Result } from './tally.js';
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
    await run.wholeStep(() => job.lease.confirm().then(() => index.drop(generation)));
  }
}

/** Makes a generation live, with the single updates that this process accepted while it was being built. */
export function swapIn(run: Run, job: IndexJob, generation: Generation): Promise<void> {
  const { index } = job.plan;
  return run.wholeStep(() =>
    job.updates.alone(async (touched) => {
      const writer = new Writer(job, run.abandoned, { generation, previous: await index.live(), writesAll: true });
      for (const keys of chunks(touched, job.batchSize)) warnOfFailures(run, await writer.sync(keys));
      await job.lease.confirm();
      run.abandoned.throwIfAborted();
      await index.promote(generation);
    }),
  );
}

/**
 * Brings a generation that lay idle up to date with what any process wrote to the live one since it was begun, and
 * takes out what is no longer selected. Both are read from the indices, so no record can have been lost.
 */
export function catchUp(run: Run, job: IndexJob, { generation, since }: GenerationInfo, force = false): Promise<void> {
  const { plan } = job;
  return withKeySet(async (keys) => {
    const live = await run.step(async () => {
      const removals = { of: generation.name, live: 0, removed: 0, emptied: 0 };
      for await (const stamps of generation.scan()) {
        const owners = await findOwners(
          plan,
          stamps.map(({ key }) => key),
        );
        keys.put(
          'behind',
          stamps.filter(({ key, entity }) => owners.get(key)?.name !== entity).map(({ key }) => key),
        );
        removals.live += stamps.length;
        removals.removed += stamps.length - owners.size;
      }
      if (!force) checkRemovals([removals]);
      const current = await plan.index.live();
      for await (const stamps of current?.scan() ?? []) {
        keys.put(
          'behind',
          stamps.filter(({ version }) => version > since).map(({ key }) => key),
        );
      }
      return current;
    });
    const writer = new Writer(job, run.abandoned, { generation, previous: live, writesAll: true });
    await inBatches(job, keys, 'behind', async (batch) =>
      warnOfFailures(run, await run.step(() => writer.sync(batch))),
    );
  });
}

/** The updates' own runs have counted these keys. */
function warnOfFailures({ tally }: Run, results: Result[]): void {
  const message = 'A document that was updated during the rebuild could not be built again, and is as it was live.';
  for (const failure of results.flatMap(failureOf)) {
    tally.warn(failure.entity, { code: 'not_rechecked', message, detail: failure.message }, failure.key);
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
    await catchUp(run, job, ready, force);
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
  const all = await run.step(() => plan.index.generations());
  const [found] = all.filter(({ state }) => state === wanted).sort((a, b) => b.since - a.since);
  if (found) return found;
  throw new OrchestratorError('nothing_to_do', `${plan.index.name} has no ${wanted} generation.`, remedy);
}
