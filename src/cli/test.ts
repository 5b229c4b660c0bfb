import { describeFailure } from '../cases/describe.js';
import { type CaseResult, type CasesReport, runCases } from '../index.js';
import { groupBy } from '../util/collections.js';
import { type CommonOptions, configFile, show } from './options.js';

export interface TestOptions extends CommonOptions {
  update?: boolean;
  junit?: string;
}

function formatCase(result: CaseResult): string[] {
  const { status, name, file, line } = result;
  if (status === 'passed') return [`  ok    ${name}`];
  return [`  FAIL  ${name} (${file}:${line})`, ...describeFailure(result).map((text) => `        ${text}`)];
}

/** A failed case shows its own notes. Those of the others tend to repeat, so each is said once. */
function formatNotes(cases: CaseResult[]): string[] {
  const noted = cases.flatMap(({ status, name, notes }) =>
    status === 'passed' ? notes.map((note) => ({ name, note })) : [],
  );
  return [...groupBy(noted, ({ note }) => note)].map(
    ([note, some]) => `Note on ${some.length === 1 ? `"${some[0]?.name}"` : `${some.length} cases`}: ${note}`,
  );
}

function formatReport({ cases, counts, written }: CasesReport): string {
  return [
    ...[...groupBy(cases, ({ file }) => file)].flatMap(([file, own]) => [file, ...own.flatMap(formatCase)]),
    '',
    ...formatNotes(cases),
    ...written.map((file) => `Wrote ${file}`),
    `${counts.passed} passed, ${counts.failed} failed.`,
  ].join('\n');
}

export async function testCommand(args: string[], options: TestOptions): Promise<number> {
  const report = await runCases(configFile(options), { cases: args, update: options.update, junit: options.junit });
  show(report, formatReport, options);
  return report.status === 'passed' ? 0 : 1;
}
