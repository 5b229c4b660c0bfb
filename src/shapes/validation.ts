import { DataFactory, type Quad, Store, termFromId, termToId } from 'n3';
import type { Graph } from '../rdf/graph.js';
import { datatypeOf, familyOf } from '../rdf/literals.js';
import type { Term, Triple } from '../rdf/terms.js';
import { OWL, SH, XSD } from '../rdf/vocabulary.js';
import { distinct, groupBy } from '../util/collections.js';
import type { ShapesGraph } from './files.js';
import { readPath, toSparql } from './path.js';
import type { Shaped } from './shaper.js';

export interface Finding {
  /** Names the path and the constraint, but no value. */
  message: string;
  node: string;
  isViolation: boolean;
}

export type Validator = (graph: Graph, visited: Shaped['visited']) => Finding[];

const toQuad = ({ subject, predicate, object }: Triple): Quad =>
  DataFactory.quad(subject as Quad['subject'], predicate as Quad['predicate'], object);

/** Validates the nodes that a document shows against the shapes that they took. */
export async function createValidator(shapes: ShapesGraph): Promise<Validator> {
  const unsupported = shapes.triples.find(({ predicate }) => predicate.id === `${SH}sparql`);
  if (unsupported) {
    const remedy = 'Remove the constraint, or set `validate: off`.';
    throw shapes.error(unsupported.subject, `${SH}sparql`, 'Validation does not support sh:sparql.', remedy);
  }
  const { default: ShaclValidator } = await import('rdf-validate-shacl');
  const validator = new ShaclValidator(
    new Store(shapes.triples.filter(({ predicate }) => predicate.id !== `${OWL}imports`).map(toQuad)),
  );
  const retype = retyper(shapes);

  return (graph, visited) => {
    // The steps of `validateNode`, which would carry results and check counts over from one document to the next.
    validator.$data = validator.factory.clownface({ dataset: new Store(graph.triples.map(retype).map(toQuad)) });
    const engine = validator.validationEngine.clone();
    const checked = new Set<string>();
    for (const [index, [node, nodeShapes]] of visited.entries()) {
      // A node that the CONSTRUCT only names would break every sh:minCount.
      if (index > 0 && !graph.describes(node)) continue;
      for (const shape of nodeShapes.flatMap(({ terms }) => terms)) {
        const pair = `${shape.id} ${node.id}`;
        if (!checked.has(pair)) validator.nodeConformsToShape(node, shape, engine);
        checked.add(pair);
      }
    }
    return engine.getReport().results.map(({ sourceShape, sourceConstraintComponent, focusNode, severity }) => {
      const path = readPath(shapes, termFromId(termToId(sourceShape as Term)) as Term);
      const constraint = sourceConstraintComponent.value.replace(
        /.*#(.)(.*)ConstraintComponent/,
        (_, a, b) => `sh:${a.toLowerCase()}${b}`,
      );
      return {
        message: `${path ? toSparql(path) : 'A node'} breaks ${constraint}.`,
        node: focusNode.termType === 'NamedNode' ? focusNode.value : 'a blank node',
        isViolation: severity.value === `${SH}Violation`,
      };
    });
  };
}

/** Stores give `xsd:int` and the like, and Virtuoso booleans, as `xsd:integer`. This restores what the shapes expect. */
function retyper(shapes: ShapesGraph): (triple: Triple) => Triple {
  const declared = shapes.triples
    .filter(({ predicate }) => predicate.id === `${SH}datatype`)
    .flatMap(({ subject, object }) => shapes.objects(subject, `${SH}path`).map(({ id }) => [id, object.id] as const));
  const expected = new Map<string, string>();
  for (const [predicate, pairs] of groupBy(declared, ([path]) => path)) {
    const [datatype = '', other] = distinct(pairs.map(([, one]) => one));
    if (!other && ['integer', 'boolean'].includes(familyOf(datatype) ?? '')) expected.set(predicate, datatype);
  }
  return (triple) => {
    const { predicate, object } = triple;
    const datatype = expected.get(predicate.id);
    if (!datatype || object.termType !== 'Literal' || datatypeOf(object) !== `${XSD}integer`) return triple;
    return { ...triple, object: DataFactory.literal(object.value, DataFactory.namedNode(datatype)) };
  };
}
