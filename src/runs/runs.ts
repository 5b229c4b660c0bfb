import pLimit from 'p-limit';
import type { Logger, RunHistory } from '../api.js';
import { OrchestratorError } from '../errors.js';
import type { Report } from './report.js';
import type { Run } from './run.js';

/** Of each kind, so that a stream of single updates does not push out the last rebuild. */
const KEPT_RUNS = 100;
const MAX_WAITING = { 'index-all': 20, 'index-one': 1000 };

/** Starts runs and remembers them. Runs over whole indices take turns; single updates go on beside them. */
export class Runs implements RunHistory {
  private readonly runs = new Map<string, Run>();
  private readonly unfinished = new Map<Run, Promise<Report>>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly logger?: Logger) {}

  start(run: Run, work: () => Promise<void>): Promise<Report> {
    const ofKind = [...this.runs.values()].filter(({ kind }) => kind === run.kind);
    const finished = ofKind.filter((other) => !this.unfinished.has(other));
    if (ofKind.length - finished.length >= MAX_WAITING[run.kind]) {
      const message = `${MAX_WAITING[run.kind]} ${run.kind} runs are already waiting.`;
      throw new OrchestratorError('busy', message, 'Try again when some have finished.');
    }
    for (const { id } of finished.slice(0, -KEPT_RUNS)) this.runs.delete(id);
    const perform = (): Promise<Report> => run.perform(work);
    const done = (run.kind === 'index-one' ? perform() : this.inTurn(perform)).then((report) => {
      this.unfinished.delete(run);
      const { id, kind, status, counts, error } = report;
      this.logger?.[status === 'succeeded' ? 'info' : 'warn']({ run: id, counts, error }, `${kind} ${status}`);
      return report;
    });
    this.runs.set(run.id, run);
    this.unfinished.set(run, done);
    return done;
  }

  async list(): Promise<Report[]> {
    return [...this.runs.values()].reverse().map((run) => run.report());
  }

  async get(id: string): Promise<Report | undefined> {
    return this.runs.get(id)?.report();
  }

  /** Cancels the long runs, lets the single updates finish, and waits for both. */
  async close(): Promise<void> {
    for (const run of this.unfinished.keys()) if (run.kind !== 'index-one') run.cancel();
    await Promise.all(this.unfinished.values());
  }
}
