import { isIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { RDF_TYPE, XSD_STRING } from '../rdf/vocabulary.js';
import type { Position } from '../sparql/reads/edge.js';
import type { ChangedQuad } from './change.js';

/** Something changed whose documents only the store or the index can name. Hints are stored, as JSON. */
export type Hint =
  /** Any triples of this resource. */
  | [kind: 'resource', iri: string]
  /** What a lookup reads of this resource. */
  | [kind: 'value', iri: string]
  /** A triple with this predicate, and this term in this position. */
  | [kind: 'term', position: Position, predicate: string, term: string]
  /** Triples of a blank node that now has this value. */
  | [kind: 'blank with', predicate: string, term: string]
  /** Triples of a blank node that now lacks this pattern about `BLANK`. */
  | [kind: 'blank without', pattern: string];

/** Stands for a term or a pattern that cannot be written into a query, so that any has to do. */
export const ANY = '';
/** Each is a look at every blank node that documents show, so more are one look for any. */
export const MOST_ABSENCES = 3;
export const BLANK = '?start';
const MOST_LITERAL_LENGTH = 1000;

export function termText(term: Term): string {
  if (term.termType !== 'Literal') return term.termType === 'NamedNode' && isIri(term.value) ? `<${term.value}>` : ANY;
  const { value, language, datatype } = term;
  // Some stores expand \u before they parse a query, even behind an escaped backslash.
  if (value.length > MOST_LITERAL_LENGTH || /\\u/i.test(value)) return ANY;
  const text = JSON.stringify(value);
  if (language) return /^[a-z]+(-[a-z\d]+)*$/i.test(language) ? `${text}@${language}` : ANY;
  if (datatype.value === XSD_STRING) return text;
  return isIri(datatype.value) ? `${text}^^<${datatype.value}>` : ANY;
}

/**
 * No query can name a blank node, so it is told by one thing that the change left true of it. Whatever makes that
 * untrue is a later change to the same node, with a hint of its own. `quads` are those that it is the subject of.
 */
export function blankHint(quads: ChangedQuad[], isUnlinked: boolean): Hint {
  const graph = quads[0]?.graph;
  const graphText = graph && termText(graph);
  if (graphText === ANY || quads.some((quad) => quad.graph?.id !== graph?.id)) return ['blank without', ANY];
  const usable = quads.filter(({ predicate }) => isIri(predicate.value));
  const last = [...new Map(usable.map((quad) => [`${quad.predicate.id} ${quad.object.id}`, quad])).values()];
  const best = (some: ChangedQuad[], sign: 1 | -1): ChangedQuad | undefined =>
    some.sort((a, b) => sign * (rarity(b) - rarity(a)))[0];

  const added = best(
    last.filter(({ isAdded }) => isAdded),
    1,
  );
  if (added) return ['blank with', added.predicate.value, termText(added.object)];
  // Few nodes lack what is common, such as their type.
  const removed = best(
    last.filter(({ object }) => termText(object) !== ANY),
    -1,
  );
  if (!removed) return ['blank without', ANY];
  // One that loses a link to it along with its type is being deleted, and keeps no other type. Most nodes have one.
  const value = isUnlinked && removed.predicate.value === RDF_TYPE ? '[]' : termText(removed.object);
  const triple = `${BLANK} <${removed.predicate.value}> ${value}`;
  return ['blank without', graphText ? `GRAPH ${graphText} { ${triple} }` : triple];
}

/** A guess at how few nodes have a value. */
function rarity({ predicate, object }: ChangedQuad): number {
  if (termText(object) === ANY) return 0;
  if (object.termType !== 'Literal') return predicate.value === RDF_TYPE ? 1 : 2;
  return object.language || object.datatype.value === XSD_STRING ? 4 : 3;
}

/** Whether a query that demands some terms, or none, can match a quad's. A quad without a graph may be in any. */
export function fits(demanded: string | undefined, term: Term | undefined): boolean {
  return demanded === undefined || demanded === ANY || term === undefined || demanded === term.id;
}
