/* The types that programs pass and get. They refer to no library, so that using them needs no other type package. */
import type { Warning } from './documents/document.js';
import type { TimeSpent } from './documents/timings.js';
import type { Batching, OmittedTriple, TracedQuery } from './documents/trace.js';
import type { Place, Problem } from './errors.js';
import type { FacetFunction } from './facets/signature.js';
import type {
  Difference,
  Failure,
  FailureRecord,
  FieldChange,
  PastFailure,
  Report,
  RunKind,
  RunStatus,
} from './runs/report.js';
import type { SparqlHttpClient } from './sparql/http-endpoint.js';
import type { JsonObject } from './util/json.js';

export interface CreateOptions {
  /** A `sparql-http-client` client, in the place of `sparql`. */
  store?: SparqlHttpClient;
  /** A `Client` of `@elastic/elasticsearch`, in the place of `elasticsearch`. It is not closed. */
  elasticsearch?: { transport: object };
  /** The functions of function facets, by name. */
  facets?: Record<string, FacetFunction>;
  /** Told when a run starts, pauses and ends, and of its first failures. */
  logger?: Logger;
  /** Load the RDF files of embedded stores on first use, instead of finding their faults now. */
  lazy?: boolean;
  /** `false` leaves the changes that wait in the state folder or the queue to another process, until `notify` or `follow`. */
  resume?: boolean;
}

/** A date stands for its whole year, month or day. Both ends belong to a range. */
export type FilterValue = string | number | boolean | { from?: string | number; to?: string | number };

export interface SearchRequest {
  /** Plain words; a hit has all of them. */
  q?: string;
  entity?: string;
  /** By field, or as `FIELD=VALUE` and `FIELD=FROM..TO`. A hit has one of the values of each field. */
  filter?: Record<string, FilterValue | FilterValue[]> | string | string[];
  /** Fields to count instead of the configured ones. `FIELD=IRI` counts a parent's children, `FIELD=YEAR` months. */
  facet?: string | string[];
  /** Values of each facet: 20 by default, and 0 for no facets. */
  facetLimit?: number;
  /** A field, with `-` before it for descending order. By default the best hit comes first. */
  sort?: string;
  /** The reader's: for labels, language maps and the alphabet. */
  language?: string;
  /** Take the words as the beginnings of words in the fields with `suggest: true`. */
  suggest?: boolean;
  /** The last word may also be the beginning of one, as while somebody types. */
  prefix?: boolean;
  offset?: number;
  /** 10 by default. */
  limit?: number;
}

export interface SearchHit {
  id: string;
  index: string;
  entity?: string;
  score: number;
  /** With `suggest`, the text that has the words. */
  suggestion?: string;
  document: JsonObject;
}

export interface FacetCount {
  /** As a filter takes it. */
  value: string | number | boolean;
  /** Of a field with `label`. */
  label?: string;
  /** The hits that it would leave as the only filter on its field. */
  count: number;
}

export interface SearchResult {
  total: number;
  hits: SearchHit[];
  /** Dates by year in order, and otherwise the most frequent values first. */
  facets: Record<string, FacetCount[]>;
}

export interface EntityInfo {
  name: string;
  index: string;
  /** How each of its queries is asked. */
  queries: Batching[];
  /** How the changes to the data of each SPARQL query are followed. */
  following: Following[];
  /** Those of its index, in order of fallback. */
  languages: string[];
  /** What a search counts unless told otherwise. */
  facets: FacetInfo[];
  /** The fields under `fields:` that a search can sort by. */
  sorts: string[];
}

export interface FacetInfo {
  field: string;
  /** A `tree` has `ancestors`. */
  type: 'term' | 'tree' | 'date' | 'number' | 'boolean';
}

export interface Following {
  /** The query's file. */
  name: string;
  /** Whether a changed triple or resource leads to only the documents that read it. */
  isNarrow: boolean;
  /** If not, what makes all documents be built again, and why. */
  reason?: string;
}

export interface CheckOptions extends CreateOptions {
  /** Also try the servers, and say what each index needs. */
  live?: boolean;
}

export interface CheckReport {
  /** There is no problem. There may be warnings. */
  ok: boolean;
  /** The first problem, with the rest as its `others`. */
  error?: Problem;
  /** Those of the configuration come before those of servers. */
  problems: Problem[];
  warnings: CheckWarning[];
  /** Those that compile. */
  entities: CheckedEntity[];
  /** Those that compile. */
  indices: CheckedIndex[];
  /** With `live`: each store that is used, and the search server. */
  servers?: CheckedServer[];
}

/** Something that works, but perhaps not as it was meant. As in a problem, the message starts with the place. */
export interface CheckWarning extends Place {
  code: string;
  message: string;
  remedy: string;
}

export interface CheckedEntity extends EntityInfo {
  /** The variables of SPARQL facets that are always arrays, because their first part ends in `s`. */
  plurals: (Place & { variable: string })[];
  /** How many URIs its select gives, if its store was asked. Counting stops soon after 10,000. */
  selected?: { count: number; isExact: boolean };
}

export interface LooseField {
  /** The shortest one, as `fields:` takes it. */
  path: string;
  /** Its shapes give it different forms, or none gives it one. */
  reason: 'shapes_disagree' | 'no_form';
}

export interface CheckedIndex {
  name: string;
  /** The shallowest first. */
  looseFields: LooseField[];
  /** With `live`, if the index could be read. `reindex` is index-all, and `reset` is index-all with `reset`. */
  needs?: 'nothing' | 'reindex' | 'reset';
  reason?: string;
}

export interface CheckedServer {
  /** `sparql`, a name under `stores`, or `elasticsearch`. */
  name: string;
  /** Without credentials or query string. */
  address: string;
  /** If not, one of the problems says why. */
  ok: boolean;
}

