import { randomUUID } from 'node:crypto';
import type { Warning } from '../documents/document.js';
import { asError, type OrchestratorError, type Problem } from '../errors.js';
import type { Entity } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { getOrAdd } from '../util/collections.js';
import type { CountedWarning, Counts, EntityReport, Failure, Report, RunKind, RunStatus } from './report.js';

const MAX_FAILURES = 100;
const MAX_KINDS_OF_WARNING = 200;
const MAX_LEFT_OUT = 1000;

const noCounts = (): Counts => ({ selected: 0, written: 0, unchanged: 0, deleted: 0, skipped: 0, failed: 0 });

interface EntityTally extends Omit<EntityReport, 'queries' | 'leftOut'> {
  entity: Entity;
  leftOut: Map<string, number>;
}

/** The record of one piece of work, of bounded size however many documents it has. */
export class Run {
  readonly id = randomUUID();
  readonly counts = noCounts();
  status: RunStatus = 'queued';
  private readonly stop = new AbortController();
  private readonly entities = new Map<string, EntityTally>();
  private readonly warnings = new Map<string, CountedWarning>();
  private readonly failures: Failure[] = [];
  private error: Problem | undefined;
  private startedAt: string | undefined;
  private finishedAt: string | undefined;

  constructor(
    readonly kind: RunKind,
    private readonly options: Record<string, unknown>,
    plans: IndexPlan[],
  ) {
    for (const { index, entities } of plans) {
      for (const entity of entities) {
        this.entities.set(entity.name, { entity, index: index.name, counts: noCounts(), leftOut: new Map() });
      }
    }
  }

  get signal(): AbortSignal {
    return this.stop.signal;
  }

  cancel(): void {
    this.stop.abort();
  }

  /** Never throws: what goes wrong is in the report. */
  async perform(work: () => Promise<void>): Promise<Report> {
    this.status = 'running';
    this.startedAt = new Date().toISOString();
    try {
      this.signal.throwIfAborted();
      await work();
      const { written, unchanged, deleted, failed } = this.counts;
      const outcome = failed === 0 ? 'succeeded' : written + unchanged + deleted > 0 ? 'partial' : 'failed';
      this.status = this.error ? 'failed' : outcome;
    } catch (error) {
      this.status = this.signal.aborted ? 'cancelled' : 'failed';
      if (!this.signal.aborted) this.error ??= asError(error).toJSON();
    }
    this.finishedAt = new Date().toISOString();
    return this.report();
  }

  /** Does the work on one index. If it fails, the run fails, but the other indices still get their turn. */
  async isolate<T>({ entities }: IndexPlan, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.signal.throwIfAborted();
      const problem = asError(error).toJSON();
      this.error ??= problem;
      for (const tally of this.entities.values()) if (entities.includes(tally.entity)) tally.error = problem;
      return undefined;
    }
  }

  /** `entity` may be missing, or no longer configured, for a document that is removed. */
  count(entity: string | undefined, outcome: keyof Counts, amount = 1): void {
    this.counts[outcome] += amount;
    const tally = this.entities.get(entity ?? '');
    if (tally) tally.counts[outcome] += amount;
  }

  fail(entity: string, key: string, error: OrchestratorError): void {
    this.count(entity, 'failed');
    if (this.failures.length < MAX_FAILURES) this.failures.push({ entity, key, ...error.toJSON() });
  }

  warn(entity: string | undefined, warning: Warning, key?: string, amount = 1): void {
    const id = `${entity} ${warning.message}`;
    const isListed = this.warnings.has(id) || this.warnings.size < MAX_KINDS_OF_WARNING;
    const first = (): CountedWarning =>
      isListed
        ? { ...warning, entity, key, count: 0 }
        : { code: 'more', message: 'Warnings of other kinds.', count: 0 };
    getOrAdd(this.warnings, isListed ? id : '', first).count += amount;
  }

  leaveOut(entity: string, predicates: Iterable<string>): void {
    const counts = this.entities.get(entity)?.leftOut;
    for (const predicate of predicates) {
      if (counts && (counts.size < MAX_LEFT_OUT || counts.has(predicate)))
        counts.set(predicate, (counts.get(predicate) ?? 0) + 1);
    }
  }

  report(): Report {
    const { id, kind, status, options, counts, failures, error, startedAt, finishedAt } = this;
    const entities = [...this.entities].map(([name, { entity, leftOut, ...tally }]) => [
      name,
      { ...tally, queries: entity.batching, leftOut: Object.fromEntries(leftOut) },
    ]);
    const warnings = [...this.warnings.values()];
    const report = { id, kind, status, options, counts, entities: Object.fromEntries(entities), warnings, failures };
    // A copy without undefined values, the same as over HTTP.
    return JSON.parse(JSON.stringify({ ...report, error, startedAt, finishedAt }));
  }
}
