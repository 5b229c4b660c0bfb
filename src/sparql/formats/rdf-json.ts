import { DataFactory } from 'n3';
import type { Term, Triple } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { literalOf } from './solutions.js';

interface JsonTerm {
  type: string;
  value: string;
  lang?: string;
  datatype?: string;
}

/** Neither can stand inside a string, where each quote is escaped. */
const BARE_NUMBER = /"value" : ([^"\s][^\s,]*)/g;
const TERM = '{ "type" : "';
/** Virtuoso writes these with other digits here than in its other formats. */
const FLOATING = [`${XSD}double`, `${XSD}float`];

/** Reads RDF/JSON as Virtuoso writes it. Throws on a document that is not whole, or that its own query would spell otherwise. */
export function parseRdfJson(text: string): Triple[] {
  const subjects: Record<string, Record<string, JsonTerm[]>> = JSON.parse(text.replace(BARE_NUMBER, '"value" : "$1"'));
  const triples: Triple[] = [];
  for (const id in subjects) {
    const [subject, properties] = [resource(id), subjects[id]];
    for (const iri in properties) {
      const predicate = DataFactory.namedNode(iri);
      for (const term of properties[iri] ?? []) triples.push({ subject, predicate, object: toTerm(term) });
    }
  }
  // Of a key that stands twice, JSON keeps only the last.
  let written = 0;
  for (let at = text.indexOf(TERM); at >= 0; at = text.indexOf(TERM, at + 1)) written++;
  if (written !== triples.length) throw new Error('it is not laid out as expected');
  return triples;
}

function resource(id: string): Term {
  return id.startsWith('_:') ? DataFactory.blankNode(id.slice(2)) : DataFactory.namedNode(id);
}

function toTerm({ type, value, lang, datatype }: JsonTerm): Term {
  if (type === 'uri' || type === 'bnode') return resource(value);
  if (type !== 'literal' || FLOATING.includes(datatype ?? '')) throw new Error('it has a term of another kind');
  return literalOf(value, lang, datatype);
}
