import type { FeedStatus, Logger, RunHistory, StartedRun, Starter } from '../api.js';
import type { Parts } from '../assembly.js';
import { Changes, type ChangesParts } from '../changes/changes.js';
import type { History } from '../runs/history.js';
import type { RunLog } from '../runs/log.js';
import type { WorkerStatus } from '../status/api.js';

/** What starts a run. The arguments are checked already, and are plain data. */
export interface Orders extends Starter {
  indexOne(request: { uri: string; entity?: string }): Promise<StartedRun>;
}

export interface Surroundings {
  parts: Parts;
  log: RunLog;
  logger?: Logger;
}

/** Where runs are recorded and done: in one process with a state folder, or across the processes of a queue. */
export interface Mode {
  readonly history: History;
  readonly changes: Changes;
  readonly runs: RunHistory;
  readonly orders: Orders;
  /** What the feeds and the workers report, wherever they run. */
  around(): Promise<{ feeds: FeedStatus[]; workers?: WorkerStatus[] }>;
  follow(): Promise<void>;
  work(): Promise<void>;
  /** Also closes the stores and the target, which ends whatever still waits for a stalled one. */
  close(): Promise<void>;
}

export function changesOf(
  { parts: { plans, loaded }, log }: Surroundings,
  own: Pick<ChangesParts, 'history' | 'wake' | 'holdUps'>,
): Changes {
  const { changes, indexing } = loaded.config;
  return new Changes(plans, {
    ...own,
    log,
    mostWaiting: changes.max_waiting,
    batchSize: indexing.orchestrator.batch_size,
  });
}
