import { isIri } from '../../rdf/iri.js';
import { PLACEHOLDER, type Template } from '../../templates/template.js';
import { type Ast, parseQuery } from '../syntax.js';

/** Predicates that some store computes when a query names them, so that `?s ?p ?o` does not find their triples. */
const COMPUTED = [
  /^(?:bif|sql|java|tag):/,
  /^https?:\/\/(?:www\.)?(?:jena\.apache\.org|jena\.hpl\.hp\.com|bigdata\.com|ontotext\.com|openrdf\.org|rdf4j\.org)\//,
  /^https?:\/\/(?:www\.)?(?:openlinksw\.com|aws\.amazon\.com|qlever\.[^/]*|franz\.com|spinrdf\.org)\//,
  /\/geosparql#(?:sf|eh|rcc8)|\/rdf-schema#member$/,
];

/** Thrown while a query is compiled, where it has something that only the store can answer. */
export class NotLocal extends Error {}

/** A template's query, if it is the same for every URI and reads the default graph as it is. */
export function plainQuery(template: Template): Ast.Query | undefined {
  if (template.computesWithUri) return undefined;
  const query = parseQuery(template.example);
  if ('reason' in query || query.type !== 'query') return undefined;
  return query.context.length > 0 || query.datasets.clauses.length > 0 || query.values ? undefined : query;
}

/** `parseQuery` has spelled out every `[ … ]` and `( … )`. */
export const triplesOf = (bgp: Ast.PatternBgp): Ast.TripleNesting[] => bgp.triples as Ast.TripleNesting[];

type Part = Ast.GraphNode | Ast.Path | Ast.Expression | Ast.Wildcard;

export function isUri(part: Part): boolean {
  return part.type === 'term' && part.subType === 'namedNode' && part.value === PLACEHOLDER;
}

/** An IRI that is the same for every URI and in every store. */
export function fixedIri(part: Part): string | undefined {
  if (part.type !== 'term' || part.subType !== 'namedNode') return undefined;
  return isIri(part.value) && !part.value.includes(PLACEHOLDER) ? part.value : undefined;
}

export function storedPredicate(part: Part): string | undefined {
  const iri = fixedIri(part);
  return iri === undefined || COMPUTED.some((pattern) => pattern.test(iri)) ? undefined : iri;
}

/** The name of a variable, or of a blank node, which matches like one. */
export function nameOf(part: Part): string | undefined {
  if (part.type !== 'term') return undefined;
  return part.subType === 'variable' ? part.value : part.subType === 'blankNode' ? `_:${part.label}` : undefined;
}

export function namesIn({ subject, predicate, object }: Ast.TripleNesting): string[] {
  return [subject, predicate, object].flatMap((part) => nameOf(part) ?? []);
}

/** Whether two patterns give the same triple in every solution. A template's blank nodes are new ones, so never. */
export function isSameTriple(a: Ast.TripleNesting, b: Ast.TripleNesting): boolean {
  const same = (one: Part, other: Part): boolean =>
    one.type === 'term' &&
    other.type === 'term' &&
    (one.subType === 'variable' || one.subType === 'namedNode') &&
    other.subType === one.subType &&
    other.value === one.value;
  return same(a.subject, b.subject) && same(a.predicate, b.predicate) && same(a.object, b.object);
}
