import type { Entity } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { inParallel } from '../util/concurrency.js';
import type { KeySet } from './key-set.js';
import type { Lease } from './lease.js';
import type { Run } from './run.js';
import type { Done, Task } from './task.js';
import type { Updates } from './updates.js';

/** Enough to keep store, this process and target busy at once. */
export const BATCHES_IN_FLIGHT = 4;

/** A run, or a batch of changes. */
export type Effort = Pick<Run, 'abandoned' | 'timings'>;

/** The workers of other processes. */
export interface Crew {
  /** How many batches keep them all busy; 0 if there is none. */
  readonly width: number;
  /** A task that is `lost` may have been done in part. One that is `declined` has not been begun. */
  ask(index: string, task: Task, effort: Effort): Promise<Done | 'lost' | 'declined'>;
}

/** One index as runs see it. */
export interface IndexJob {
  plan: IndexPlan;
  /** The entities of the plan that the run is for. */
  scope: Entity[];
  lease: Lease;
  updates: Updates;
  batchSize: number;
  maxDocumentBytes: number;
  crew?: Crew;
}

/** Does a long run's work as the only process that writes to some indices. */
export function asWriter(run: Run, [job, ...others]: IndexJob[], work: () => Promise<void>): Promise<void> {
  if (!job) return work();
  return job.lease.hold(
    'long',
    (acquire) => run.step(acquire),
    () => job.updates.watching(() => asWriter(run, others, work)),
  );
}

export function inBatches(
  { batchSize, crew }: IndexJob,
  keys: KeySet,
  list: string,
  work: (batch: string[]) => Promise<void>,
  limit?: number,
): Promise<void> {
  return inParallel(keys.batches(list, batchSize, limit), () => crew?.width || BATCHES_IN_FLIGHT, work);
}
