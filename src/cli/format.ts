import type { Batching, Counts, EntityInfo, Json, Preview, Report, SearchResult } from '../index.js';
import { canRetry } from '../runs/report.js';
import { formatProblem } from './output.js';
import { formatDuration } from './progress.js';

const SHOWN_FAILURES = 10;
const SHOWN_TIMINGS = 5;
const SHOWN_LEFT_OUT = 5;

function formatCounts(counts: Counts): string {
  const shown = Object.entries(counts).filter(([, count]) => count > 0);
  return shown.map(([name, count]) => `${count} ${name}`).join(', ') || 'no document concerned';
}

const formatBatching = ({ form, reason }: Partial<Batching>): string =>
  `${form === 'single' ? 'one URI at a time' : `batched as ${form}`}${reason ? `: ${reason}` : ''}`;

export function formatCheck({ entities }: { entities: EntityInfo[] }): string {
  const lines = entities.flatMap(({ name, index, queries, following }) => [
    `${name} → ${index}`,
    ...queries.map((query) => `  ${query.name} is asked ${formatBatching(query)}`),
    ...following.map(({ name: file, reason }) =>
      reason
        ? `  ${file}: all documents are built again for ${reason}`
        : `  ${file}: a change is followed to the documents that read it`,
    ),
  ]);
  return [...lines, 'The configuration is sound.'].join('\n');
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

/** `most` is how many failures and differences to name. */
export function formatReport(report: Report, most = SHOWN_FAILURES): string {
  const { id, kind, status, options, counts, failures, error } = report;
  const took = formatDuration(
    (Date.parse(report.finishedAt ?? '') || Date.now()) - (Date.parse(report.startedAt ?? '') || Date.now()),
  );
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
  lines.push(
    ...failures
      .slice(0, most)
      .map((failure) => `Failed: ${JSON.stringify(failure.key)} at ${failure.step}: ${formatProblem(failure)}`),
  );
  lines.push(...more(counts.failed - most, ''), ...formatDifferences(report, most));
  lines.push(...[...errors.values()].map((problem) => `Error: ${formatProblem(problem)}`));
  if (canRetry(report))
    lines.push(`To ${report.resumable ? 'continue' : 'try the failures again'}: index-orchestrator retry ${id}`);
  else if (status !== 'succeeded') lines.push(`Run ${id}`);
  return lines.join('\n');
}

function more(count: number, indent: string): string[] {
  return count > 0 ? [`${indent}and ${count} more (see \`runs RUN\` or --json)`] : [];
}

export function formatPreview({ selected, entity, document, queries, warnings, error }: Preview): string {
  return [
    ...queries.map(
      (query) => `# ${query.name}${query.form ? ` (${formatBatching(query)})` : ''}\n${query.query.trim()}\n`,
    ),
    ...(document ? [JSON.stringify(document, null, 2)] : []),
    ...warnings.map(({ message, detail }) => `Warning: ${message}${detail ? ` ${detail}` : ''}`),
    ...(error ? [`Error: ${formatProblem(error)}`] : []),
    ...(entity ? [selected ? `Selected by ${entity}.` : `Not selected by ${entity}, so it is not indexed.`] : []),
  ].join('\n');
}

/** The prose of a document, likely titles first. */
function texts(value: Json): string[] {
  if (typeof value === 'string') return /^[a-z][\w+.-]*:\S+$/i.test(value) ? [] : [value];
  if (typeof value !== 'object' || value === null) return [];
  const isTitle = (key: string): number => Number(/(title|label|name|headline|^en)$/i.test(key));
  return Object.entries(value)
    .filter(([key]) => !['@context', '@type', '@language', '_orchestrator'].includes(key))
    .sort(([a], [b]) => isTitle(b) - isTitle(a))
    .flatMap(([, child]) => texts(child));
}

export function formatHits({ total, hits }: SearchResult): string {
  const lines = hits.map(({ id, entity, index, document }) => {
    const [title = ''] = texts(document);
    return `${document['@id'] ?? id}  (${entity ?? index})\n  ${title.replace(/\s+/g, ' ').slice(0, 100)}`;
  });
  return [...lines, `${hits.length < total ? `${hits.length} of ` : ''}${total} ${total === 1 ? 'hit' : 'hits'}`].join(
    '\n',
  );
}

/** A word that finds the first hit, and needs no escape in a URL or a shell. */
export function sampleWord({ hits: [hit] }: SearchResult): string | undefined {
  return texts(hit?.document ?? null)
    .flatMap((text) => text.toLowerCase().split(' '))
    .find((word) => /^[a-z]{4,}$/.test(word));
}
