/* The console's bundle has this file too, so it imports only types. */
import type { Counts, Report, Sample } from './report.js';

/** Long enough to even out batches, and short enough to show that a run has slowed down. */
const RECENT_MS = 10_000;

export interface Progress {
  done: number;
  /** 0 until the selection has ended. */
  total: number;
  perSecond?: number;
  leftMs?: number;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${milliseconds < 9500 ? (milliseconds / 1000).toFixed(1) : seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** So far, if it has not ended. */
export function durationOf({ startedAt, finishedAt }: Pick<Report, 'startedAt' | 'finishedAt'>): number {
  return startedAt ? Math.max(0, (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt)) : 0;
}

/** The selected keys that have an outcome. A repair counts a key twice, and a removal that fails was not selected. */
export function doneOf({ selected, written, unchanged, failed, missing = 0, stale = 0 }: Counts): number {
  return Math.min(selected, written + unchanged + failed + missing + stale);
}

/** The rate is the recent one while the run lasts, and its average afterwards. */
export function progressOf(report: Report): Progress {
  const { counts, expected = 0, samples = [], finishedAt } = report;
  const done = doneOf(counts);
  if (finishedAt) {
    const tookMs = durationOf(report);
    return { done, total: counts.selected, ...(done > 0 && tookMs > 0 && { perSecond: (done * 1000) / tookMs }) };
  }
  const total = Math.max(counts.selected, expected);
  const perSecond = recentRate(samples);
  if (perSecond === undefined) return { done, total };
  return { done, total, perSecond, ...(perSecond > 0 && { leftMs: ((total - done) * 1000) / perSecond }) };
}

function recentRate(samples: Sample[]): number | undefined {
  const last = samples.at(-1);
  if (!last?.done) return undefined;
  // The time of the selection says nothing about the rest.
  const first = samples.filter(({ ms, done }) => done === 0 || ms <= last.ms - RECENT_MS).at(-1) ?? samples[0];
  return first && first.ms < last.ms ? ((last.done - first.done) * 1000) / (last.ms - first.ms) : undefined;
}
