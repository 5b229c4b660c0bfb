import { z } from 'zod';

/** Node's timers overflow a little above this, and fire at once. */
const MAX_TIMER_MS = 500 * 3_600_000;
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

// YAML and the environment give every value as text; a program may give numbers and booleans.
const text = z.union([z.string().min(1), z.number().transform(String)], 'expected text');
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
const integer = (min: number, max: number) => {
  const error = `expected a whole number from ${min} to ${max}`;
  const digits = z.string().regex(/^\d+$/).transform(Number);
  return z.union([z.number(), digits], error).pipe(z.int(error).min(min, error).max(max, error));
};
const duration = text.transform((value, context) => {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h)?$/i.exec(value) ?? [];
  const milliseconds = Math.round(Number(amount) * UNIT_MS[unit.toLowerCase() as keyof typeof UNIT_MS]);
  if (milliseconds > 0 && milliseconds <= MAX_TIMER_MS) return milliseconds;
  context.addIssue('expected milliseconds, or a time such as 30s or 5m, up to 500h');
  return z.NEVER;
});
const oneOrMore = (item: z.ZodType<string, string | number>) =>
  z.preprocess(
    (value: string | string[]) => (typeof value === 'string' ? [value] : value),
    z.array(item).min(1, 'expected at least one entry'),
  );
const choice = <const T extends readonly [string, ...string[]]>(...values: T) =>
  z.preprocess(
    (value: T[number]) => values.find((known) => known.toLowerCase() === String(value).toLowerCase()) ?? value,
    z.enum(values, `expected one of ${values.join(', ')}`),
  );
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' });
const variable = z
  .string()
  .regex(/^[?$]?[\p{L}\p{N}_]+$/u, 'expected a variable name such as uri')
  .transform((name) => name.replace(/^[?$]/, ''));

const connection = {
  user: text.optional().describe('User name for Basic authentication, or Digest where a store asks for it.'),
  password: text.optional().describe('Password of `user`.'),
  password_file: text.optional().describe('File that holds the password.'),
  token: text.optional().describe('Sent as `Authorization: Bearer`.'),
  token_file: text.optional().describe('File that holds the token.'),
  headers: z.record(z.string(), text).default({}).describe('Further headers for every request.'),
  ca_file: text.optional().describe('PEM file of the certificate authorities to trust.'),
  connect_timeout: duration.default(10_000).describe('Time to connect: milliseconds, or a time such as `30s`.'),
  read_timeout: duration.default(120_000).describe('Time to wait for an answer.'),
};

const store = z.strictObject({
  url: httpUrl.optional().describe('The SPARQL query endpoint.'),
  files: oneOrMore(text).optional().describe('Instead of `url`: RDF files or globs for the embedded store.'),
  contexts: z
    .record(z.string(), text)
    .default({})
    .describe('For JSON-LD `files`: from the URL of a remote context to a local copy, or to a URL to fetch.'),
  watch: flag.default(true).describe('Whether `serve` follows the changes of `files`.'),
  ...connection,
  page_size: integer(1, 1_000_000).optional().describe('Most keys in one page of a selection. By default pages grow.'),
  concurrency: integer(1, 256).default(8).describe('Most requests in flight to this store.'),
  rate_limit: text.transform(Number).pipe(z.number().min(0.001)).optional().describe('Most requests per second.'),
});

const elasticsearch = z.strictObject({
  url: httpUrl.describe('Address of Elasticsearch or OpenSearch.'),
  ...connection,
  api_key: text.optional().describe('Encoded API key.'),
  api_key_file: text.optional().describe('File that holds the API key.'),
  proxy_path: text.optional().describe('Put before the `path` of every Elasticsearch facet.'),
});

const facet = z.strictObject({
  name: text.optional().describe('Key under `facets`; dots nest. SPARQL facets take theirs from their variables.'),
  body: text.optional().describe('Template file. `.sparql.` in its name makes a SPARQL facet.'),
  path: text.optional().describe('Request path of an Elasticsearch facet.'),
  method: choice('GET', 'POST').optional().describe('`GET`, or `POST` (the default with a `body`).'),
  accept: text.optional().describe('Accept header of an Elasticsearch facet. It must admit JSON.'),
  content_type: text.optional().describe('Content type of the `body`. It must be JSON.'),
  function: text.optional().describe('Name of a function given to the library; the default is `name`.'),
  timeout: duration.optional().describe('Time that a function may take for one document; a minute by default.'),
  store: text.optional().describe('Named store of a SPARQL facet; the default is that of the entity.'),
  array: flag.optional().describe('Whether SPARQL values are always arrays, whatever their names.'),
  by_language: flag.optional().describe('Make each variable of a SPARQL facet a language map.'),
  json: flag.optional().describe('Parse the text of a template facet as JSON.'),
  optional: flag.default(false).describe('A failure is a warning, and the document goes without the facet.'),
  batch: flag.optional().describe('`false` asks for one URI at a time.'),
});

