import { RDF_TYPE } from '../rdf/vocabulary.js';
import { type Ast, parseQuery } from '../sparql/syntax.js';

/** The classes of `?name a Class` that hold for every row of a select: none under UNION, OPTIONAL or a negation. */
export function selectedClasses(select: string, name: string): string[] {
  const query = parseQuery(select);
  const within = (pattern: Ast.Pattern): string[] => {
    if (pattern.subType === 'select') return within(pattern.where);
    if (pattern.subType === 'group' || pattern.subType === 'graph') return pattern.patterns.flatMap(within);
    if (pattern.subType !== 'bgp') return [];
    return (pattern.triples as Ast.TripleNesting[]).flatMap(({ subject, predicate, object }) => {
      // Also `a/rdfs:subClassOf*`.
      const first = predicate.subType === '/' ? predicate.items[0] : predicate;
      const isType = first?.subType === 'namedNode' && first.value === RDF_TYPE;
      return isType && subject.subType === 'variable' && subject.value === name && object.subType === 'namedNode'
        ? [object.value]
        : [];
    });
  };
  return 'reason' in query || query.type !== 'query' || query.subType !== 'select' ? [] : within(query);
}
