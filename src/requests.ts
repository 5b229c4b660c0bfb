import { z } from 'zod';
import { languageTag } from './config/schema.js';
import { OrchestratorError } from './errors.js';
import { invalidIri, isIri } from './rdf/iri.js';
import { RUN_KINDS, RUN_STATUSES } from './runs/report.js';
import { isObject } from './util/json.js';

const MAX_SEARCH_LENGTH = 1000;
const MAX_PAGE = 10_000;
const MAX_HITS = 1000;
const MAX_FILTERS = 200;
const MAX_FACETS = 50;

// Query strings and command lines give every value as text.
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false').optional();
const count = (min: number, max: number) => {
  const error = `expected a whole number from ${min} to ${max}`;
  return z
    .union([z.number(), z.string().transform(Number)], error)
    .pipe(z.int(error).min(min, error).max(max, error))
    .optional();
};
const entity = z
  .string('expected the name of an entity')
  .nullish()
  .transform((name) => name ?? undefined);

const list = (most: number) =>
  z
    .union([z.string().transform((one) => [one]), z.array(z.string())], 'expected text, or a list of it')
    .transform((entries) => [...new Set(entries)].filter(Boolean))
    .pipe(z.array(z.string().max(10_000)).max(most, `expected at most ${most}`));
const someOf = <Name extends string>(names: readonly Name[]) =>
  list(names.length)
    .pipe(z.array(z.enum(names, `expected ${names.join(', ')}`)))
    .optional();
const page = { offset: count(0, Number.MAX_SAFE_INTEGER), limit: count(1, MAX_PAGE) };
const end = z.union([z.string(), z.number()]).optional();
const filterValue = z.union([
  z.union([z.string(), z.number(), z.boolean()]).transform(String),
  z.strictObject({ from: end, to: end }).transform(({ from = '', to = '' }) => `${from}..${to}`),
]);
const filterObject = z
  .record(z.string(), z.union([filterValue, z.array(filterValue)]).optional())
  .transform((fields): string | string[] =>
    Object.entries(fields).flatMap(([field, values = []]) => [values].flat().map((value) => `${field}=${value}`)),
  );

/** What callers may ask, checked in one place for the library, the CLI and HTTP. */
export const REQUESTS = {
  indexAll: z.strictObject({
    reset: flag,
    force: flag,
    dryRun: flag,
    swap: flag,
    resume: flag,
    entity,
    limit: count(1, Number.MAX_SAFE_INTEGER),
  }),
  uri: z.strictObject({ uri: z.string('expected a URI'), entity }),
  search: z.strictObject({
    q: z.string('expected text').max(MAX_SEARCH_LENGTH, `expected at most ${MAX_SEARCH_LENGTH} characters`).default(''),
    entity,
    filter: z
      .union([list(MAX_FILTERS), filterObject.pipe(list(MAX_FILTERS))], `expected up to ${MAX_FILTERS} of FIELD=VALUE`)
      .optional(),
    facet: list(MAX_FACETS).optional(),
    facetLimit: count(0, MAX_HITS),
    sort: z.string('expected the name of a field').max(MAX_SEARCH_LENGTH).optional(),
    language: languageTag.optional(),
    suggest: flag,
    prefix: flag,
    offset: count(0, MAX_PAGE),
    limit: count(0, MAX_HITS),
  }),
  verify: z.strictObject({
    entity,
    repair: flag,
    force: flag,
    against: z
      .string()
      .regex(/^[^\s*,]{1,255}$/, 'expected the name of one index')
      .optional(),
  }),
  notify: z.strictObject({ wait: flag }),
  none: z.strictObject({}),
  force: z.strictObject({ force: flag }),
  page: z.strictObject(page),
  failures: z.strictObject({ ...page, cause: z.string('expected the id of a cause').max(100).optional() }),
  runs: z.strictObject({ ...page, kind: someOf(RUN_KINDS), status: someOf(RUN_STATUSES) }),
  wait: z.looseObject({ wait: flag }),
};

export function checkRequest<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  // A form sends its empty fields too.
  const given = isObject(input) ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== '')) : input;
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => [...path, message].join(': '));
  const remedy = `The parameters here are: ${Object.keys(schema.shape).join(', ') || 'none'}.`;
  throw new OrchestratorError('request_invalid', `${problems.join('; ')}.`, remedy);
}

export function checkUriRequest(input: unknown): z.output<typeof REQUESTS.uri> {
  const request = checkRequest(REQUESTS.uri, input);
  if (!isIri(request.uri)) throw invalidIri(request.uri);
  return request;
}

export function checkIndexAllRequest(input: unknown): z.output<typeof REQUESTS.indexAll> {
  const request = checkRequest(REQUESTS.indexAll, input);
  if (request.swap !== false || request.reset) return request;
  throw new OrchestratorError('request_invalid', 'Only a reset has a swap to leave out.', 'Add --reset (`reset`).');
}
