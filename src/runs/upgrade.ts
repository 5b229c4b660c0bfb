import type { Sql } from '../storage/database.js';
import { Causes } from './causes.js';
import { doneBatch } from './done.js';
import { newFailure } from './failures.js';
import type { Failure, Report } from './report.js';
import { isInScope, Standings } from './standings.js';

/** Gives stored failures their ids and causes, and works out the standings from the reports that are kept. */
export function addCausesAndStandings(sql: Sql): void {
  const standings = new Standings(sql);
  for (const { number, saved_at } of sql.prepare('SELECT number, saved_at FROM runs ORDER BY saved_at, number').all()) {
    const report: Report = JSON.parse(sql.prepare('SELECT report FROM runs WHERE number = ?').get(number).report);
    const causes = new Causes();
    const failures = identify(sql, number, causes);
    Object.assign(report, { failures: failures.slice(0, report.failures.length), causes: causes.toJSON() });
    const wentToItsEnd =
      report.finishedAt && report.kind !== 'changes' && report.status !== 'cancelled' && !report.error;
    for (const [name, entity] of Object.entries(report.entities))
      if (wentToItsEnd && isInScope(report, name)) entity.isComplete = true;
    sql
      .prepare('UPDATE runs SET report = ?, kind = ?, status = ? WHERE number = ?')
      .run(JSON.stringify(report), report.kind, report.status, number);
    standings.noteFailures(report, failures, saved_at);
    if (report.finishedAt) standings.noteEnd(report);
  }
}

function identify(sql: Sql, run: number, causes: Causes): Failure[] {
  const rows: { row: number; json: string }[] = sql
    .prepare("SELECT rowid AS row, json FROM findings WHERE run = ? AND type = 'failure' ORDER BY rowid")
    .all(run);
  const update = sql.prepare('UPDATE findings SET json = ?, id = ?, cause = ? WHERE rowid = ?');
  return rows.map(({ row, json }) => {
    const { failure } = newFailure(JSON.parse(json), causes);
    update.run(JSON.stringify(failure), failure.id, failure.cause, row);
    return failure;
  });
}

/** Makes a batch of each key that an interrupted run had finished. */
export function doneKeysToBatches(sql: Sql): void {
  const add = sql.prepare('INSERT INTO done VALUES (NULL, ?, ?, ?)');
  for (const row of sql.prepare('SELECT * FROM done_keys').all())
    add.run(row.run, row.entity, JSON.stringify(doneBatch([row.key], [row])[0]));
  sql.exec('DROP TABLE done_keys');
}
