import type { Term } from '../rdf/terms.js';
import { RDFS, SH } from '../rdf/vocabulary.js';
import { getOrAdd } from '../util/collections.js';
import { baseId } from './base-types.js';
import { follow, type Path, readPath, stepsOf } from './path.js';
import { VALUE_TESTS } from './quick-values.js';
import type { Shapes } from './shapes.js';
import type { ValidationScope } from './validation-scope.js';

/**
 * True only if the full check would find nothing. False means "unknown", so no constraint here may rest on a node's
 * not conforming.
 */
export type QuickCheck = (scope: ValidationScope, node: Term, shape: Term) => boolean;

interface Walk {
  scope: ValidationScope;
  /** The node and the shape of each check that has begun and not ended. */
  underWay: [node: string, shape: string][];
  depth: number;
  steps: number;
}
type NodeTest = (node: Term, walk: Walk) => boolean;
type ValuesTest = (values: readonly Term[], walk: Walk) => boolean;

/** Nodes that link to each other have exponentially many routes between them. Past these, the full check decides. */
const MAX_STEPS = 50_000;
const MAX_DEPTH = 100;
/** The terms of SHACL that constrain nothing by themselves. */
const NO_CONSTRAINTS = new Set(
  (
    'path name description order group message severity defaultValue deactivated flags ignoredProperties ' +
    'targetClass targetNode targetSubjectsOf targetObjectsOf'
  ).split(' '),
);
const unknown = (): boolean => false;

export function createQuickCheck(shapes: Shapes): QuickCheck {
  const { graph } = shapes;
  const compiled = new Map<string, NodeTest>();

  /** Compiled at its first use, because shapes refer to each other. */
  function testOf(shape: Term): NodeTest {
    return getOrAdd(compiled, shape.id, () => {
      let test: NodeTest | undefined;
      return (node, walk) => {
        if (++walk.steps > MAX_STEPS || walk.depth > MAX_DEPTH) return false;
        test ??= compileSafely(shape);
        walk.depth++;
        const result = test(node, walk);
        walk.depth--;
        return result;
      };
    });
  }

  /** With the assumptions that the full check makes wherever a shape is named, other than by `sh:property`. */
  function assuming(shape: Term): NodeTest {
    const test = testOf(shape);
    const { id } = shape;
    return (node, walk) => {
      if (walk.underWay.some((pair) => pair[0] === node.id && pair[1] === id)) return true;
      if (walk.scope.isBeyond(node, shape)) return true;
      walk.underWay.push([node.id, id]);
      const result = test(node, walk);
      walk.underWay.pop();
      return result;
    };
  }

  function compileSafely(shape: Term): NodeTest {
    try {
      return compileShape(shape);
    } catch {
      // What an ill-formed path or pattern means is for the full check to say.
      return unknown;
    }
  }

  function compileShape(shape: Term): NodeTest {
    const [deactivated, second] = graph.objects(shape, `${SH}deactivated`);
    if (deactivated?.value === 'true' && !second) return () => true;
    const path = readPath(graph, shape);
    if (shape.termType === 'Literal' || (path && !isSameInBothGraphs(path))) return unknown;
    const tests = [...graph.predicates(shape)].flatMap((predicate) => {
      const name = predicate.slice(SH.length);
      if (!predicate.startsWith(SH) || NO_CONSTRAINTS.has(name)) return [];
      return graph
        .objects(shape, predicate)
        .map((argument) => (path && countingTest(name, argument)) ?? compileConstraint(name, argument, shape, !path));
    });
    const isInverse = path?.type === 'step' && path.isInverse;
    return (node, walk) => {
      if (isInverse && node.termType === 'Literal') return false;
      const values = path ? follow(path, walk.scope.graph, node) : [node];
      for (const test of tests) if (!test(values, walk)) return false;
      return true;
    };
  }

  function compileConstraint(name: string, argument: Term, shape: Term, isNodeShape: boolean): ValuesTest {
    if (name === 'closed' && argument.value === 'false') return () => true;
    if (name === 'hasValue') {
      const wanted = baseId(argument);
      return (values) => values.some((value) => baseId(value) === wanted);
    }
    const test = valueTest(name, argument, shape, isNodeShape);
    if (!test) return unknown;
    return (values, walk) => {
      for (const value of values) if (!test(value, walk)) return false;
      return true;
    };
  }

  function valueTest(name: string, argument: Term, shape: Term, isNodeShape: boolean): NodeTest | undefined {
    if (name === 'property') return testOf(argument);
    if (name === 'node') return assuming(argument);
    if (name === 'or' || name === 'and') {
      const members = graph.list(argument)?.map(assuming);
      if (name === 'or') return members && ((value, walk) => members.some((member) => member(value, walk)));
      // On a property shape, the full check gives its own path to the members of `sh:and`.
      return members && (isNodeShape ? (value, walk) => members.every((member) => member(value, walk)) : unknown);
    }
    const test = VALUE_TESTS.get(name)?.(argument, shape, shapes);
    return test && ((value, walk) => test(value, walk.scope.graph));
  }

  return (scope, node, shape) => testOf(shape)(node, { scope, underWay: [[node.id, shape.id]], depth: 0, steps: 0 });
}

/** The full check's graph also has the shapes' class hierarchy, and it joins literals in their base types. */
function isSameInBothGraphs(path: Path): boolean {
  return stepsOf(path).every(
    ({ predicate, isInverse }) => predicate !== `${RDFS}subClassOf` && (!isInverse || path.type === 'step'),
  );
}

/** The constraints that only a property shape can have. */
function countingTest(name: string, argument: Term): ValuesTest | undefined {
  const limit = Number(argument.value);
  if (name === 'maxCount') return (values) => values.length <= limit;
  // Two values may be one in their base type.
  if (name === 'minCount') return (values) => (limit > 1 ? new Set(values.map(baseId)).size : values.length) >= limit;
  if (name === 'uniqueLang') return argument.value === 'false' ? () => true : hasUniqueLanguages;
  return undefined;
}

function hasUniqueLanguages(values: readonly Term[]): boolean {
  if (values.length < 2) return true;
  const seen = new Set<string>();
  for (const value of values) {
    const language = value.termType === 'Literal' ? value.language : '';
    if (seen.has(language)) return false;
    if (language) seen.add(language);
  }
  return true;
}
