import type { ChangesStatus } from '../api.js';
import type { Problem } from '../errors.js';

export interface ServerStatus {
  /** `sparql`, a name under `stores`, `queue`, `elasticsearch`, or `index` for the embedded one. */
  name: string;
  ok: boolean;
  error?: Problem;
}

export interface Readiness {
  /** Every store and the target answer. */
  ready: boolean;
  servers: ServerStatus[];
}

/** A run, and when it ended. */
export interface RunMark {
  run: string;
  at: string;
}

/**
 * The first that holds. `unknown`: its index cannot be read. `failing`: there is a `problem`, or `failed` documents.
 * `unbuilt`: it has no documents, and no index-all has succeeded. `behind`: a change has waited for over a minute.
 */
export type Health = 'unknown' | 'failing' | 'unbuilt' | 'behind' | 'ok';

export interface EntityStatus {
  name: string;
  index: string;
  health: Health;
  /** Those that a search finds. Missing if the index cannot be read. */
  documents?: number;
  /** The last index-all that went through all its documents and left them live, whether or not some failed. */
  lastSuccess?: RunMark;
  /** The last run of any kind that wrote or removed one of its live documents. */
  lastWrite?: RunMark;
  /** Documents that failed in or since `lastSuccess`, and that no later run has mended. */
  failed: number;
  /** Why its index cannot be read or is gone, its changes are held up, or an index-all since `lastSuccess` stopped. */
  problem?: Problem;
  /** The newest run that is behind `problem` or `failed`, while it is kept. */
  troubledRun?: string;
  /** Changes that wait for its index. */
  waiting: number;
  /** The age of the oldest of them, or 0. */
  lagMs: number;
}

export interface IndexStatus {
  name: string;
  /** The name of the generation in each state. A `ready` one can be promoted, and a `previous` one rolled back to. */
  generations: { live?: string; building?: string; ready?: string; previous?: string };
}

export interface WorkerStatus {
  id: string;
  /** Its host and process id. */
  name: string;
  /** Of its configuration. */
  fingerprint: string;
  startedAt: string;
  /** How many batches it takes at once, and how many it has now. */
  slots: number;
  busy: number;
  /** Those that it has been given since it started. */
  documents: number;
  /** Why it takes no batches. */
  problem?: Problem;
}

/** What is indexed, whether it is fresh, and what went wrong. */
export interface Status extends Readiness {
  entities: EntityStatus[];
  indices: IndexStatus[];
  changes: ChangesStatus;
  /** With a `queue`. */
  workers?: WorkerStatus[];
}
