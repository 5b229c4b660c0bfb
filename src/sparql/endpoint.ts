export const RESULTS_JSON = 'application/sparql-results+json';
export const N_TRIPLES = 'application/n-triples';
export type Format = typeof RESULTS_JSON | typeof N_TRIPLES;

export interface Answer {
  body: string;
  /** How the store signalled that the body is not whole, if it did. */
  cut?: string;
}

/** Carries queries to a store and brings back the text of its answers. */
export interface Endpoint {
  /** Safe to show in messages. */
  readonly label: string;
  /** Whether the store might cut an answer at some size without saying so. */
  readonly mayCap: boolean;
  /** Throws `store_unavailable` if no query would have worked, and `store_refused` if this one was turned down. */
  send(query: string, format: Format): Promise<Answer>;
  /** Makes later queries see the store's present data. */
  refresh(): Promise<void>;
  close(): Promise<void>;
}
