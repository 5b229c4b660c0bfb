import { z } from 'zod';
import type { Site } from '../config/site.js';
import type { OrchestratorError } from '../errors.js';
import { throwAll } from '../faults.js';
import { isIri } from '../rdf/iri.js';
import { suggest } from '../util/text.js';
import { isMapping, Unquoted, type Written } from './values.js';

/** The errors with which one document can fail, whatever the store. */
const BUILD_ERRORS = ['validation_failed', 'document_too_large', 'facet_failed', 'template_invalid'] as const;
const MANUAL = 'docs/cases.md describes the format.';

const fromText = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value instanceof Unquoted ? value.text : value), schema);
const text = fromText(z.string('expected text').min(1, 'expected text'));
const oneOrMore = <T extends z.ZodType>(item: T, least = 1) =>
  z.preprocess(
    (value) => (Array.isArray(value) || value === null ? value : [value]),
    z.array(item, 'expected a list').min(least, 'expected at least one entry'),
  );
/** An unknown key names the known ones as its message, for the remedy. */
const keys = <T extends z.ZodRawShape>(shape: T) =>
  fromText(
    z.strictObject(shape, {
      error: ({ code }) => (code === 'unrecognized_keys' ? Object.keys(shape).join() : 'expected keys with values'),
    }),
  );
const byName = <T extends z.ZodType>(item: T) =>
  z
    .record(z.string(), item, 'expected keys with values')
    .refine((entries) => Object.keys(entries).length > 0, 'expected at least one entry');

const value = z.custom<Written>((written) => written !== null);
/** Every document would contain an empty list or object. */
const isSomething = (written: Written): boolean =>
  Array.isArray(written)
    ? written.length > 0 && written.every(isSomething)
    : !isMapping(written) || Object.keys(written).length > 0;

const expectation = keys({
  selected: fromText(z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'expected true or false' })).optional(),
  document: text.refine((name) => /\.json$/i.test(name), 'expected the name of a .json file').optional(),
  equals: byName(value).optional(),
  contains: byName(value.refine(isSomething, 'an empty value asserts nothing')).optional(),
  absent: oneOrMore(text).optional(),
  count: byName(text.refine((digits) => /^\d+$/.test(digits), 'expected a whole number').transform(Number)).optional(),
  warnings: oneOrMore(text, 0).optional(),
  error: z.enum(BUILD_ERRORS, `expected one of ${BUILD_ERRORS.join(', ')}`).optional(),
});

const sample = { data: oneOrMore(text).optional(), turtle: text.optional() };

/** What a file can give to all its cases, and a case to itself. */
const given = {
  ...sample,
  stores: byName(keys(sample)).optional(),
  facets: byName(value).optional(),
  entity: text.optional(),
};

const oneCase = keys({
  name: text,
  uri: text.refine(isIri, 'expected a full IRI, without < and >'),
  ...given,
  expect: expectation.nullish(),
});

const caseFile = keys({
  ...given,
  cases: z.array(oneCase, 'expected a list, with a dash before each case').min(1, 'expected at least one case'),
});

export type CaseFile = z.output<typeof caseFile>;
export type Given = Omit<CaseFile, 'cases'>;
export type Expectation = z.output<typeof expectation>;

export function checkCaseFile(written: Written, site: Site): CaseFile {
  const parsed = caseFile.safeParse(written, { reportInput: true });
  const issues = parsed.error?.issues ?? [];
  // A misspelt key is also a missing one, and the first is the cause.
  const unknown = issues.filter(({ code }) => code === 'unrecognized_keys');
  throwAll((unknown.length > 0 ? unknown : issues).flatMap((issue) => faultsOf(issue, site.at(...issue.path))));
  return parsed.data as CaseFile;
}

function faultsOf(issue: z.core.$ZodIssue, site: Site): OrchestratorError[] {
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) =>
      site.at(key).error('unknown key.', suggest(key, issue.message.split(','), 'keys here')),
    );
  if (issue.input === undefined || issue.input === null)
    return [site.error('a value is required.', `Add it; ${MANUAL}`)];
  return [site.error(`${issue.message}.`, `Correct the value; ${MANUAL}`)];
}
