import type { Problem } from '../errors.js';
import type { RunMark } from '../status/api.js';
import type { Sql } from '../storage/database.js';
import { type EntityReport, type Failure, isTrial, type Report, statusOf } from './report.js';

/** An index-all that went through all the documents of an entity. */
interface Build extends RunMark {
  began: number;
}

/** What the runs have made of one entity. It is kept apart from their reports, which are pruned. */
interface Saved {
  /** The last build of each generation. */
  live?: Build;
  ready?: Build;
  previous?: Build;
  lastWrite?: RunMark;
  /** An index-all since `live`. */
  stopped?: { run: string; problem: Problem };
}

export interface Standing extends Saved {
  /** Documents whose last attempt failed. */
  failed: number;
  /** The run behind `stopped` or the last of those failures, if it is still kept. */
  troubledRun?: string;
}

const LISTED = 'IN (SELECT value FROM json_each(?))';

/** Whether a run's failures are those of documents that should be in the index. */
function isInEarnest({ kind, options }: Report): boolean {
  return !isTrial(options) && (kind !== 'verify' || Boolean(options.repair));
}

/** The report of an index-all also lists the entities that only share an index with the one that was asked for. */
export function isInScope({ kind, options }: Report, entity: string): boolean {
  return kind !== 'index-all' || !options.entity || Boolean(options.reset) || options.entity === entity;
}

/** The standing of each entity, within a transaction. */
export class Standings {
  constructor(private readonly sql: Sql) {}

  of(entity: string): Standing {
    const { sql } = this;
    const saved = this.saved(entity);
    const { failed } = sql.prepare('SELECT count(*) AS failed FROM failing WHERE entity = ?').get(entity);
    const last = sql.prepare('SELECT run, at FROM failing WHERE entity = ? ORDER BY at DESC LIMIT 1').get(entity);
    const newest = sql.prepare('SELECT id FROM runs WHERE id IN (?, ?) ORDER BY number DESC');
    return { ...saved, failed, troubledRun: newest.get(saved.stopped?.run ?? null, last?.run ?? null)?.id };
  }

  noteFailures(report: Report, failures: Failure[], at = Date.now()): void {
    if (failures.length === 0 || !isInEarnest(report)) return;
    const put = this.sql.prepare('REPLACE INTO failing VALUES (?, ?, ?, ?)');
    for (const { entity, key } of failures) put.run(entity, key, report.id, at);
  }

  /** For keys that have been done again. Those that failed again are noted afterwards. */
  forget(entities: string[], keys: string[]): void {
    this.sql
      .prepare(`DELETE FROM failing WHERE entity ${LISTED} AND key ${LISTED}`)
      .run(JSON.stringify(entities), JSON.stringify(keys));
  }

  /** Once for each ending. */
  noteEnd(report: Report): void {
    if (report.options.dryRun) return;
    for (const [entity, own] of Object.entries(report.entities)) {
      const before = this.saved(entity);
      const after = advance(before, report, entity, own);
      const json = JSON.stringify(after);
      if (json !== JSON.stringify(before)) this.sql.prepare('REPLACE INTO standings VALUES (?, ?)').run(entity, json);
      if (own.isComplete && isInEarnest(report)) this.forgetRedone(report, entity, before.ready);
    }
  }

  /** Drops the failures from before a run of the documents that it has done again. A resumed run began anew. */
  private forgetRedone(report: Report, entity: string, ready: Build | undefined): void {
    const { kind, options } = report;
    const drop = ({ run, began }: Build, which = 'true', ...parameters: unknown[]): void =>
      void this.sql
        .prepare(`DELETE FROM failing WHERE entity = ? AND (+at < ? OR (+at = ? AND run != ?)) AND ${which}`)
        .run(entity, began, began, run, ...parameters.map(String));
    const own = buildOf(report);
    const retried = `key IN (SELECT json ->> 'key' FROM findings
      WHERE run = (SELECT number FROM runs WHERE id = ?) AND type = 'failure')`;
    if (kind === 'index-one') drop(own, 'key = ?', options.uri);
    else if (kind === 'retry') drop(own, retried, options.run);
    else if (kind === 'promote' && ready) drop(ready);
    else if (kind === 'verify' || (kind === 'index-all' && options.swap !== false)) drop(own);
  }

  private saved(entity: string): Saved {
    return JSON.parse(this.sql.prepare('SELECT json FROM standings WHERE entity = ?').get(entity)?.json ?? '{}');
  }
}

function buildOf({ id, startedAt, finishedAt = '' }: Report): Build {
  return { run: id, at: finishedAt, began: Date.parse(startedAt ?? finishedAt) };
}

function advance(before: Saved, report: Report, entity: string, { isComplete, counts, error }: EntityReport): Saved {
  const { id, kind, options } = report;
  const { live, ready, previous } = before;
  const build = buildOf(report);
  const lastWrite = { run: id, at: build.at };
  if (kind === 'rollback') return isComplete ? { ...before, live: previous, previous: live, lastWrite } : before;
  if (kind === 'promote') {
    // It has caught up with what a later index-all wrote to the live generation.
    const newer = ready && ready.began >= (live?.began ?? 0) ? ready : live;
    return isComplete ? { live: newer, previous: live, lastWrite } : before;
  }
  const isBeside = options.reset || (options.swap === false && ready);
  const after = counts.written + counts.deleted > 0 && !isBeside ? { ...before, lastWrite } : before;
  if (kind !== 'index-all' || isTrial(options) || !isInScope(report, entity)) return after;
  if (!isComplete) {
    const problem = error ?? report.error;
    return problem ? { ...after, stopped: { run: id, problem } } : after;
  }
  const success = statusOf(counts) === 'failed' ? undefined : build;
  if (options.swap === false) return { ...after, ready: success };
  if (!options.reset) return { ...after, live: success ?? live, stopped: undefined };
  // An earlier attempt at this run may have made the swap.
  return { live: success ?? live, previous: live?.run === id ? previous : live, lastWrite };
}
