import type { Batching, Counts, Json, Preview, Report, SearchResult } from '../index.js';
import { formatProblem } from './output.js';
import { formatDuration } from './progress.js';

const SHOWN_FAILURES = 10;
const SHOWN_LEFT_OUT = 5;

function formatCounts(counts: Counts): string {
  const shown = Object.entries(counts).filter(([name, count]) => count > 0 || name === 'selected');
  return shown.map(([name, count]) => `${count} ${name}`).join(', ');
}

const formatBatching = ({ form, reason }: Partial<Batching>): string =>
  `${form === 'single' ? 'one URI at a time' : `batched as ${form}`}${reason ? `: ${reason}` : ''}`;

export function formatReport(report: Report): string {
  const { kind, status, options, counts, failures, error } = report;
  const took = formatDuration(Date.parse(report.finishedAt ?? '') - Date.parse(report.startedAt ?? ''));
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
  for (const { entity, message, count, key, detail } of report.warnings) {
    lines.push(`Warning${entity ? ` for ${entity}` : ''} (${count}): ${message}`);
    if (key) lines.push(`  First in ${key}${detail ? `: ${detail}` : ''}`);
  }
  lines.push(
    ...failures
      .slice(0, SHOWN_FAILURES)
      .map((failure) => `Failed: ${JSON.stringify(failure.key)}: ${formatProblem(failure)}`),
  );
  lines.push(...more(counts.failed - SHOWN_FAILURES, ''));
  lines.push(...[...errors.values()].map((problem) => `Error: ${formatProblem(problem)}`));
  return lines.join('\n');
}

function more(count: number, indent: string): string[] {
  return count > 0 ? [`${indent}and ${count} more (see --json)`] : [];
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
