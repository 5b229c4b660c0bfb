import type { Warning } from '../documents/document.js';
import type { FieldSchema } from '../documents/schema.js';
import type { Batching, QueryTrace } from '../documents/trace.js';
import type { Outcome } from '../errors.js';
import type { Graph } from '../rdf/graph.js';
import type { Coverage } from '../sparql/local/coverage.js';
import type { Store } from '../sparql/store.js';
import type { Template } from '../templates/template.js';
import type { Json, JsonObject } from '../util/json.js';

/** A source of fields under `facets`. */
export interface Facet {
  /** Its `name`, or its file. */
  readonly name: string;
  /** Where its values land under `facets`, and what they are. */
  readonly outputs: { path: string[]; schema: FieldSchema }[];
  /** Missing if it asks no server. */
  readonly batching?: Batching;
  /** Of a SPARQL facet. */
  readonly query?: { template: Template; store: Store; coverage?: Coverage };
  /** The variables that are always arrays for no other reason than their names. */
  readonly plurals?: string[];
  /** The values of each key, in order. Throws only if a server is out of reach. */
  run(keys: string[], context: FacetContext): Promise<Outcome<FacetValue[]>[]>;
}

export type GraphReader = (position: number, graph: Graph) => void;

export type FacetValue = [path: string[], value: Json];

export interface FacetContext {
  /** The shaped node of each key. A facet that does not wait for them runs beside the CONSTRUCT. */
  collected(): Promise<Outcome<{ node: JsonObject }>[]>;
  /** To be called before the first wait. Graphs are not kept for their batch, which would cost the heap dearly. */
  onGraph(read: GraphReader): void;
  warn(position: number, warning: Warning): void;
  trace?: QueryTrace;
}

/** No value gives no key. */
export function valueAt(path: string[], value: Json | undefined): FacetValue[] {
  return value === undefined || value === null ? [] : [[path, value]];
}
