import type { Graph } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { SH } from '../rdf/vocabulary.js';
import { createFullCheck, type Finding } from './full-check.js';
import { createQuickCheck } from './quick-check.js';
import type { Shaped } from './shaper.js';
import type { Shapes } from './shapes.js';
import { ValidationScope } from './validation-scope.js';

export type { Finding };
export type Validator = (graph: Graph, visited: Shaped['visited']) => Finding[];

/** Validates a document's root against its shapes, and the nodes that it shows against those that target them. */
export async function createValidator(shapes: Shapes): Promise<Validator> {
  const sparql = shapes.graph.triples.find(({ predicate }) => predicate.id === `${SH}sparql`);
  if (sparql) {
    const remedy = 'Remove the constraint, or set `validate: off`.';
    throw shapes.graph.error(sparql.subject, `${SH}sparql`, 'Validation does not support sh:sparql.', remedy);
  }
  const fullCheck = await createFullCheck(shapes);
  const certainlyConforms = createQuickCheck(shapes);
  const targeted = shapes.classes.flatMap((name) => [...shapes.subclassesOf(name)]);
  const byClass = new Map(targeted.map((name) => [name, shapes.shapesOfClass(name)]));
  const shapesOfClass = (name: string): Term[] => byClass.get(name) ?? [];

  return (graph, visited) => {
    const scope = new ValidationScope(shapes, graph, visited, shapesOfClass);
    const doubtful = scope.checks.filter(([node, shape]) => !certainlyConforms(scope, node, shape));
    if (doubtful.length === 0) return [];
    const { findings, restsOnNoAssumption } = fullCheck(scope, doubtful);
    // A check that was left out may make such an assumption.
    const needsAll = restsOnNoAssumption && doubtful.length < scope.checks.length;
    return needsAll ? fullCheck(scope, scope.checks).findings : findings;
  };
}
