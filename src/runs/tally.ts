import type { Warning } from '../documents/document.js';
import type { Problem } from '../errors.js';
import type { Entity, Failed } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { getOrAdd } from '../util/collections.js';
import { interned } from '../util/text.js';
import { Causes } from './causes.js';
import { detailOf, type NewFailure, newFailure } from './failures.js';
import type { CountedWarning, Counts, Difference, EntityReport, Failure, FieldDifferences, Report } from './report.js';

const MAX_LISTED = 100;
const MAX_KINDS_OF_WARNING = 200;
const MAX_NAMES = 1000;

/** What became of one key. */
export interface Result {
  key: string;
  entity: string;
  outcome: 'written' | 'unchanged' | 'deleted' | 'skipped' | Failed;
  warnings?: Warning[];
  leftOut?: Iterable<string>;
}

interface EntityTally extends Omit<EntityReport, 'queries' | 'leftOut'> {
  entity: Entity;
  leftOut: Map<string, number>;
}

/** The numbers of a run, of bounded size however many documents it has. */
export class Tally {
  readonly counts: Counts;
  private readonly entities = new Map<string, EntityTally>();
  private readonly warnings = new Map<string, CountedWarning>();
  private readonly failures: Failure[] = [];
  private readonly causes = new Causes();
  private readonly differences: Difference[] = [];
  private readonly fields = new Map<string, FieldDifferences>();

  constructor(
    plans: IndexPlan[],
    private readonly compares: boolean,
  ) {
    const zero = (): Counts => ({
      ...{ selected: 0, written: 0, unchanged: 0, deleted: 0, skipped: 0, failed: 0 },
      ...(compares && { missing: 0, stale: 0, orphaned: 0, foreign: 0 }),
    });
    this.counts = zero();
    for (const { index, entities } of plans) {
      for (const entity of entities)
        this.entities.set(entity.name, { entity, index: index.name, counts: zero(), leftOut: new Map() });
    }
  }

  /** For a run whose numbers are kept in its report between steps. */
  static continuing(plans: IndexPlan[], report: Report): Tally {
    const tally = new Tally(plans, false);
    tally.causes.restore(report.causes);
    tally.addNumbers(report);
    tally.failures.push(...report.failures);
    return tally;
  }

  /** Adds all that another report has counted. Gives, by id, the cause that each of its own has joined. */
  include(report: Report): Record<string, string> {
    this.addNumbers(report);
    const joined = Object.fromEntries(report.causes.map((cause) => [cause.id, this.causes.include(cause).id]));
    for (const failure of report.failures.slice(0, MAX_LISTED - this.failures.length))
      this.failures.push({ ...failure, cause: joined[failure.cause] as string });
    return joined;
  }

  private addNumbers({ counts, entities, warnings }: Report): void {
    const addCounts = (to: Counts, from: Counts): void => {
      for (const name of Object.keys(to) as (keyof Counts)[]) to[name] = (to[name] ?? 0) + (from[name] ?? 0);
    };
    addCounts(this.counts, counts);
    for (const [name, other] of Object.entries(entities)) {
      const own = this.entities.get(name);
      if (!own) continue;
      addCounts(own.counts, other.counts);
      for (const [predicate, count] of Object.entries(other.leftOut))
        own.leftOut.set(predicate, (own.leftOut.get(predicate) ?? 0) + count);
    }
    for (const { entity, key, count, ...warning } of warnings) this.warn(entity, warning, key, count);
  }

  /** Takes over what an interrupted attempt found in the documents that it finished in some indices. */
  restore({ warnings, entities }: Report, indices: string[]): void {
    for (const [name, tally] of this.entities) {
      if (!indices.includes(tally.index)) continue;
      tally.leftOut = new Map(Object.entries(entities[name]?.leftOut ?? {}));
      for (const { entity, key, count, ...warning } of warnings)
        if (key && entity === name) this.warn(entity, warning, key, count);
    }
  }

  /** `entity` may be missing, or no longer configured, for a document that is removed. */
  count(entity: string | undefined, outcome: keyof Counts, amount = 1): void {
    for (const counts of [this.counts, this.entities.get(entity ?? '')?.counts]) {
      if (counts) counts[outcome] = (counts[outcome] ?? 0) + amount;
    }
  }

  /** Gives the failures among them, which the caller has to save. */
  add(results: Result[]): NewFailure[] {
    const failures: NewFailure[] = [];
    for (const result of results) {
      this.addOutcome(result);
      const { key, entity, outcome } = result;
      if (typeof outcome === 'string') continue;
      const { step, error } = outcome;
      const one = newFailure({ entity, key, step, ...error.toJSON() }, this.causes, detailOf(error));
      if (this.failures.length < MAX_LISTED) this.failures.push(one.failure);
      failures.push(one);
    }
    return failures;
  }

  private addOutcome({ key, entity, outcome, warnings = [], leftOut = [] }: Result): void {
    this.count(entity, typeof outcome === 'string' ? outcome : 'failed');
    for (const warning of warnings) this.warn(entity, warning, key);
    const counts = this.entities.get(entity)?.leftOut;
    for (const predicate of leftOut) {
      if (counts && (counts.size < MAX_NAMES || counts.has(predicate)))
        counts.set(counts.has(predicate) ? predicate : interned(predicate), (counts.get(predicate) ?? 0) + 1);
    }
  }

  differ(difference: Difference, fields: [string, keyof FieldDifferences][] = []): void {
    this.count(difference.entity, difference.kind);
    if (this.differences.length < MAX_LISTED) this.differences.push(difference);
    for (const [path, how] of fields) {
      const name = this.fields.size < MAX_NAMES || this.fields.has(path) ? path : '(others)';
      getOrAdd(this.fields, name, () => ({ onlyBuilt: 0, onlyStored: 0, unequal: 0 }))[how]++;
    }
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

  complete(entities: Entity[]): void {
    for (const tally of this.entities.values()) if (entities.includes(tally.entity)) tally.isComplete = true;
  }

  blame({ entities }: IndexPlan, problem: Problem): void {
    for (const tally of this.entities.values()) if (entities.includes(tally.entity)) tally.error = problem;
  }

  toJSON(): Pick<Report, 'counts' | 'entities' | 'warnings' | 'failures' | 'causes' | 'differences' | 'fields'> {
    const entities = [...this.entities].map(([name, { entity, leftOut, ...tally }]) => [
      name,
      { ...tally, queries: entity.batching, leftOut: Object.fromEntries(leftOut) },
    ]);
    return {
      counts: this.counts,
      entities: Object.fromEntries(entities),
      warnings: [...this.warnings.values()],
      failures: this.failures,
      causes: this.causes.toJSON(),
      ...(this.compares && { differences: this.differences, fields: Object.fromEntries(this.fields) }),
    };
  }
}
