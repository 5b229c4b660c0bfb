import { formatProblem } from '../errors.js';
import type { Counts, Report } from '../index.js';
import { formatBatching } from '../inspect/wording.js';
import { durationOf, formatDuration } from '../runs/progress.js';
import { canRetry } from '../runs/report.js';
import { formatFailures } from './failures.js';

const SHOWN_DIFFERENCES = 10;
const SHOWN_TIMINGS = 5;
const SHOWN_LEFT_OUT = 5;

function formatCounts(counts: Counts): string {
  const shown = Object.entries(counts).filter(([, count]) => count > 0);
  return shown.map(([name, count]) => `${count} ${name}`).join(', ') || 'no document concerned';
}

export function formatRuns(reports: Report[]): string {
  const lines = reports.map(
    ({ id, startedAt = '', kind, status, counts, resumable }) =>
      `${id}  ${startedAt.slice(0, 19).padEnd(19)}  ${kind.padEnd(9)}  ${status.padEnd(9)}  ${formatCounts(counts)}${resumable ? ' (can be resumed)' : ''}`,
  );
  return lines.join('\n') || 'No runs yet.';
}

function formatDifferences({ differences = [], fields = {}, counts }: Report, most: number): string[] {
  const { missing = 0, stale = 0, orphaned = 0, foreign = 0 } = counts;
  const named = differences
    .slice(0, most)
    .map(
      ({ kind, key, fields: paths }) =>
        `${kind}: ${JSON.stringify(key)}${paths?.length ? ` (${paths.join(', ')})` : ''}`,
    );
  const rows = Object.entries(fields).map(([path, { unequal, onlyBuilt, onlyStored }]) => [
    unequal,
    onlyBuilt,
    onlyStored,
    path,
  ]);
  const table = rows.length > 0 ? [['unequal', 'only built', 'only stored', 'field'], ...rows] : [];
  return [
    ...named,
    ...more(missing + stale + orphaned + foreign - named.length, ''),
    ...table.map(
      (row) =>
        `${row
          .slice(0, 3)
          .map((cell) => String(cell).padStart(12))
          .join('')}  ${row[3]}`,
    ),
  ];
}

/** The largest shares, once there is enough time to share out. */
function formatTimings({ steps, facets }: Report['timings']): string[] {
  const parts = [...Object.entries(steps), ...Object.entries(facets)].sort(([, a], [, b]) => b - a);
  const total = parts.reduce((sum, [, ms]) => sum + ms, 0);
  const shares = parts.slice(0, SHOWN_TIMINGS).map(([name, ms]) => `${name} ${Math.round((100 * ms) / total)}%`);
  return total < 1000 ? [] : [`  time: ${shares.join(', ')}`];
}

/** `isWhole` names every failure and difference. */
export function formatReport(report: Report, isWhole = false): string {
  const { id, kind, status, options, counts, error, retriedBy } = report;
  const took = formatDuration(durationOf(report));
  const lines = [
    `${kind} ${status} in ${took}${options.dryRun ? ' (dry run: nothing was changed)' : ''}: ${formatCounts(counts)}`,
  ];
  if (options.reset && options.limit) lines.push('With --limit the new index is a trial, and was not swapped in.');
  const errors = new Map(error && [[error.message, error]]);
  for (const [name, entity] of Object.entries(report.entities)) {
    lines.push(`  ${name} → ${entity.index}: ${formatCounts(entity.counts)}`);
    const slow = kind === 'index-all' ? entity.queries.filter(({ form }) => form === 'single') : [];
    lines.push(...slow.map((query) => `    ${query.name} is asked ${formatBatching(query)}`));
    const leftOut = Object.entries(entity.leftOut).sort(([, a], [, b]) => b - a);
    const shown = leftOut
      .slice(0, SHOWN_LEFT_OUT)
      .map(([predicate, count]) => `    not in the shapes: <${predicate}> (${count})`);
    lines.push(...shown, ...more(leftOut.length - shown.length, '    '));
    if (entity.error) errors.set(entity.error.message, entity.error);
  }
  lines.push(...formatTimings(report.timings));
  for (const { entity, message, count, key, detail } of report.warnings) {
    lines.push(`Warning${entity ? ` for ${entity}` : ''} (${count}): ${message}`);
    if (key) lines.push(`  First in ${key}${detail ? `: ${detail}` : ''}`);
  }
  const failures = formatFailures(report, isWhole);
  const rest = more(counts.failed - failures.shown, '');
  const differences = formatDifferences(report, isWhole ? Infinity : SHOWN_DIFFERENCES);
  for (const line of [...failures.lines, ...rest, ...differences]) lines.push(line);
  lines.push(...[...errors.values()].map((problem) => `Error: ${formatProblem(problem)}`));
  if (retriedBy) lines.push(`Its failures were tried again in the run ${retriedBy}`);
  else if (canRetry(report))
    lines.push(`To ${report.resumable ? 'continue' : 'try the failures again'}: index-orchestrator retry ${id}`);
  else if (status !== 'succeeded') lines.push(`Run ${id}`);
  return lines.join('\n');
}

function more(count: number, indent: string): string[] {
  return count > 0 ? [`${indent}and ${count} more (see \`runs RUN\` or --json)`] : [];
}
