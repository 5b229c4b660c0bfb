import { formatProblem } from '../errors.js';
import type { Failure, FailureRecord, Report } from '../index.js';

const SHOWN_CAUSES = 10;
const SHOWN_OF_A_CAUSE = 3;

const named = ({ key, step }: Failure): string => `Failed: ${JSON.stringify(key)} at ${step}`;

export function formatFailureRecord(record: FailureRecord): string {
  const { entity, run, at, detail } = record;
  const lines = [`${named(record)}: ${formatProblem(record)}`, `Entity ${entity}, run ${run}, ${at}`];
  return [...lines, ...(detail ? ['', detail] : [])].join('\n');
}

/** Each cause once, with its first keys or, with `isWhole`, all of them and their ids. */
export function formatFailures({ causes, failures }: Report, isWhole: boolean): { lines: string[]; shown: number } {
  const lines: string[] = [];
  let shown = 0;
  for (const cause of isWhole ? causes : causes.slice(0, SHOWN_CAUSES)) {
    const own = failures.filter((failure) => failure.cause === cause.id);
    const isAlone = cause.count === 1 && own[0];
    shown += cause.count;
    if (isAlone) lines.push(`${named(isAlone)}: ${formatProblem(isAlone)}`);
    else lines.push(`Failed: ${cause.count} of ${cause.entity} at ${cause.step}, such as: ${formatProblem(cause)}`);
    if (isWhole) for (const { id, key } of own) lines.push(`  failure ${id}  ${JSON.stringify(key)}`);
    else if (!isAlone) lines.push(...own.slice(0, SHOWN_OF_A_CAUSE).map(({ key }) => `  ${JSON.stringify(key)}`));
  }
  return { lines, shown };
}
