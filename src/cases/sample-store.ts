import { type Literal, namedNode, parse, quad, Store } from 'oxigraph';
import { messageOf, OrchestratorError } from '../errors.js';
import type { Contexts } from '../rdf/files.js';
import { XSD } from '../rdf/vocabulary.js';
import type { Answer, Endpoint, Format } from '../sparql/endpoint.js';
import { isCrash, makeDefaultGraphTheUnion } from '../sparql/oxigraph.js';
import { distinct, getOrAdd } from '../util/collections.js';
import { excerpt } from '../util/text.js';
import { fileText, inlineText, type RdfText, type Sample } from './sample.js';

export interface TypedValue {
  value: string;
  datatype: string;
}

/** A literal that the store gives back in another form. */
export interface Rewrite {
  written: TypedValue;
  stored: TypedValue;
}

/** The garbage collector does not see WebAssembly's memory, and would be late to free it. */
const free = (store: Store): void => (store as Store & { free(): void }).free();

/**
 * Oxigraph with the data of one case at a time. It runs on this thread, since starting one for each sample, as
 * `EmbeddedEndpoint` does, takes far longer than the case.
 */
export class SampleStore implements Endpoint {
  readonly label = '(embedded)';
  readonly mayCap = false;
  /** Whether the pipeline has sent a query since `use`. */
  wasAsked = false;
  private store = new Store();
  private texts: RdfText[] = [];
  private identity = '';
  private readonly files = new Map<string, Promise<RdfText>>();
  private readonly rewritesByText = new WeakMap<RdfText, Rewrite[]>();

  constructor(private readonly contexts: Contexts) {}

  /** Replaces all data. Queries cannot change a store, so cases in a row with the same sample share one. */
  async use(sample: Sample | undefined): Promise<void> {
    this.wasAsked = false;
    const inline = sample?.inline.length ? [inlineText(sample)] : [];
    const paths = distinct(sample?.files ?? []);
    const identity = JSON.stringify([paths, inline]);
    if (identity === this.identity) return;
    const files = await Promise.all(
      paths.map((path) => getOrAdd(this.files, path, () => fileText(path, this.contexts))),
    );
    free(this.store);
    this.store = new Store();
    this.identity = '';
    this.texts = [...files, ...inline];
    for (const { text, format, baseIri, fault } of this.texts) {
      try {
        this.store.load(text, { format, base_iri: baseIri, no_transaction: true });
      } catch (error) {
        throw fault(error);
      }
    }
    makeDefaultGraphTheUnion(this.store);
    this.identity = identity;
  }

  mentions(uri: string): boolean {
    return this.store.query(`ASK { { <${uri}> ?p ?o } UNION { ?s ?p <${uri}> } }`) === true;
  }

  hasTriplesOutsideGraphs(): boolean {
    return this.store.query('ASK { ?s ?p ?o FILTER NOT EXISTS { GRAPH ?g { ?s ?p ?o } } }') === true;
  }

  /** Those of one subject, or of all. */
  predicates(subject?: string): string[] {
    const rows = this.store.query(`SELECT DISTINCT ?p { ${subject ? `<${subject}>` : '?s'} ?p ?o }`);
    return (rows as Map<string, { value: string }>[]).flatMap((row) => row.get('p')?.value ?? []);
  }

  rewrites(): Rewrite[] {
    return this.texts.flatMap((text) => {
      const found = this.rewritesByText.get(text) ?? rewritesIn(text);
      this.rewritesByText.set(text, found);
      return found;
    });
  }

  async send(query: string, format: Format): Promise<Answer> {
    this.wasAsked = true;
    try {
      return { body: Buffer.from(String(this.store.query(query, { results_format: format }))), product: 'oxigraph' };
    } catch (error) {
      if (isCrash(error)) throw error;
      throw new OrchestratorError(
        'store_refused',
        `The embedded store, which knows no vendor's dialect and no SERVICE, refused a query: ${excerpt(messageOf(error), 150)}`,
        'Write the query in standard SPARQL 1.1, or try it on your own store with `preview`.',
      );
    }
  }

  async refresh(): Promise<void> {
    // Only `use` changes the data.
  }

  async close(): Promise<void> {
    free(this.store);
  }
}

/** Puts each typed literal through a store, and reads it back. */
function rewritesIn({ text, format, baseIri }: RdfText): Rewrite[] {
  const typed = ({ value, datatype }: Literal): TypedValue => ({ value, datatype: datatype.value });
  const literals = new Map<string, Literal>();
  for (const { object } of parse(text, { format, base_iri: baseIri })) {
    const datatype = object.termType === 'Literal' ? object.datatype.value : '';
    if (datatype.startsWith(XSD) && datatype !== `${XSD}string`) literals.set(String(object), object as Literal);
  }
  const probe = new Store();
  const rewrites = [...literals].flatMap(([id, literal], i) => {
    const [written, node] = [typed(literal), `urn:literal:${i}`];
    probe.add(quad(namedNode(node), namedNode(node), literal));
    const stored = probe.match(namedNode(node), null, null, null)[0]?.object as Literal;
    return String(stored) === id ? [] : { written, stored: typed(stored) };
  });
  free(probe);
  return rewrites;
}
