import { OrchestratorError } from '../errors.js';
import type { Workplace } from './build.js';
import type { Effort, IndexJob } from './job.js';
import { type Done, perform, type Task } from './task.js';

/** A batch that ends every worker that takes it must not go round for ever. */
const MOST_LOSSES = 5;

/** Somebody waits for work that `isUrgent`, so it gives way to nothing. */
export function workplaceOf({ abandoned, timings }: Effort, job: IndexJob, isUrgent = false): Workplace {
  return {
    plan: job.plan,
    maxDocumentBytes: job.maxDocumentBytes,
    timings,
    giveWay: async () => (isUrgent ? undefined : job.updates.giveWay()),
    confirm: () => job.lease.confirm().then(() => abandoned.throwIfAborted()),
  };
}

/** Has a worker do a task, or does it here if none can. `nextTask` is called for each attempt. */
export async function dispatch<Of extends Task>(
  effort: Effort,
  job: IndexJob,
  nextTask: () => Of | Promise<Of>,
): Promise<Done<Of>> {
  for (let losses = 1; job.crew && job.crew.width > 0; losses++) {
    const done = await job.crew.ask(job.plan.index.name, await nextTask(), effort);
    if (done === 'declined') break;
    if (done !== 'lost') return done as Done<Of>;
    if (losses < MOST_LOSSES) continue;
    const remedy = 'See in their logs why they stop, such as for lack of memory. Then retry this run.';
    throw new OrchestratorError(
      'too_many_failures',
      `${losses} workers stopped while they had the same batch.`,
      remedy,
    );
  }
  return (await perform(await nextTask(), workplaceOf(effort, job))) as Done<Of>;
}
