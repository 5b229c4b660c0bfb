import { DataFactory } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { literalOf, type Solutions, toSolutions, virtuosoLiteralOf } from './solutions.js';

interface JsonTerm {
  type: string;
  value: string;
  datatype?: string;
  'xml:lang'?: string;
}

/** Throws on anything but a whole SPARQL JSON document. */
export function parseJsonResults(body: string): Solutions {
  const { head, results } = JSON.parse(body);
  if (!Array.isArray(head?.vars) || !Array.isArray(results?.bindings)) throw new Error('not the result of a SELECT');
  const rows: Record<string, JsonTerm | Term>[] = results.bindings;
  // In place, since this loop may see every value of a run.
  for (const row of rows) for (const name in row) row[name] = toTerm(row[name] as JsonTerm);
  return toSolutions(head.vars, rows as Row[]);
}

function toTerm(term: JsonTerm): Term {
  const { type, value, datatype } = term;
  if (type === 'uri') return DataFactory.namedNode(value);
  if (type === 'bnode') return DataFactory.blankNode(value);
  if (type === 'literal') return literalOf(value, term['xml:lang'], datatype);
  if (type === 'typed-literal') return virtuosoLiteralOf(value, term['xml:lang'], datatype);
  throw new Error(`terms of type "${type}" are not supported`);
}
