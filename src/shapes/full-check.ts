import { DataFactory, type Quad, Store, termFromId, termToId } from 'n3';
import { datatypeOf } from '../rdf/literals.js';
import type { Term, Triple } from '../rdf/terms.js';
import { OWL, RDFS, SH } from '../rdf/vocabulary.js';
import { BOUNDS, baseType } from './base-types.js';
import { readPath, toSparql } from './path.js';
import type { Shapes } from './shapes.js';
import type { Check, ValidationScope } from './validation-scope.js';

export interface Finding {
  /** Names the path and the constraint, but no value. */
  message: string;
  node: string;
  isViolation: boolean;
}

export interface Verdict {
  findings: Finding[];
  /** Whether a finding stands only because none of these checks took a node to conform. */
  restsOnNoAssumption: boolean;
}

export type FullCheck = (scope: ValidationScope, checks: Check[]) => Verdict;

/** Constraints that a node can break by conforming to something, which an assumption must not decide. */
const NEGATIVE = /^sh:(not|xone|qualifiedMaxCount)$/;
const { literal, namedNode, quad } = DataFactory;
const ours = (term: object): Term => termFromId(termToId(term as Term)) as Term;

/** All of SHACL Core, by rdf-validate-shacl. It takes milliseconds for a document. */
export async function createFullCheck(shapes: Shapes): Promise<FullCheck> {
  const { triples } = shapes.graph;
  const having = (predicate: string): Triple[] => triples.filter((triple) => triple.predicate.id === predicate);
  const bounds = having(`${SH}datatype`).flatMap(({ subject, object }): Triple[] => {
    const [name, bound] = BOUNDS[object.id] ?? [];
    return name ? [{ subject, predicate: namedNode(SH + name), object: literal(bound as number) }] : [];
  });
  const hierarchy = having(`${RDFS}subClassOf`);
  const { default: ShaclValidator } = await import('rdf-validate-shacl');
  // It reads the whole SHACL vocabulary, which a run over conforming data never needs.
  let made: InstanceType<typeof ShaclValidator> | undefined;

  return (scope, checks) => {
    made ??= new ShaclValidator(
      toStore([...triples, ...bounds].filter(({ predicate }) => predicate.id !== `${OWL}imports`)),
    );
    const validator = made;
    // The steps of `validateNode`, which would carry results and check counts over from one document to the next.
    validator.$data = validator.factory.clownface({ dataset: toStore([...scope.graph.triples, ...hierarchy]) });
    const engine = validator.validationEngine.clone();
    validator.validationEngine = engine;

    // A node beyond the document, or one that is being checked already, is taken to conform.
    const underWay = new Set<string>();
    let hasAssumed = false;
    validator.nodeConformsToShape = (node, shape, through) => {
      const pair = `${termToId(shape as Term)} ${termToId(node as Term)}`;
      if (underWay.has(pair) || scope.isBeyond(ours(node), ours(shape))) {
        hasAssumed = true;
        return true;
      }
      underWay.add(pair);
      const result = ShaclValidator.prototype.nodeConformsToShape.call(validator, node, shape, through);
      underWay.delete(pair);
      return result;
    };
    for (const [node, shape] of checks) validator.nodeConformsToShape(node, shape, engine);

    const verdict: Verdict = { findings: [], restsOnNoAssumption: false };
    for (const { sourceShape, sourceConstraintComponent, focusNode, severity } of engine.getReport().results) {
      const constraint = sourceConstraintComponent.value.replace(
        /.*#(.)(.*)ConstraintComponent/,
        (_, first, rest) => `sh:${first.toLowerCase()}${rest}`,
      );
      if (NEGATIVE.test(constraint)) {
        if (hasAssumed) continue;
        verdict.restsOnNoAssumption = true;
      }
      const path = readPath(shapes.graph, ours(sourceShape));
      verdict.findings.push({
        message: `${path ? toSparql(path) : 'A node'} breaks ${constraint}.`,
        node: focusNode.termType === 'NamedNode' ? focusNode.value : 'a blank node',
        isViolation: severity.value === `${SH}Violation`,
      });
    }
    return verdict;
  };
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
