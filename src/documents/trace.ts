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

/** A fetched triple that a document does not show. */
export interface OmittedTriple {
  /** As in N-Triples, with `[]` for a blank node. */
  triple: string;
  /** The subject's shape lacks the predicate, `fields:` drops it, or the subject takes no shape where it stands. */
  reason: 'not_in_shape' | 'dropped' | 'no_shape';
}

export type QueryTrace = (query: TracedQuery) => void;

export type Step = 'select' | 'collect' | 'shape' | 'validate' | 'facets' | 'write' | 'remove';
