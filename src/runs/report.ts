import type { Warning } from '../documents/document.js';
import type { Batching } from '../documents/trace.js';
import type { Problem } from '../errors.js';

export type RunKind = 'index-all' | 'index-one';
export type RunStatus = 'queued' | 'running' | 'succeeded' | 'partial' | 'failed' | 'cancelled';

export interface Counts {
  /** Keys that the run had to index. Each ends as written, unchanged, failed or, if it vanished meanwhile, skipped. */
  selected: number;
  written: number;
  unchanged: number;
  deleted: number;
  /** Selected values that cannot be keys, such as blank nodes, and keys that vanished during the run. */
  skipped: number;
  failed: number;
}

export interface EntityReport {
  index: string;
  counts: Counts;
  /** How each query was asked. */
  queries: Batching[];
  /** For each predicate that the shapes do not allow, the number of documents that went without it. */
  leftOut: Record<string, number>;
  /** Why the work on its index stopped. */
  error?: Problem;
}

export interface CountedWarning extends Warning {
  entity?: string;
  count: number;
  /** The first document that had it. */
  key?: string;
}

export interface Failure extends Problem {
  entity: string;
  key: string;
}

export interface Report {
  id: string;
  kind: RunKind;
  status: RunStatus;
  /** What the run was asked to do. */
  options: Record<string, unknown>;
  counts: Counts;
  entities: Record<string, EntityReport>;
  warnings: CountedWarning[];
  /** The first hundred. */
  failures: Failure[];
  /** Why the run, or its work on an index, stopped. */
  error?: Problem;
  startedAt?: string;
  finishedAt?: string;
}
