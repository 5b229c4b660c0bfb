import { Parser } from 'n3';
import type { Triple } from '../../rdf/terms.js';

/** Reads N-Triples as Turtle, since some stores write bare numbers in it. */
export function parseTriples(body: string): Triple[] {
  // Fuseki ends an answer that timed out with lines that are legal comments.
  if (/^##\s+Query cancelled/m.test(body.slice(-1000))) throw new Error('the query timed out');
  return new Parser({ format: 'text/turtle' }).parse(body) as Triple[];
}
