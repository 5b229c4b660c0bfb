import { hasCode, OrchestratorError } from '../errors.js';
import { Failed } from '../pipeline/entity.js';
import { findOwners } from '../pipeline/index-plan.js';
import { invalidIri, isIri } from '../rdf/iri.js';
import type { Generation } from '../targets/target.js';
import { checkRemovals } from './guards.js';
import { asWriter, type Effort, type IndexJob, inBatches } from './job.js';
import { withKeySet } from './key-set.js';
import type { Report } from './report.js';
import type { Run } from './run.js';
import { reviewStored } from './survey.js';
import type { Result, Tally } from './tally.js';
import { Writer, type WriterOptions } from './writer.js';

const PAGE_SIZE = 5000;

/** A sync finds out only as it goes which keys are selected. */
export function countSelected(tally: Tally, results: Result[]): void {
  for (const { entity, outcome } of results) {
    const isRemoval = typeof outcome === 'string' ? outcome === 'deleted' : outcome.step === 'remove';
    if (!isRemoval) tally.count(entity, 'selected');
  }
}

export function recordSync(run: Run, results: Result[]): Promise<void> {
  countSelected(run.tally, results);
  return run.record(results);
}

export interface Synced {
  results: Result[];
  /** Missing if there is no live index, and none is needed. */
  generation?: Generation;
}

/** Makes the live index agree with the store about some legal IRIs. */
export async function syncLive(run: Effort, job: IndexJob, keys: string[], options: WriterOptions): Promise<Synced> {
  const { plan, lease } = job;
  const version = lease.nextVersion();
  const [owners, live] = await Promise.all([findOwners(plan, keys), plan.index.live()]);
  if (owners.size === 0 && !live) return { results: [] };
  const sync = async (generation: Generation, some: string[]): Promise<Synced> => ({
    results: await new Writer(run, job, { ...options, generation }).sync(some, { owners, version }),
    generation,
  });
  let generation: Generation;
  try {
    generation = await plan.index.open(live);
  } catch (error) {
    if (!live || !hasCode(error, 'reset_needed')) throw error;
    // A removal needs no mapping, so it goes through even where the index awaits a reset.
    const removed = await sync(
      live,
      keys.filter((key) => !owners.has(key)),
    );
    if (owners.size === 0) return removed;
    throw error;
  }
  return sync(generation, keys);
}

/** Makes one index agree with the store about one legal IRI, searchable on return. */
export function indexOne(run: Run, job: IndexJob, uri: string): Promise<void> {
  const update = async (): Promise<void> => {
    const synced = await syncLive(run, job, [uri], { renewsVersions: true, isUrgent: true });
    await recordSync(run, synced.results);
    await synced.generation?.refresh();
  };
  return job.lease.hold(
    'short',
    (acquire) => acquire(),
    () => job.updates.apply([uri], true, update),
  );
}

/** Does again the keys that failed in an earlier run. */
export function retryFailures(run: Run, job: IndexJob, earlier: Report, force: boolean): Promise<void> {
  const { plan } = job;
  return withKeySet(async (keys) => {
    for (let offset = 0; ; offset += PAGE_SIZE) {
      const page = await run.history.findings(earlier.id, 'failure', offset, PAGE_SIZE);
      const own = page.filter(({ entity }) => plan.entities.some(({ name }) => name === entity));
      keys.put('failed', own.map(({ key }) => key).filter(isIri));
      // The store cannot be asked about an illegal IRI, so it fails as it did.
      const illegal = own.filter(({ key }) => !isIri(key));
      await recordSync(
        run,
        illegal.map(({ entity, key }) => ({ entity, key, outcome: new Failed('select', invalidIri(key)) })),
      );
      if (page.length < PAGE_SIZE) break;
    }
    await asWriter(run, [job], async () => {
      const generation = await run.step(() => writtenBy(earlier, job));
      if (!force)
        checkRemovals(
          await run.step(() =>
            reviewStored(
              plan,
              generation,
              () => {},
              (some) => keys.listsOf(some),
            ),
          ),
        );
      const writer = new Writer(run, job, { generation });
      await inBatches(job, keys, 'failed', async (batch) =>
        recordSync(run, await run.step(() => writer.syncAnywhere(batch))),
      );
      await run.step(() => generation.refresh());
    });
  });
}

/** Never a new one, which would go live with only the keys that had failed. */
async function writtenBy({ options }: Report, { plan: { index } }: IndexJob): Promise<Generation> {
  const all = await index.generations();
  const waiting = all.find(({ state, fingerprint }) => state === 'ready' && fingerprint === index.fingerprint);
  if (waiting && options.swap === false) return waiting.generation;
  if (all.some(({ state }) => state === 'live')) return index.open();
  throw new OrchestratorError('nothing_to_do', `What that run built of ${index.name} is gone.`, 'Run index-all.');
}
