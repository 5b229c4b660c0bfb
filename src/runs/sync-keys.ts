import { findOwners } from '../pipeline/index-plan.js';
import { isIri } from '../rdf/iri.js';
import type { Generation } from '../targets/target.js';
import { checkRemovals } from './guards.js';
import { asWriter, type IndexJob, inBatches } from './job.js';
import { withKeySet } from './key-set.js';
import type { Run } from './run.js';
import type { Result } from './tally.js';
import { Writer } from './writer.js';

const PAGE_SIZE = 5000;

/** Records the results of a sync, which finds out only as it goes which keys are selected. */
export function recordSync(run: Run, results: Result[]): Promise<void> {
  for (const { entity, outcome } of results) {
    if (typeof outcome === 'string' ? outcome !== 'deleted' : outcome.step !== 'remove')
      run.tally.count(entity, 'selected');
  }
  return run.record(results);
}

/** Makes one index agree with the store about one legal IRI, searchable on return. */
export function indexOne(run: Run, job: IndexJob, uri: string): Promise<void> {
  const { plan, lease, updates } = job;
  const update = async (isBesideRun: boolean): Promise<void> => {
    const version = lease.nextVersion();
    const owners = await findOwners(plan, [uri]);
    // A removal needs no mapping, so it goes through even where the index awaits a reset.
    const generation = await (owners.size > 0 ? plan.index.open() : plan.index.live());
    if (!generation) return;
    const results = await new Writer(job, run.abandoned, { generation, writesAll: isBesideRun }).sync([uri], {
      owners,
      version,
    });
    await recordSync(run, results);
    await generation.refresh();
  };
  return lease.hold(
    'short',
    (acquire) => acquire(),
    () => updates.apply(uri, update),
  );
}

/** Does again the keys that failed in an earlier run. */
export function retryFailures(run: Run, job: IndexJob, earlier: string, force: boolean): Promise<void> {
  const { plan } = job;
  const entities = new Set(plan.entities.map(({ name }) => name));
  return withKeySet(async (keys) => {
    for (let offset = 0; ; offset += PAGE_SIZE) {
      const failures = await run.history.findings(earlier, 'failure', offset, PAGE_SIZE);
      keys.put(
        'failed',
        failures.filter(({ entity }) => entities.has(entity)).map(({ key }) => key),
      );
      if (failures.length < PAGE_SIZE) break;
    }
    if (keys.size('failed') === 0) return;
    await asWriter(run, [job], async () => {
      const generation = await run.step(() => plan.index.open());
      if (!force) await run.step(() => guardSync(job, generation, (some) => keys.listsOf(some)));
      const writer = new Writer(job, run.abandoned, { generation });
      await inBatches(job, keys, 'failed', async (batch) => {
        // An illegal IRI cannot be asked about, and fails as it did.
        const [first] = plan.entities;
        const illegal = first
          ? await run.step(() =>
              writer.write(
                first,
                batch.filter((key) => !isIri(key)),
              ),
            )
          : undefined;
        await recordSync(run, [
          ...(illegal?.results ?? []),
          ...(await run.step(() => writer.sync(batch.filter(isIri)))),
        ]);
      });
      await run.step(() => generation.refresh());
    });
  });
}

/** The removal guard, for a sync of those of a generation's keys that `listed` knows. */
async function guardSync(
  { plan }: IndexJob,
  generation: Generation,
  listed: (keys: string[]) => Map<string, string>,
): Promise<void> {
  const removals = { of: plan.index.name, live: 0, removed: 0, emptied: 0 };
  for await (const stamps of generation.scan()) {
    const keys = [...listed(stamps.map(({ key }) => key)).keys()];
    removals.live += stamps.length;
    removals.removed += keys.length - (await findOwners(plan, keys)).size;
  }
  checkRemovals([removals]);
}
