import { formatProblem } from '../errors.js';
import type { Explanation, FieldChange, IndexExplanation, Json, Preview, Warning } from '../index.js';
import { formatBatching, lacking, REASONS, STATES } from '../inspect/wording.js';
import { excerpt } from '../util/text.js';

const SHOWN = 20;

const formatWarning = ({ message, detail }: Warning): string => `Warning: ${message}${detail ? ` ${detail}` : ''}`;

function some(title: string, lines: string[]): string[] {
  const rest = lines.length > SHOWN ? [`and ${lines.length - SHOWN} more (see --json)`] : [];
  return lines.length > 0
    ? [title, ...[...lines.slice(0, SHOWN), ...rest].map((line) => line.replace(/^/gm, '  '))]
    : [];
}

export function formatPreview({ selected, entity, document, queries, timings, warnings, error }: Preview): string {
  const times = [...Object.entries(timings.steps), ...Object.entries(timings.facets)].map(
    ([name, ms]) => `${name} ${ms} ms`,
  );
  // A lookup is the same query for each value.
  const shown = queries.filter(({ name }, i) => queries.findIndex((other) => other.name === name) === i);
  return [
    ...shown.map((query) => {
      const count = queries.filter(({ name }) => name === query.name).length;
      const notes = [query.form && formatBatching(query), count > 1 && `the first of ${count}`].filter(Boolean);
      return `# ${query.name}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}\n${query.query.trim()}\n`;
    }),
    ...(document ? [JSON.stringify(document, null, 2)] : []),
    ...warnings.map(formatWarning),
    ...(error ? [`Error: ${formatProblem(error)}`] : []),
    ...(entity ? [`Time: ${times.join(', ')}`] : []),
    ...(entity ? [selected ? `Selected by ${entity}.` : `Not selected by ${entity}, so it is not indexed.`] : []),
  ].join('\n');
}

function formatChange({ path, built, stored }: FieldChange): string {
  const listed = (label: string, values: Json[]): string[] =>
    values.map((value) => `  ${label} ${excerpt(JSON.stringify(value), 150)}`);
  const lines = [...listed('- live: ', lacking(stored, built)), ...listed('+ store:', lacking(built, stored))];
  return [
    lines.length > 0 ? path : `${path}: ${stored.length} values live, ${built.length} from the store`,
    ...lines,
  ].join('\n');
}

function formatIndex(one: IndexExplanation): string {
  const { index, entity, whyNot = {}, state, writtenAt, lastError, error, differences, leftOut, warnings } = one;
  const lines = [
    ...(entity
      ? [`Selected by ${entity}.`]
      : Object.entries(whyNot).map(([name, why]) => `Not selected by ${name}. ${why}`)),
    `${STATES[state]}${writtenAt ? ` It was last written at ${writtenAt}.` : ''}`,
    ...(state === 'stale' && differences.length === 0
      ? ['Its fields are equal, but their order, the context or the mapping is not.']
      : []),
    ...some('Differences:', differences.map(formatChange)),
    ...(error ? [`It cannot be built now: ${formatProblem(error)}`] : []),
    lastError
      ? `Last error, at ${lastError.at} in run ${lastError.run}: ${formatProblem(lastError)}`
      : 'No run that is kept has failed on it.',
    ...warnings.map(formatWarning),
    ...Object.entries(REASONS).flatMap(([reason, title]) =>
      some(
        title,
        leftOut.flatMap((one) => (one.reason === reason ? excerpt(one.triple, 300) : [])),
      ),
    ),
  ];
  return [`In ${index}:`, ...lines.map((line) => line.replace(/^/gm, '  '))].join('\n');
}

export function formatExplanation({ indices }: Explanation): string {
  return indices
    .toSorted((a, b) => Number(b.selected) - Number(a.selected))
    .map(formatIndex)
    .join('\n');
}
