import { DataFactory, type Quad, Store, termFromId, termToId } from 'n3';
import type { Graph } from '../rdf/graph.js';
import { datatypeOf, familyOf } from '../rdf/literals.js';
import type { Term, Triple } from '../rdf/terms.js';
import { OWL, RDF_TYPE, RDFS, SH, XSD } from '../rdf/vocabulary.js';
import { readPath, toSparql } from './path.js';
import type { Shaped } from './shaper.js';
import type { Shapes } from './shapes.js';

export interface Finding {
  /** Names the path and the constraint, but no value. */
  message: string;
  node: string;
  isViolation: boolean;
}

export type Validator = (graph: Graph, visited: Shaped['visited']) => Finding[];

/** Constraints that a node can break by conforming to something, which an assumption must not decide. */
const NEGATIVE = /^sh:(not|xone|qualifiedMaxCount)$/;
const BOUNDS: Readonly<Record<string, [string, number]>> = {
  [`${XSD}positiveInteger`]: ['minInclusive', 1],
  [`${XSD}nonNegativeInteger`]: ['minInclusive', 0],
  [`${XSD}nonPositiveInteger`]: ['maxInclusive', 0],
  [`${XSD}negativeInteger`]: ['maxInclusive', -1],
};
const { literal, namedNode, quad } = DataFactory;
const ours = (term: object): Term => termFromId(termToId(term as Term)) as Term;

/** Validates a document's root against its shapes, and the nodes that it shows against those that target them. */
export async function createValidator(shapes: Shapes): Promise<Validator> {
  const { triples } = shapes.graph;
  const having = (predicate: string): Triple[] => triples.filter((triple) => triple.predicate.id === predicate);
  for (const { subject } of having(`${SH}sparql`)) {
    const remedy = 'Remove the constraint, or set `validate: off`.';
    throw shapes.graph.error(subject, `${SH}sparql`, 'Validation does not support sh:sparql.', remedy);
  }
  const bounds = having(`${SH}datatype`).flatMap(({ subject, object }): Triple[] => {
    const [name, bound] = BOUNDS[object.id] ?? [];
    return name ? [{ subject, predicate: namedNode(SH + name), object: literal(bound as number) }] : [];
  });
  const { default: ShaclValidator } = await import('rdf-validate-shacl');
  const validator = new ShaclValidator(
    toStore([...triples, ...bounds].filter(({ predicate }) => predicate.id !== `${OWL}imports`)),
  );
  const conforms = validator.nodeConformsToShape.bind(validator);
  const hierarchy = having(`${RDFS}subClassOf`);
  const readsTriples = (shape: Term): boolean =>
    ['property', 'path', 'class'].some((name) => shapes.graph.objects(shape, SH + name).length > 0);

  return (graph, visited) => {
    // The steps of `validateNode`, which would carry results and check counts over from one document to the next.
    validator.$data = validator.factory.clownface({ dataset: toStore([...graph.triples, ...hierarchy]) });
    const engine = validator.validationEngine.clone();
    validator.validationEngine = engine;

    // The graph ends where the document does. A node beyond it, or one that is being checked already, is taken to conform.
    const shown = new Set(visited.map(([node]) => node.id));
    const isBeyond = (node: Term): boolean =>
      node.termType !== 'Literal' &&
      !shown.has(node.id) &&
      [...graph.predicates(node)].every((one) => one === RDF_TYPE);
    const underWay = new Set<string>();
    let hasAssumed = false;
    validator.nodeConformsToShape = (node, shape, through) => {
      const pair = `${termToId(shape as Term)} ${termToId(node as Term)}`;
      if (underWay.has(pair) || (isBeyond(ours(node)) && readsTriples(ours(shape)))) {
        hasAssumed = true;
        return true;
      }
      underWay.add(pair);
      const result = conforms(node, shape, through);
      underWay.delete(pair);
      return result;
    };

    for (const [index, [node, taken]] of [
      ...new Map(visited.map((entry) => [entry[0].id, entry])).values(),
    ].entries()) {
      const targeting = graph.objects(node, RDF_TYPE).flatMap(({ id }) => shapes.shapesOfClass(id));
      const applying = index === 0 ? taken.flatMap(({ terms }) => terms) : targeting;
      for (const shape of new Set(applying)) validator.nodeConformsToShape(node, shape, engine);
    }
    return engine.getReport().results.flatMap(({ sourceShape, sourceConstraintComponent, focusNode, severity }) => {
      const constraint = sourceConstraintComponent.value.replace(
        /.*#(.)(.*)ConstraintComponent/,
        (_, first, rest) => `sh:${first.toLowerCase()}${rest}`,
      );
      if (hasAssumed && NEGATIVE.test(constraint)) return [];
      const path = readPath(shapes.graph, ours(sourceShape));
      return {
        message: `${path ? toSparql(path) : 'A node'} breaks ${constraint}.`,
        node: focusNode.termType === 'NamedNode' ? focusNode.value : 'a blank node',
        isViolation: severity.value === `${SH}Violation`,
      };
    });
  };
}

/** Stores give `xsd:int` and the like as `xsd:integer`, so shapes and data are both compared in such base types. */
function baseType(datatype: string): string {
  if (familyOf(datatype) === 'integer') return `${XSD}integer`;
  return datatype === `${XSD}dateTimeStamp` ? `${XSD}dateTime` : datatype;
}

function toStore(triples: readonly Triple[]): Store {
  const inBaseType = ({ predicate, object }: Triple): Term => {
    if (predicate.id === `${SH}datatype`) return namedNode(baseType(object.value));
    const isTyped = object.termType === 'Literal' && !object.language;
    return isTyped ? literal(object.value, namedNode(baseType(datatypeOf(object)))) : object;
  };
  return new Store(
    triples.map((triple) =>
      quad(triple.subject as Quad['subject'], triple.predicate as Quad['predicate'], inBaseType(triple)),
    ),
  );
}
