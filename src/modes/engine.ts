import type { Changes, HoldUp } from '../changes/changes.js';
import { Follower, type FollowerParts } from '../changes/follower.js';
import { History } from '../runs/history.js';
import type { Crew, IndexJob } from '../runs/job.js';
import { Lease } from '../runs/lease.js';
import { Operations } from '../runs/operations.js';
import type { Presence } from '../runs/presence.js';
import type { Report } from '../runs/report.js';
import { Runs } from '../runs/runs.js';
import { Updates } from '../runs/updates.js';
import type { Transactions } from '../storage/database.js';
import { briefly } from '../util/concurrency.js';
import type { Orders, Surroundings } from './mode.js';

export interface EngineParts {
  database: Transactions;
  presence: Presence;
  changes: Changes;
  crew?: Crew;
}

/** Does the runs and works off the changes: for the life of a lone process, or for as long as one leads a queue. */
export class Engine {
  readonly runs: Runs;
  readonly orders: Orders;
  private readonly jobs: IndexJob[];
  private readonly followers: Follower[];
  private readonly abandoning = new AbortController();

  constructor({ parts, log, logger }: Surroundings, { database, presence, changes, crew }: EngineParts) {
    const { loaded, plans, stores, target } = parts;
    const { batch_size, max_document_bytes, keep_runs, outage_timeout } = loaded.config.indexing.orchestrator;
    const history = new History(database, presence, keep_runs);
    this.runs = new Runs({ history, patienceMs: outage_timeout, log });
    this.jobs = plans.map((plan) => ({
      plan,
      scope: plan.entities,
      lease: new Lease(plan.index, presence),
      updates: new Updates(),
      batchSize: batch_size,
      maxDocumentBytes: max_document_bytes,
      crew,
    }));
    const operations = new Operations(this.jobs, { stores, target, runs: this.runs, history });
    this.orders = ordersOf(operations, changes);
    const forFollowers: FollowerParts = {
      plans,
      queue: changes.queue,
      runs: this.runs,
      abandoned: this.abandoning.signal,
      refresh: () => stores.refresh(),
      startPass: (entity) => operations.pass(entity),
      onProgress: () => this.wake(),
      onTrouble: (index, error) => logger?.warn({ index, error }, 'changes are held up'),
    };
    this.followers = this.jobs.map((job) => new Follower(job, forFollowers));
  }

  wake(): void {
    for (const follower of this.followers) follower.wake();
  }

  holdUps(): HoldUp[] {
    return this.followers.flatMap(({ index, trouble }) =>
      trouble ? { index, problem: trouble.problem, since: trouble.since } : [],
    );
  }

  /** Gives the work under way some time, and lets go of the locks. `ended` may still wait for a stalled server. */
  async stop(drainMs: number): Promise<{ ended: Promise<unknown> }> {
    const ended = Promise.all([this.runs.close(drainMs), ...this.followers.map((follower) => follower.stop())]);
    await briefly(ended, drainMs);
    this.abandoning.abort();
    await Promise.all(this.jobs.map(({ lease }) => lease.release()));
    return { ended };
  }
}

function ordersOf(operations: Operations, changes: Changes): Orders {
  const withDependents = async (report: Report): Promise<Report> => {
    if (report.kind === 'retry') await changes.acceptDependents(report).catch(() => {});
    return report;
  };
  return {
    indexAll: (options = {}) => operations.indexAll(options),
    indexOne: (request) => operations.indexOne(request),
    verify: (options = {}) => operations.verify(options),
    async retry(id, options) {
      const run = await operations.retry(id, options?.force);
      return { id: run.id, done: run.done.then(withDependents) };
    },
    promote: (index, options) => operations.swap('promote', index, options?.force),
    rollback: (index) => operations.swap('rollback', index),
    interrupted: () => operations.resumeInterrupted(),
  };
}
