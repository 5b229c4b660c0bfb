import type { OmittedTriple } from '../documents/trace.js';
import type { Graph } from '../rdf/graph.js';
import { datatypeOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF_FIRST, RDF_REST, RDF_TYPE, XSD_STRING } from '../rdf/vocabulary.js';
import { compareText, getOrAdd } from '../util/collections.js';
import { pathsOf } from './adjustments.js';
import type { FieldModel } from './model.js';
import { stepsOf } from './path.js';
import type { Shaped } from './shaper.js';

/** The triples of a graph that the document of an entity does not show. */
export function omittedTriples(model: FieldModel, entity: string, graph: Graph, { visited }: Shaped): OmittedTriple[] {
  const byNode = new Map<string, { shown: Set<string>; dropped: Set<string> }>();
  // These are read at nodes that take no shape.
  const onTheWay = new Set([
    RDF_FIRST,
    RDF_REST,
    ...model.lookups
      .flatMap(pathsOf)
      .flatMap(stepsOf)
      .map(({ predicate }) => predicate),
  ]);
  for (const [term, shapes, position] of visited) {
    const { shown, dropped } = getOrAdd(byNode, term.id, () => ({
      shown: new Set([RDF_TYPE]),
      dropped: new Set<string>(),
    }));
    for (const predicate of position.used) dropped.add(predicate);
    for (const { path, properties, adjustment } of position.fields) {
      if (!shapes.some((shape) => properties.has(shape)) || adjustment?.droppedBy.has(entity)) continue;
      const isDirect = path.type === 'step' && !path.isInverse;
      for (const { predicate } of stepsOf(path)) (isDirect ? shown : onTheWay).add(predicate);
    }
    for (const { predicate } of pathsOf(position.adjustment?.lookup).flatMap(stepsOf)) shown.add(predicate);
  }
  const omitted = new Map<string, OmittedTriple['reason']>();
  for (const { subject, predicate, object } of graph.triples) {
    const node = byNode.get(subject.id);
    const isRead =
      onTheWay.has(predicate.id) && !(subject.id === visited[0]?.[0].id && isLookedUp(model, predicate.id));
    if (node?.shown.has(predicate.id) || isRead) continue;
    const reason = !node ? 'no_shape' : node.dropped.has(predicate.id) ? 'dropped' : 'not_in_shape';
    omitted.set([subject, predicate, object].map(written).join(' '), reason);
  }
  return [...omitted].sort(([a], [b]) => compareText(a, b)).map(([triple, reason]) => ({ triple, reason }));
}

function isLookedUp({ lookups }: FieldModel, predicate: string): boolean {
  return lookups
    .flatMap(pathsOf)
    .flatMap(stepsOf)
    .some((step) => step.predicate === predicate);
}

function written(term: Term): string {
  if (term.termType !== 'Literal') return term.termType === 'NamedNode' ? `<${term.value}>` : '[]';
  const datatype = datatypeOf(term);
  return (
    JSON.stringify(term.value) +
    (term.language ? `@${term.language}` : datatype === XSD_STRING ? '' : `^^<${datatype}>`)
  );
}
