import { distinctTerms, type Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { SH } from '../rdf/vocabulary.js';
import { interned } from '../util/text.js';
import type { ShapesGraph } from './files.js';

/** A SHACL path, with inversions pushed down to the predicates. */
export type Path = Step | { type: '/' | '|'; parts: Path[] } | { type: '*' | '+' | '?'; part: Path };
export interface Step {
  type: 'step';
  predicate: string;
  isInverse: boolean;
}

const REPETITIONS = { zeroOrMorePath: '*', oneOrMorePath: '+', zeroOrOnePath: '?' } as const;
const MAX_NESTING = 32;

/** The path of a property shape, if it has one. */
export function readPath(graph: ShapesGraph, shape: Term): Path | undefined {
  const invalid = (): never => {
    const remedy =
      'Write one IRI, a list of paths, or [ sh:inversePath … ], [ sh:alternativePath ( … ) ] and the like.';
    throw graph.error(shape, `${SH}path`, 'This sh:path is not a SHACL path.', remedy);
  };
  const read = (node: Term, isInverse: boolean, depth: number): Path => {
    if (node.termType === 'NamedNode' && isIri(node.value))
      return { type: 'step', predicate: interned(node.value), isInverse };
    if (depth > MAX_NESTING) invalid();
    const several = (type: '/' | '|', list: Term): Path => {
      const parts = (graph.list(list) ?? []).map((part) => read(part, isInverse, depth + 1));
      if (parts.length < 2) return parts[0] ?? invalid();
      return { type, parts: isInverse && type === '/' ? parts.toReversed() : parts };
    };
    const [inverse] = graph.objects(node, `${SH}inversePath`);
    if (inverse) return read(inverse, !isInverse, depth + 1);
    const [alternatives] = graph.objects(node, `${SH}alternativePath`);
    if (alternatives) return several('|', alternatives);
    for (const [name, type] of Object.entries(REPETITIONS)) {
      const [part] = graph.objects(node, SH + name);
      if (part) return { type, part: read(part, isInverse, depth + 1) };
    }
    return several('/', node);
  };
  const [path, second] = graph.objects(shape, `${SH}path`);
  return second ? invalid() : path && read(path, false, 0);
}

/** Equal paths have equal texts. */
export function toSparql(path: Path): string {
  if (path.type === 'step') return `${path.isInverse ? '^' : ''}<${path.predicate}>`;
  return 'parts' in path ? `(${path.parts.map(toSparql).join(path.type)})` : `(${toSparql(path.part)})${path.type}`;
}

export function stepsOf(path: Path): Step[] {
  return path.type === 'step' ? [path] : 'parts' in path ? path.parts.flatMap(stepsOf) : stepsOf(path.part);
}

/** The distinct nodes that a path reaches from one node. */
export function follow(path: Path, graph: Graph, node: Term): readonly Term[] {
  switch (path.type) {
    case 'step':
      return path.isInverse ? graph.subjects(path.predicate, node) : graph.objects(node, path.predicate);
    case '|':
      return distinctTerms(path.parts.flatMap((part) => follow(part, graph, node)));
    case '/':
      return path.parts.reduce<readonly Term[]>(
        (nodes, part) => distinctTerms(nodes.flatMap((from) => follow(part, graph, from))),
        [node],
      );
    case '?':
      return distinctTerms([node, ...follow(path.part, graph, node)]);
    default: {
      const start = path.type === '*' ? [node] : follow(path.part, graph, node);
      const reached = new Map(start.map((term) => [term.id, term]));
      for (const from of reached.values())
        for (const term of follow(path.part, graph, from)) reached.set(term.id, term);
      return [...reached.values()];
    }
  }
}