/** A term as in SPARQL JSON results. */
export interface DeltaTerm {
  type: string;
  value: string;
  datatype?: string;
  'xml:lang'?: string;
}

export interface DeltaTriple {
  subject: DeltaTerm;
  predicate: DeltaTerm;
  object: DeltaTerm;
  graph?: DeltaTerm;
}

/** Resources and graphs that changed, or mu deltas. */
export type JsonChange =
  { uris?: string[]; graphs?: string[] } | { inserts?: DeltaTriple[]; deletes?: DeltaTriple[] }[];

/** Text, or its UTF-8, is RDF Patch or JSON. */
export type ChangeInput = JsonChange | string | Uint8Array;

export interface FeedStatus {
  name: string;
  /** Why it is failing now. */
  error?: Problem;
}

export interface ChangesStatus {
  /** Keys, hints and passes that are still to be done. */
  waiting: number;
  /** The age of the oldest waiting change, or 0. */
  lagMs: number;
  /** By index, why its changes are held up. */
  errors: Record<string, Problem>;
  feeds: FeedStatus[];
}

export interface StartedRun {
  id: string;
  /** Never rejects: the report tells how the run ended. */
  done: Promise<Report>;
}

export interface IndexAllOptions {
  /** Build a new index, and swap it in when it is whole. */
  reset?: boolean;
  /** Only this entity; with `reset`, every entity of its index. */
  entity?: string;
  /** Go on where a run would remove most documents, or swap in an index with over 1% of failures. */
  force?: boolean;
  /** At most this many documents of each entity. Nothing is removed or swapped. */
  limit?: number;
  /** Count what would be written and removed, and change nothing. */
  dryRun?: boolean;
  /** With `reset`, `false` leaves the new index for `promote`. */
  swap?: boolean;
  /** `false` starts afresh, even just after the same run was interrupted. */
  resume?: boolean;
}

export interface VerifyOptions {
  /** Only the index of this entity. */
  entity?: string;
  /** Write what is missing or stale, and remove what is orphaned. */
  repair?: boolean;
  /** Repair even where that would remove most documents. */
  force?: boolean;
  /** Compare with this index of the same server instead, field by field. */
  against?: string;
}

export interface PageRequest {
  offset?: number;
  /** 1,000 by default. */
  limit?: number;
}

export interface FailuresRequest extends PageRequest {
  /** Only those with this cause. */
  cause?: string;
}

export interface RunsRequest {
  kind?: RunKind | RunKind[];
  status?: RunStatus | RunStatus[];
  offset?: number;
  /** All that are kept by default. */
  limit?: number;
}

/** Each long operation, for a caller that follows the run through `runs`. The run is saved before these return. */
export interface Starter {
  indexAll(options?: IndexAllOptions): Promise<StartedRun>;
  verify(options?: VerifyOptions): Promise<StartedRun>;
  retry(id: string, options?: { force?: boolean }): Promise<StartedRun>;
  promote(index: string, options?: { force?: boolean }): Promise<StartedRun>;
  rollback(index: string): Promise<StartedRun>;
  /** Continues every index-all that the end of a process cut short. */
  interrupted(): Promise<StartedRun[]>;
}

export interface ServerOptions {
  port: number;
  host: string;
  indexesOnStart: boolean;
  token?: string;
  readToken?: string;
}

export interface Preview {
  /** Whether the entity's select yields the URI. If not, the document is built here but never indexed. */
  selected: boolean;
  entity?: string;
  /** As it would be stored. Null if it cannot be built, or if no entity selects the URI and none was named. */
  document: JsonObject | null;
  queries: TracedQuery[];
  timings: TimeSpent;
  warnings: Warning[];
  /** Why the document cannot be built. */
  error?: Problem;
}

export interface Explanation {
  uri: string;
  indices: IndexExplanation[];
}

/** How one URI stands in one index. */
export interface IndexExplanation {
  index: string;
  selected: boolean;
  /** Its owner. */
  entity?: string;
  /** If no entity selects it, the reason of each. */
  whyNot?: Record<string, string>;
  /**
   * Selected: `current`, `stale`, `missing`, or `unknown` if it is stored but cannot be built. Not selected: `absent`,
   * `orphaned` if our document is still there, or `foreign` for that of another program.
   */
  state: 'current' | 'stale' | 'missing' | 'unknown' | 'absent' | 'orphaned' | 'foreign';
  /** By the clock of the writer. A run that finds a document unchanged does not write it. */
  writtenAt?: string;
  /** The latest failure among the runs that are kept, which a later write may have mended. */
  lastError?: PastFailure;
  /** Why it cannot be built now. */
  error?: Problem;
  /** The stored document, without `_orchestrator`. */
  live?: JsonObject;
  /** Between the live document and one that is built now. */
  differences: FieldChange[];
  leftOut: OmittedTriple[];
  warnings: Warning[];
}

/** The runs of every process that uses the state folder or the queue. */
export interface RunHistory {
  /** The newest first. */
  list(request?: RunsRequest): Promise<Report[]>;
  get(id: string): Promise<Report | undefined>;
  failures(id: string, page?: FailuresRequest): Promise<Failure[]>;
  /** The detailed record of a failure, by the id that its report and the log give. */
  failure(id: string): Promise<FailureRecord | undefined>;
  /** What a verify found. */
  differences(id: string, page?: PageRequest): Promise<Difference[]>;
  /** The report whenever it changes, until the run has ended. */
  watch(id: string, signal?: AbortSignal): AsyncIterable<Report>;
  /** Ends a run for good. A run of another process ends within a second after this returns. */
  cancel(id: string): Promise<Report>;
}

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}
