/* Reads the values of SHACL's constraint parameters, and refuses those that are malformed. */
import type { Term } from '../rdf/terms.js';
import { SH } from '../rdf/vocabulary.js';
import { suggest } from '../util/text.js';
import type { ShapesGraph } from './files.js';
import type { Candidate, NodeShape } from './node-shape.js';

const NODE_KINDS = ['IRI', 'BlankNode', 'Literal', 'BlankNodeOrIRI', 'BlankNodeOrLiteral', 'IRIOrLiteral'];
export const DASH = 'http://datashapes.org/dash#';

export interface ShapeSource {
  readonly graph: ShapesGraph;
  isActive(shape: Term): boolean;
  merge(shapes: readonly Term[]): NodeShape;
  shapesOfClass(name: string): Term[];
  subclassesOf(name: string): Set<string>;
  byOwnTypes(): Candidate[];
}

export function values({ graph }: ShapeSource, shapes: readonly Term[], name: string): Term[] {
  return shapes.flatMap((shape) => graph.objects(shape, SH + name));
}

export function isTrue(source: ShapeSource, shapes: readonly Term[], name: string): boolean {
  return values(source, shapes, name).some(({ value }) => value === 'true');
}

export function iris({ graph }: ShapeSource, shapes: readonly Term[], name: string): string[] {
  return shapes.flatMap((shape) =>
    graph.objects(shape, SH + name).flatMap((term) => {
      if (term.termType !== 'Literal') return term.termType === 'NamedNode' ? [term.value] : [];
      throw graph.error(shape, SH + name, `This sh:${name} is a string.`, 'Write it as an IRI, without quotes.');
    }),
  );
}

export function lists({ graph }: ShapeSource, shapes: readonly Term[], ...names: string[]): Term[][] {
  return names.flatMap((name) =>
    shapes.flatMap((shape) =>
      graph.objects(shape, SH + name).map((head) => {
        const members = graph.list(head);
        if (members) return members;
        throw graph.error(shape, SH + name, `This sh:${name} is not a list.`, 'Put its members between ( and ).');
      }),
    ),
  );
}

export function maxCount({ graph }: ShapeSource, shapes: readonly Term[]): number {
  const counts = shapes.flatMap((shape) =>
    graph.objects(shape, `${SH}maxCount`).map(({ value }) => {
      if (/^\d+$/.test(value)) return Number(value);
      throw graph.error(shape, `${SH}maxCount`, 'This sh:maxCount is not a count.', 'Write a whole number, such as 1.');
    }),
  );
  return Math.min(...counts);
}

/** SHACL takes an undefined shape for an empty one, so a misspelt name would silently drop fields. */
export function nodeShapesOf({ graph }: ShapeSource, shape: Term): readonly Term[] {
  const named = graph.objects(shape, `${SH}node`);
  const missing = named.find(
    (one) => one.termType !== 'BlankNode' && !graph.describes(one) && !one.id.startsWith(DASH),
  );
  if (!missing) return named;
  const remedy = 'Correct its name, or add the file that defines it to `shacl`.';
  throw graph.error(shape, `${SH}node`, `sh:node names ${missing.id}, which is not defined.`, remedy);
}

export function nodeKinds(source: ShapeSource, shapes: readonly Term[]): string[] {
  return shapes.flatMap((shape) =>
    iris(source, [shape], 'nodeKind').map((iri) => {
      const kind = iri.replace(SH, '');
      if (NODE_KINDS.includes(kind)) return kind;
      throw source.graph.error(
        shape,
        `${SH}nodeKind`,
        `${iri} is not a node kind.`,
        suggest(kind, NODE_KINDS, 'kinds'),
      );
    }),
  );
}
