import { formatProblem } from '../errors.js';
import type { Json } from '../util/json.js';
import type { CaseDifference, CaseResult } from './api.js';

const LINE_LENGTH = 100;

export function headline({ path, message }: CaseDifference): string {
  return `${path}: ${message}`;
}

/** The lines that tell a person why a case failed. */
export function describeFailure({ differences, error, warnings, notes }: CaseResult): string[] {
  return [
    ...differences.flatMap((one) => [
      headline(one),
      ...describeValue('  expected: ', one.expected),
      ...describeValue('  actual:   ', one.actual),
    ]),
    ...(error ? formatProblem(error).split('\n') : []),
    ...warnings.map(({ code, message, detail }) => `Warning: ${message}${detail ? ` ${detail}` : ''} [${code}]`),
    ...notes.map((note) => `Note: ${note}`),
  ];
}

/** As JSON, which tells 7 from "7", and shows spaces at the ends. */
function describeValue(label: string, value: Json | undefined): string[] {
  const short = value === undefined ? '(nothing)' : JSON.stringify(value);
  const lines = short.length > LINE_LENGTH ? JSON.stringify(value, null, 2).split('\n') : [short];
  return lines.map((line, i) => (i === 0 ? label : ' '.repeat(label.length)) + line);
}
