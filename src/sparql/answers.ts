import { DataFactory, Literal, Parser } from 'n3';
import type { Row, Term, Triple } from '../rdf/terms.js';
import { XSD, XSD_STRING } from '../rdf/vocabulary.js';

export interface Solutions {
  variables: string[];
  rows: Row[];
}

const XSD_BOOLEAN = `${XSD}boolean`;

interface JsonTerm {
  type: string;
  value: string;
  datatype?: string;
  'xml:lang'?: string;
}

/** Throws on anything but a whole SPARQL JSON document. */
export function parseSolutions(body: string): Solutions {
  const { head, results } = JSON.parse(body);
  if (!Array.isArray(head?.vars) || !Array.isArray(results?.bindings)) throw new Error('not the result of a SELECT');
  const rows: Record<string, JsonTerm | Term>[] = results.bindings;
  // In place, since this loop sees every value of a run.
  for (const row of rows) for (const name in row) row[name] = toTerm(row[name] as JsonTerm);
  // Or an unbound ?constructor would read as bound.
  if (head.vars.some((name: string) => name in Object.prototype))
    for (const row of rows) Object.setPrototypeOf(row, null);
  return { variables: head.vars, rows: rows as Row[] };
}

function toTerm(term: JsonTerm): Term {
  const { type, value, datatype } = term;
  if (type === 'uri') return DataFactory.namedNode(value);
  if (type === 'bnode') return DataFactory.blankNode(value);
  // Virtuoso writes `typed-literal`.
  if (type !== 'literal' && type !== 'typed-literal') throw new Error(`terms of type "${type}" are not supported`);
  // It also writes booleans as digits here, but as words in the answer to a CONSTRUCT.
  if (type === 'typed-literal' && datatype === XSD_BOOLEAN && (value === '1' || value === '0')) {
    return new Literal(`"${value === '1'}"^^${datatype}`);
  }
  const language = term['xml:lang'];
  if (language) return new Literal(`"${value}"@${language.toLowerCase()}`);
  return new Literal(datatype && datatype !== XSD_STRING ? `"${value}"^^${datatype}` : `"${value}"`);
}

/** Reads N-Triples as Turtle, since some stores write bare numbers in it. */
export function parseTriples(body: string): Triple[] {
  // Fuseki ends an answer that timed out with lines that are legal comments.
  if (/^##\s+Query cancelled/m.test(body.slice(-1000))) throw new Error('the query timed out');
  return new Parser({ format: 'text/turtle' }).parse(body) as Triple[];
}
