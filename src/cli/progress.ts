import type { Counts, Report, RunHistory, StartedRun } from '../index.js';
import { excerpt } from '../util/text.js';

const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[2K';

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${milliseconds < 9500 ? (milliseconds / 1000).toFixed(1) : seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `elapsedMs` counts from the end of the selection. */
export function progressLine(
  { selected, written, unchanged, failed, missing = 0, stale = 0 }: Counts,
  elapsedMs: number,
): string {
  if (selected === 0) return 'Selecting…';
  const done = Math.min(selected, written + unchanged + failed + missing + stale);
  const filled = Math.floor((BAR_WIDTH * done) / selected);
  const parts = [`${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${done}/${selected}`];
  if (done === selected) parts.push('finishing');
  else if (done > 0 && elapsedMs > 0) {
    parts.push(
      `${Math.round((done * 1000) / elapsedMs)}/s`,
      `${formatDuration((elapsedMs * (selected - done)) / done)} left`,
    );
  }
  if (failed > 0) parts.push(`${failed} failed`);
  return parts.join('  ');
}

/** Draws a bar on standard error while a run lasts, if that is a terminal. */
export async function showProgress(runs: RunHistory, { id, done }: StartedRun): Promise<Report> {
  const { stderr } = process;
  if (!stderr.isTTY) return done;
  let start = performance.now();
  for await (const { counts, waiting } of runs.watch(id)) {
    if (counts.selected === 0) start = performance.now();
    const line = waiting
      ? `Waiting up to ${formatDuration(Date.parse(waiting.until) - Date.now())}: ${excerpt(waiting.message)}`
      : progressLine(counts, performance.now() - start);
    stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
  }
  stderr.write(CLEAR_LINE);
  return done;
}
