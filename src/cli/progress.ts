import type { Report, RunHistory, StartedRun } from '../index.js';
import { formatDuration, progressOf } from '../runs/progress.js';
import { excerpt } from '../util/text.js';

const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[2K';

export function progressLine(report: Report): string {
  const { done, total, perSecond, leftMs } = progressOf(report);
  if (total === 0) return 'Selecting…';
  const filled = Math.floor((BAR_WIDTH * done) / total);
  const parts = [`${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${done}/${total}`];
  if (done === total) parts.push('finishing');
  else if (perSecond && leftMs) parts.push(`${Math.round(perSecond)}/s`, `${formatDuration(leftMs)} left`);
  if (report.counts.failed > 0) parts.push(`${report.counts.failed} failed`);
  return parts.join('  ');
}

/** Draws a bar on standard error while a run lasts, if that is a terminal. */
export async function showProgress(runs: RunHistory, { id, done }: StartedRun): Promise<Report> {
  const { stderr } = process;
  if (!stderr.isTTY) return done;
  for await (const report of runs.watch(id)) {
    const { waiting } = report;
    const line = waiting
      ? `Waiting up to ${formatDuration(Date.parse(waiting.until) - Date.now())}: ${excerpt(waiting.message)}`
      : progressLine(report);
    stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
  }
  stderr.write(CLEAR_LINE);
  return done;
}
