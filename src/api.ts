/* The types that programs pass and get. They refer to no library, so that using them needs no other type package. */
import type { Warning } from './documents/document.js';
import type { Batching, TracedQuery } from './documents/trace.js';
import type { Problem } from './errors.js';
import type { FacetFunction } from './facets/function.js';
import type { Report } from './runs/report.js';
import type { SparqlHttpClient } from './sparql/http-endpoint.js';
import type { JsonObject } from './util/json.js';

export interface CreateOptions {
  /** A `sparql-http-client` client, in the place of `sparql`. */
  store?: SparqlHttpClient;
  /** A `Client` of `@elastic/elasticsearch`, in the place of `elasticsearch`. It is not closed. */
  elasticsearch?: { transport: object };
  /** The functions of function facets, by name. */
  facets?: Record<string, FacetFunction>;
  /** Told how each run ended. */
  logger?: Logger;
  /** Load the RDF files of embedded stores on first use, instead of finding their faults now. */
  lazy?: boolean;
}

export interface SearchRequest {
  /** Plain words; a hit has all of them. */
  q?: string;
  entity?: string;
  limit?: number;
}

export interface EntityInfo {
  name: string;
  index: string;
  /** How each of its queries is asked. */
  queries: Batching[];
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
}

export interface Preview {
  /** Whether the entity's select yields the URI. If not, the document is built here but never indexed. */
  selected: boolean;
  entity?: string;
  /** As it would be stored. Null if it cannot be built, or if no entity selects the URI and none was named. */
  document: JsonObject | null;
  queries: TracedQuery[];
  warnings: Warning[];
  /** Why the document cannot be built. */
  error?: Problem;
}

/** The recent runs, as programs see them. */
export interface RunHistory {
  /** The newest first. */
  list(): Promise<Report[]>;
  get(id: string): Promise<Report | undefined>;
}

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}
