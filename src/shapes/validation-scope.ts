import type { Graph } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { RDF_TYPE, SH } from '../rdf/vocabulary.js';
import type { Shaped } from './shaper.js';
import type { Shapes } from './shapes.js';

export type Check = [node: Term, shape: Term];

const READING_TRIPLES = ['property', 'path', 'class'].map((name) => SH + name);

/** What is validated of one document, and where its graph ends. */
export class ValidationScope {
  /** The root with its shapes, and the nodes that the document shows with those that target them. */
  readonly checks: Check[] = [];
  private readonly shown: Map<string, Shaped['visited'][number]>;

  constructor(
    private readonly shapes: Shapes,
    readonly graph: Graph,
    visited: Shaped['visited'],
    shapesOfClass: (name: string) => Term[] = (name) => shapes.shapesOfClass(name),
  ) {
    this.shown = new Map(visited.map((entry) => [entry[0].id, entry]));
    for (const [node, taken] of this.shown.values()) {
      const isRoot = node.id === visited[0]?.[0].id;
      const lists = isRoot
        ? taken.map(({ terms }) => terms)
        : graph.objects(node, RDF_TYPE).map(({ id }) => shapesOfClass(id));
      const applying = new Set<Term>();
      for (const list of lists) for (const shape of list) applying.add(shape);
      for (const shape of applying) this.checks.push([node, shape]);
    }
  }

  /** The graph ends where the document does, so a node beyond it is taken to conform to a shape that needs its triples. */
  isBeyond(node: Term, shape: Term): boolean {
    return (
      node.termType !== 'Literal' &&
      !this.shown.has(node.id) &&
      [...this.graph.predicates(node)].every((one) => one === RDF_TYPE) &&
      READING_TRIPLES.some((parameter) => this.shapes.graph.objects(shape, parameter).length > 0)
    );
  }
}