export const FIELD_FORMS = [
  'text',
  'keyword',
  'number',
  'boolean',
  'date',
  'iri',
  'language_map',
  'geo_point',
  'geo_shape',
] as const;

const field = z.strictObject({
  as: choice(...FIELD_FORMS)
    .optional()
    .describe(
      'Its form: `text`, `keyword`, `number`, `boolean`, `date`, `iri`, `language_map`, `geo_point` or `geo_shape`.',
    ),
  name: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u, 'expected letters, digits, - and _, starting with a letter or digit')
    .optional()
    .describe('Its key in the documents.'),
  drop: flag.optional().describe('Leave it out. `FIELD: false` says the same.'),
  label: oneOrMore(text).optional().describe('Property or path that gives each value a `label`, or several in order.'),
  ancestors: text.optional().describe('Property or path from a value to its parents.'),
  store: text.optional().describe('Named store for `label` and `ancestors`; the default is that of the entity.'),
  nested: flag.optional().describe('Filters on the fields below it must match one and the same object.'),
  facet: flag
    .optional()
    .describe('Whether a search counts its values unasked; by default with `label` or `ancestors`.'),
  sort: flag.optional().describe('Make text sortable, by the alphabet of each language.'),
  suggest: flag.optional().describe('Find its text by the beginnings of words.'),
  mapping: z.record(z.string(), z.unknown()).optional().describe('Its Elasticsearch mapping, in the place of ours.'),
});
const fieldOrFalse = z.preprocess(
  (value: false | z.input<typeof field>) => (flag.safeParse(value).data === false ? { drop: true } : value),
  field,
);
export const languageTag = z
  .string()
  .regex(/^[a-z]{2,3}([-_][a-z\d]{1,8})*$/i, 'expected a language tag such as en or pt-BR, or a list such as [en, fr]')
  .transform((tag) => tag.toLowerCase().replaceAll('_', '-'));

const entity = z.strictObject({
  name: text.describe('Name of the entity.'),
  index: text.describe('Name of its index. Entities may share one.'),
  shacl: oneOrMore(text).describe('SHACL file, or a list of them.'),
  shape: text.optional().describe('IRI or prefixed name of the root shape.'),
  select: text.optional().describe('Template of the SELECT that lists the URIs; the default is the shape targets.'),
  select_query_param: variable.default('uri').describe('Result variable of `select`.'),
  construct: text.optional().describe('Template of the CONSTRUCT for one URI; the default comes from the shapes.'),
  construct_query_param: variable.default('uri').describe('Second name for `uri` in `construct`.'),
  store: text.optional().describe('Name of a store under `stores`; the default is `sparql`.'),
  graphs: oneOrMore(text).optional().describe('The only graphs that the queries of this entity see.'),
  settings: text.optional().describe('JSON file with `settings` and `mappings` for the index.'),
  context: httpUrl.optional().describe('URL to write as `@context` instead of the inline context.'),
  languages: oneOrMore(languageTag).optional().describe('The languages of readers, in order of fallback.'),
  fields: z.record(z.string(), fieldOrFalse).optional().describe('Adjustments to fields, by dotted path.'),
  max_depth: integer(0, 16).optional().describe('Levels of nested nodes: 2, or 8 with your own `construct`.'),
  validate: choice('off', 'warn', 'reject').default('off').describe('SHACL validation: `off`, `warn` or `reject`.'),
  batch: flag.optional().describe('`false` asks for one URI at a time.'),
  depends_on: oneOrMore(text).optional().describe('Earlier entities whose documents the facets of this one read.'),
  schedule: text.optional().describe('When `serve` runs index-all for this entity, in cron syntax.'),
  time_zone: text.optional().describe('Time zone of `schedule`, such as `Europe/Brussels`; UTC by default.'),
  facets: z.array(facet).default([]).describe('Extra fields under `facets`.'),
});

const poll = z.strictObject({
  query: text.describe('Template of a SELECT that gives `?uri` and `?modified`.'),
  every: duration.default(10_000).describe('Time between two polls.'),
  overlap: duration.default(300_000).describe('How late a change may become visible after its stamp.'),
  store: text.optional().describe('Name of a store under `stores`; the default is `sparql`.'),
});

