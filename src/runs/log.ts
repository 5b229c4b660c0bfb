import type { Logger } from '../api.js';
import type { NewFailure } from './failures.js';
import { durationOf } from './progress.js';
import type { Report } from './report.js';

/** In one run. The line of its end has the counts. */
const LOGGED_OF_A_CAUSE = 10;
const MAX_KEY_LENGTH = 1000;

type Named = Pick<Report, 'id' | 'kind'>;

/** Hears what the runs of this process do. Each line that it logs has `run`. */
export class RunLog {
  constructor(
    private readonly logger: Logger | undefined,
    private readonly onEnd: (report: Report) => void,
  ) {}

  started({ id, kind, options }: Named & Pick<Report, 'options'>): void {
    this.logger?.info({ run: id, kind, options }, `${kind} started`);
  }

  paused({ id, kind }: Named, { code, message, until }: NonNullable<Report['waiting']>): void {
    this.logger?.warn({ run: id, kind, code, reason: message, until }, `${kind} paused`);
  }

  /** Once they are saved, so that each id in the log has its record. */
  failed({ id: run }: Named, failures: NewFailure[]): void {
    for (const { failure, position } of failures) {
      if (position > LOGGED_OF_A_CAUSE) continue;
      const { id, cause, entity, key, step, code } = failure;
      const fields = { run, failure: id, cause, entity, key: key.slice(0, MAX_KEY_LENGTH), step, code };
      this.logger?.warn(fields, 'document failed');
    }
  }

  ended(report: Report): void {
    const { id, kind, status, counts, error } = report;
    const causes = report.causes.length > 0 ? Object.fromEntries(report.causes.map((c) => [c.id, c.count])) : undefined;
    this.onEnd(report);
    this.logger?.[status === 'succeeded' ? 'info' : 'warn'](
      { run: id, kind, status, ms: durationOf(report), counts, causes, error },
      `${kind} ${status}`,
    );
  }
}
