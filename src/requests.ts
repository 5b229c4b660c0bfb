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
// The OpenAPI document shows the last schema of each pipe, so that one is a plain type.
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false').pipe(z.boolean()).optional();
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
  .transform((name) => name ?? undefined)
  .pipe(z.string().optional());

const list = (most: number) =>
  z
    .union([z.string().transform((one) => [one]), z.array(z.string())], 'expected text, or a list of it')
    .transform((entries) => [...new Set(entries)].filter(Boolean))
    .pipe(z.array(z.string().max(10_000)).max(most, `expected at most ${most}`));
const someOf = <Name extends string>(names: readonly Name[]) =>
  list(names.length)
    .pipe(z.array(z.enum(names, `expected ${names.join(', ')}`)))
    .optional();
const offset = count(0, Number.MAX_SAFE_INTEGER).describe('How many to pass over.');
const page = { offset, limit: count(1, MAX_PAGE).describe('How many to give: 1,000 by default.') };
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
    reset: flag.describe('Build a new index, and swap it in when it is whole.'),
    force: flag.describe(
      'Go on where a run would remove most documents, or swap in an index with over 1% of failures.',
    ),
    dryRun: flag.describe('Count what would be written and removed, and change nothing.'),
    swap: flag.describe('With `reset`, `false` leaves the new index for promote.'),
    resume: flag.describe('`false` starts afresh, even just after the same run was interrupted.'),
    entity: entity.describe('Only this entity; with `reset`, every entity of its index.'),
    limit: count(1, Number.MAX_SAFE_INTEGER).describe(
      'At most this many documents of each entity. Nothing is removed or swapped.',
    ),
  }),
  uri: z.strictObject({
    uri: z.string('expected a URI').describe('The absolute URI of the resource.'),
    entity: entity.describe('The name of an entity. Without it, all indices are considered.'),
  }),
  search: z.strictObject({
    q: z
      .string('expected text')
      .max(MAX_SEARCH_LENGTH, `expected at most ${MAX_SEARCH_LENGTH} characters`)
      .default('')
      .describe('Plain words; a hit has all of them.'),
    entity: entity.describe('The name of the entity to search. By default, all.'),
    filter: z
      .union([list(MAX_FILTERS), filterObject.pipe(list(MAX_FILTERS))], `expected up to ${MAX_FILTERS} of FIELD=VALUE`)
      .pipe(z.array(z.string()).max(MAX_FILTERS))
      .optional()
      .describe('`FIELD=VALUE` or `FIELD=FROM..TO`. A hit has one of the values of each field.'),
    facet: list(MAX_FACETS)
      .optional()
      .describe(
        'Fields to count instead of the configured ones. `FIELD=IRI` counts the children of a parent, and `FIELD=YEAR` months.',
      ),
    facetLimit: count(0, MAX_HITS).describe('Values of each facet: 20 by default, and 0 for no facets.'),
    sort: z
      .string('expected the name of a field')
      .max(MAX_SEARCH_LENGTH)
      .optional()
      .describe('A field, with `-` before it for descending order. By default the best hit comes first.'),
    language: languageTag
      .pipe(z.string())
      .optional()
      .describe("The reader's language tag: for labels, language maps and the alphabet."),
    suggest: flag.describe('Take the words as the beginnings of words in the fields with `suggest: true`.'),
    prefix: flag.describe('The last word may also be the beginning of one, as while somebody types.'),
    offset: count(0, MAX_PAGE).describe('How many hits to pass over.'),
    limit: count(0, MAX_HITS).describe('How many hits to give: 10 by default.'),
  }),
  verify: z.strictObject({
    entity: entity.describe('Only the index of this entity.'),
    repair: flag.describe('Write what is missing or stale, and remove what is orphaned.'),
    force: flag.describe('Repair even where that would remove most documents.'),
    against: z
      .string()
      .regex(/^[^\s*,]{1,255}$/, 'expected the name of one index')
      .optional()
      .describe('Compare with this index of the same server instead, field by field.'),
  }),
  notify: z.strictObject({ wait: flag.describe('Answer once the documents are searchable.') }),
  none: z.strictObject({}),
  force: z.strictObject({ force: flag.describe('Go on where the run would remove most documents.') }),
  page: z.strictObject(page),
  failures: z.strictObject({
    ...page,
    cause: z
      .string('expected the id of a cause')
      .max(100)
      .optional()
      .describe('Only those with this cause: an `id` from the `causes` of the report.'),
  }),
  runs: z.strictObject({
    offset,
    limit: page.limit.describe('How many to give: by default, all that are kept.'),
    kind: someOf(RUN_KINDS).describe('Only runs of these kinds.'),
    status: someOf(RUN_STATUSES).describe('Only runs with one of these statuses.'),
  }),
  wait: z.looseObject({ wait: flag.describe('Answer with the report once the run has ended.') }),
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
