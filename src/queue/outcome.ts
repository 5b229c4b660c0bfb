import { OrchestratorError, type Problem } from '../errors.js';
import { blankReport, isHandedOn, type Report } from '../runs/report.js';
import type { Runs } from '../runs/runs.js';
import { pause } from '../util/concurrency.js';

const LOOK_EVERY_MS = 50;

interface Watch {
  runs: Pick<Runs, 'get'>;
  /** While the server is away, the copy of the runs may lack one that has just begun. */
  isCurrent(): boolean;
  /** Tells of an outage that has begun. Gives when to stop waiting, and why. */
  noteOutage(report: Report): { until: number; error: Problem };
  /** Asks the leader to continue the interrupted runs. */
  resume(): Promise<unknown>;
  /** Aborts when this process closes. */
  signal: AbortSignal;
}

const CLOSED = new OrchestratorError(
  'closed',
  'This process was closed before the run had ended.',
  'The run goes on, or is continued by the next leader. `runs` shows it.',
).toJSON();
const FORGOTTEN = new OrchestratorError(
  'not_found',
  'The queue no longer has this run.',
  'Turn on `appendonly` in its server, and start the run again.',
).toJSON();

/** The last report of a run, through any changes of leader. `first` is its end under the first, if that is known here. */
export async function outcomeOf(
  id: string,
  first: Promise<Report> | undefined,
  { runs, resume, signal, isCurrent, noteOutage }: Watch,
): Promise<Report> {
  let report = await first;
  let outage: ReturnType<Watch['noteOutage']> | undefined;
  while (!report?.finishedAt || isHandedOn(report)) {
    const known = report ?? blankReport(id, 'index-all');
    if (signal.aborted) return known.finishedAt ? known : { ...known, error: CLOSED };
    outage = isCurrent() ? undefined : (outage ?? noteOutage(known));
    if (outage && Date.now() > outage.until) return { ...known, error: outage.error };
    if (known.finishedAt) await resume().catch(() => {});
    if (report) await pause(LOOK_EVERY_MS, signal).catch(() => {});
    const get = isCurrent() ? runs.get(id) : Promise.resolve(known);
    report = await get.then(
      (found) =>
        found ?? {
          ...known,
          status: 'failed',
          error: FORGOTTEN,
          resumable: undefined,
          finishedAt: new Date().toISOString(),
        },
      () => known,
    );
  }
  return report;
}
