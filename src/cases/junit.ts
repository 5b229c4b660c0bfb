import type { Problem } from '../errors.js';
import { formatProblem } from '../errors.js';
import { groupBy } from '../util/collections.js';
import type { CaseResult } from './api.js';
import { describeFailure, headline } from './describe.js';

type Attributes = Record<string, string | number | undefined>;

const PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>';
const TITLE = 'index-orchestrator test';
/** XML 1.0 cannot hold most of these, even as references, and a log viewer would obey the others. */
const UNWRITABLE = /[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/gu;

const reference = (character: string): string => `&#${character.charCodeAt(0)};`;

function escapeText(text: string): string {
  const spelled = text.replace(UNWRITABLE, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return spelled.replace(/[&<>]/g, reference);
}

/** `content` is XML already. */
function element(name: string, attributes: Attributes, content = ''): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escapeText(String(value)).replace(/["\t\n]/g, reference)}"`,
  );
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

const onLines = (elements: string[]): string => `\n${elements.join('\n')}\n`;
const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);
const documentOf = (totals: Attributes, suites: string[]): string =>
  `${PROLOGUE}\n${element('testsuites', { name: TITLE, ...totals }, onLines(suites))}\n`;

function totalsOf(cases: CaseResult[]): Attributes {
  return {
    tests: cases.length,
    failures: cases.filter(({ status }) => status === 'failed').length,
    errors: 0,
    time: seconds(cases.reduce((sum, { durationMs }) => sum + durationMs, 0)),
  };
}

function testCase(result: CaseResult): string {
  const { name, file, line, status, differences, error, notes, durationMs } = result;
  const message = error?.message ?? differences.slice(0, 1).map(headline).join();
  const content =
    status === 'failed'
      ? element(
          'failure',
          { message, type: error?.code ?? 'difference' },
          escapeText(describeFailure(result).join('\n')),
        )
      : notes.length > 0
        ? element('system-out', {}, escapeText(notes.join('\n')))
        : '';
  return element('testcase', { name, classname: file, file, line, time: seconds(durationMs) }, content);
}

/** A suite for each case file. */
export function junitOf(cases: CaseResult[]): string {
  const suites = [...groupBy(cases, ({ file }) => file)].map(([name, own]) =>
    element('testsuite', { name, ...totalsOf(own) }, onLines(own.map(testCase))),
  );
  return documentOf(totalsOf(cases), suites);
}

/** For a run that had no results, so that no CI system shows those of an earlier one. */
export function junitOfFault(problem: Problem): string {
  const { code, message, file, line } = problem;
  const totals = { tests: 1, failures: 0, errors: 1, time: seconds(0) };
  const error = element('error', { message, type: code }, escapeText(formatProblem(problem)));
  const test = element(
    'testcase',
    { name: 'The configuration and the cases are sound', classname: TITLE, file, line },
    error,
  );
  return documentOf(totals, [element('testsuite', { name: TITLE, ...totals }, onLines([test]))]);
}
