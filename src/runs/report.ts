import type { Warning } from '../documents/document.js';
import type { TimeSpent } from '../documents/timings.js';
import type { Batching, Step } from '../documents/trace.js';
import type { Problem } from '../errors.js';
import type { Json } from '../util/json.js';

export const RUN_KINDS = ['index-all', 'index-one', 'changes', 'retry', 'verify', 'promote', 'rollback'] as const;
export const RUN_STATUSES = ['queued', 'running', 'succeeded', 'partial', 'failed', 'cancelled'] as const;
export type RunKind = (typeof RUN_KINDS)[number];
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface Counts {
  /** Keys that the run had to look at. */
  selected: number;
  written: number;
  unchanged: number;
  deleted: number;
  /** Selected values that cannot be keys, such as blank nodes, and keys that vanished during the run. */
  skipped: number;
  failed: number;
  /** In verify: selected, but not in the index. */
  missing?: number;
  /** In verify: stored otherwise than it would be built. */
  stale?: number;
  /** In verify: ours, but no longer selected. */
  orphaned?: number;
  /** In verify: neither ours nor selected. These are named, but never changed. */
  foreign?: number;
}

export interface EntityReport {
  index: string;
  counts: Counts;
  /** How each query was asked. */
  queries: Batching[];
  /** For each predicate that the shapes do not allow, the number of documents that went without it. */
  leftOut: Record<string, number>;
  /** The run has done all that it was to do for this entity. Runs of changes do not say. */
  isComplete?: boolean;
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
  /** Joins this short record, the line in the log and the detailed record. */
  id: string;
  /** The `id` of its cause. */
  cause: string;
  entity: string;
  key: string;
  step: Step;
}

/** The failures of a run that differ only in the document that they name. */
export interface Cause extends Problem {
  id: string;
  entity: string;
  step: Step;
  count: number;
}

export interface PastFailure extends Failure {
  run: string;
  /** When that run ended, or was last saved. */
  at: string;
}

export interface FailureRecord extends PastFailure {
  /** What the message leaves out, such as the whole answer of a server, or a stack. */
  detail?: string;
}

/** How far a run was at one moment. */
export interface Sample {
  /** Since `startedAt`. */
  ms: number;
  /** Keys that had an outcome. */
  done: number;
}

/** The values at one dotted path of two documents. */
export interface FieldChange {
  path: string;
  built: Json[];
  stored: Json[];
}

export interface Difference {
  kind: 'missing' | 'stale' | 'orphaned' | 'foreign';
  index: string;
  entity?: string;
  key: string;
  /** Of a stale document, the dotted paths that differ. */
  fields?: string[];
}

/** In how many documents a field is only in the one that was built, only in the stored one, or in both but unequal. */
export interface FieldDifferences {
  onlyBuilt: number;
  onlyStored: number;
  unequal: number;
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
  /** All failures by cause, the most frequent first. Each has the message of its first failure. */
  causes: Cause[];
  /** Of an index-all, a verify or a retry: at most 60, evenly spread. */
  samples?: Sample[];
  /** Of a retry, which counts `selected` as it goes: the failures that it has to go through. */
  expected?: number;
  /** The run that did its failures again. */
  retriedBy?: string;
  /** In verify: the first hundred. */
  differences?: Difference[];
  /** In verify, by dotted path. */
  fields?: Record<string, FieldDifferences>;
  timings: TimeSpent;
  /** Why the run, or its work on an index, stopped. */
  error?: Problem;
  /** The run is paused by an outage, and gives up at `until`. */
  waiting?: { code: Problem['code']; message: string; until: string };
  /** `retry` goes on where it stopped. */
  resumable?: boolean;
  startedAt?: string;
  finishedAt?: string;
}

/** Of a run that went to its end. */
export function statusOf({ written, unchanged, deleted, failed }: Counts): RunStatus {
  return failed === 0 ? 'succeeded' : written + unchanged + deleted > 0 ? 'partial' : 'failed';
}

/** A run that can only look, or that stops early on purpose. It is never resumed. */
export function isTrial({ dryRun, limit }: { dryRun?: unknown; limit?: unknown }): boolean {
  return Boolean(dryRun) || limit !== undefined;
}

/** Whether the run can be continued, or has writes that failed. */
export function canRetry({ kind, options, counts, error, resumable, finishedAt }: Report): boolean {
  if (!finishedAt || isTrial(options) || (kind === 'verify' && !options.repair)) return false;
  return Boolean(resumable) || counts.failed > 0 || (kind === 'index-one' && error !== undefined);
}

/** Of a run that has not begun. */
export function blankReport(id: string, kind: RunKind): Report {
  const counts = { selected: 0, written: 0, unchanged: 0, deleted: 0, skipped: 0, failed: 0 };
  const timings = { steps: {}, facets: {} };
  return {
    id,
    kind,
    status: 'queued',
    options: {},
    counts,
    entities: {},
    warnings: [],
    failures: [],
    causes: [],
    timings,
  };
}

/** Whether the run has only lost its process, and is continued under its id by the next service. */
export function isHandedOn({ resumable, error }: Report): boolean {
  return Boolean(resumable) && error?.code === 'interrupted';
}
