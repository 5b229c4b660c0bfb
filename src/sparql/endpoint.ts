export const RESULTS_JSON = 'application/sparql-results+json';
export const N_TRIPLES = 'application/n-triples';
export const RDF_JSON = 'application/rdf+json';
export const RESULTS_TSV = 'text/tab-separated-values';
export const RESULTS_XML = 'application/sparql-results+xml';
export type Format = typeof RESULTS_JSON | typeof RESULTS_TSV | typeof RESULTS_XML | typeof N_TRIPLES | typeof RDF_JSON;

/** The stores whose habits are known. Each marks an answer that its time-out has cut. */
export type Product = 'virtuoso' | 'fuseki' | 'oxigraph';

export interface Answer {
  body: Buffer;
  /** How the store signalled that the body is not whole, if it did. */
  cut?: string;
  /** The time on the wire, without any wait for a turn. Missing if there is no wire. */
  tookMs?: number;
  /** As the headers tell. */
  product?: Product;
}

/** Carries queries to a store and brings back the text of its answers. */
export interface Endpoint {
  /** Safe to show in messages. */
  readonly label: string;
  /** Whether the store might cut an answer at some size without saying so. */
  readonly mayCap: boolean;
  /** Changes with the data, where that can be known. */
  readonly version?: string;
  /** Takes the connection's secrets out of text that came from the store. */
  readonly redact?: (text: string) => string;
  /**
   * Throws `store_refused` if this query was turned down, and `store_unavailable` if no query would have worked:
   * as an `Outage` if that may pass.
   */
  send(query: string, format: Format): Promise<Answer>;
  /** Makes later queries see the store's present data. */
  refresh(): Promise<void>;
  close(): Promise<void>;
}
