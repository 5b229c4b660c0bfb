/** How a query about one URI is asked for many. */
export interface Batching {
  /** Its file, or the facet's name. */
  name: string;
  /** `local` is answered from the triples of the CONSTRUCT. `single` is one request for each URI. */
  form: 'local' | 'values' | 'union' | 'mget' | 'msearch' | 'filters' | 'single';
  /** Why it is not in a faster form. */
  reason?: string;
}

/** A query that goes into a document, as it reads for that document alone. */
export interface TracedQuery extends Partial<Batching> {
  name: string;
  query: string;
}

export type QueryTrace = (query: TracedQuery) => void;

export type Step = 'select' | 'collect' | 'shape' | 'validate' | 'facets' | 'write' | 'remove';