const kafka = z.strictObject({
  brokers: oneOrMore(text).describe('`host:port` of one or more brokers.'),
  topic: text.describe('Topic whose messages are changes, in any format of `POST /changes`.'),
  group: text.default('index-orchestrator').describe('Consumer group.'),
  dead_letter_topic: text.optional().describe('Topic for malformed messages; by default `topic` with `.dead-letters`.'),
  user: text.optional().describe('User name for SASL.'),
  password: connection.password,
  password_file: connection.password_file,
  mechanism: choice('PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512')
    .optional()
    .describe('SASL mechanism: `PLAIN` (the default), `SCRAM-SHA-256` or `SCRAM-SHA-512`.'),
  tls: flag.optional().describe('Whether to connect with TLS; by default only with a `ca_file`.'),
  ca_file: connection.ca_file,
});

const queue = z.strictObject({
  url: z
    .url({
      protocol: /^(redis|valkey)s?$/,
      error: 'expected a URL such as redis://host:6379, with any password percent-encoded',
    })
    .optional()
    .describe('Valkey or Redis, as `redis://USER@HOST:PORT/DATABASE` or `rediss://…`. Without it there is no queue.'),
  password: text.optional().describe('Password, in the place of one in the URL.'),
  password_file: connection.password_file,
  ca_file: connection.ca_file,
  prefix: text.default('index-orchestrator').describe('Starts every key. Projects that share a server need their own.'),
});

/** Every option, declared once. Keys are snake_case here; the loader accepts the other spellings. */
export const configSchema = z.strictObject({
  sparql: store.optional().describe('The default store.'),
  stores: z.record(z.string(), store).default({}).describe('Further stores by name, with the options of `sparql`.'),
  elasticsearch: elasticsearch.optional().describe('The search server. Without it, the embedded index is used.'),
  queue: queue.optional().describe('Shares runs and work between processes, in the place of `state_dir`.'),
  resources: oneOrMore(text).default(['.']).describe('Folders searched in order for files, relative to this file.'),
  state_dir: text.default('.orchestrator').describe('Folder for runs and the embedded index, from the working folder.'),
  server: z
    .strictObject({
      port: integer(0, 65_535).default(3000).describe('Port of `serve`.'),
      host: text.default('127.0.0.1').describe('Address of `serve`. Any but loopback needs a token.'),
      token: text.optional().describe('Bearer token for every route.'),
      token_file: text.optional().describe('File that holds the token.'),
      read_token: text.optional().describe('Bearer token for search and status only.'),
      read_token_file: text.optional().describe('File that holds the read token.'),
      index_on_start: flag.default(false).describe('Whether `serve` runs index-all first, as with `--index`.'),
    })
    .prefault({})
    .describe('The HTTP service.'),
  changes: z
    .strictObject({
      max_waiting: integer(1, 1e9).default(1_000_000).describe('With this many items waiting, changes are refused.'),
      polls: z.array(poll).default([]).describe('Queries that `serve` asks for what was modified.'),
      kafka: kafka.optional().describe('A topic that `serve` reads changes from.'),
    })
    .prefault({})
    .describe('The queue of changes, and its feeds.'),
  indexing: z.strictObject({
    orchestrator: z.strictObject({
      batch: flag.default(true).describe('`false` asks for one URI at a time, in every entity.'),
      batch_size: integer(1, 1000).default(200).describe('Keys in one batch.'),
      outage_timeout: duration.default(900_000).describe('How long a run waits for a server that is down.'),
      max_document_bytes: integer(1000, 100_000_000).default(10_000_000).describe('A larger document fails.'),
      keep_runs: integer(1, 100_000).default(100).describe('Runs to keep of each kind, and as many that went wrong.'),
      list: z.array(entity).min(1, 'expected at least one entity').describe('The entities.'),
    }),
  }),
});

/** A configuration as a program writes it. */
export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
export type StoreConfig = z.output<typeof store>;
export type ElasticsearchConfig = z.output<typeof elasticsearch>;
export type QueueConfig = z.output<typeof queue>;
export type PollConfig = z.output<typeof poll>;
export type KafkaConfig = z.output<typeof kafka>;
export type EntityConfig = z.output<typeof entity>;
export type FieldConfig = z.output<typeof field>;
export type FacetConfig = z.output<typeof facet>;

export const DEFAULT_STORE: StoreConfig = store.parse({});
