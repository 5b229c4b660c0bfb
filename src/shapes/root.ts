import { DataFactory } from 'n3';
import { OrchestratorError, type Place } from '../errors.js';
import { distinctTerms } from '../rdf/graph.js';
import { isNearNamespace } from '../rdf/namespaces.js';
import type { Term } from '../rdf/terms.js';
import { SH } from '../rdf/vocabulary.js';
import { suggest } from '../util/text.js';
import type { Candidate } from './node-shape.js';
import type { Shapes } from './shapes.js';

const TARGETS = ['targetNode', 'targetSubjectsOf', 'targetObjectsOf'];

export interface RootChoice {
  /** The entity's `shape:`. */
  name?: string;
  /** The classes that the entity's `select` demands of every key; missing if it has no `select`. */
  classes?: string[];
  place: Place;
}

/** The shapes that an entity's root nodes can take. */
export function chooseRoot(shapes: Shapes, { name, classes, place }: RootChoice): Candidate[] {
  const { graph } = shapes;
  const all = distinctTerms(graph.triples.map(({ subject }) => subject)).filter(
    (term) => shapes.isNodeShape(term) && shapes.isActive(term),
  );
  const always = (terms: readonly Term[]): Candidate[] => [{ shape: shapes.merge(terms) }];
  const fail = (message: string, remedy: string): OrchestratorError =>
    new OrchestratorError('shape_invalid', message, remedy, place);
  const files = graph.files.join(', ');
  const names = (terms: Term[]): string[] =>
    terms.filter(({ termType }) => termType === 'NamedNode').map(({ id }) => id);
  if (all.length === 0) {
    const [wrong, declared] = [...graph.namespaces].find(([iri]) => isNearNamespace(iri, SH)) ?? [];
    const message = `There is no node shape, because <${wrong}> is not the namespace of SHACL.`;
    if (wrong) throw new OrchestratorError('shape_invalid', message, `Write <${SH}>.`, declared);
    throw fail(`There is no node shape in ${files}.`, `Add a sh:NodeShape, and check that sh: stands for <${SH}>.`);
  }

  if (name !== undefined) {
    const iri = name
      .replace(/^<(.*)>$/, '$1')
      .replace(/^([^:]*):/, (whole, prefix) => graph.prefixes.get(prefix) ?? whole);
    if (names(all).includes(iri)) return always([DataFactory.namedNode(iri)]);
    throw fail(`There is no node shape ${iri} in ${files}.`, suggest(iri, names(all), 'shapes'));
  }
  const ofClass = (classes ?? []).flatMap((one) => shapes.shapesOfClass(one));
  if (ofClass.length > 0) return always(ofClass);
  const byType = shapes.byOwnTypes();
  if (classes && byType.length > 0) return byType;

  const isTargeted = (shape: Term): boolean =>
    shapes.classesTargetedBy(shape).length > 0 ||
    TARGETS.some((target) => graph.objects(shape, SH + target).length > 0);
  const eligible = classes ? all : all.filter(isTargeted);
  const referred = new Set(all.flatMap((shape) => referredBy(shapes, shape)));
  const unreferred = eligible.filter(({ id }) => !referred.has(id));
  const candidates = unreferred.length > 0 ? unreferred : eligible;
  if (candidates.length === 1) return always(candidates);
  if (candidates.length === 0) {
    throw fail(
      `No shape in ${files} has a target.`,
      'Add sh:targetClass to the root shape, or give the entity a `select`.',
    );
  }
  throw fail(
    `Several shapes could be the root: ${names(candidates).join(', ')}.`,
    'Name one with `shape:` on the entity.',
  );
}

/** The other shapes that a shape names for its values or includes. */
function referredBy(shapes: Shapes, shape: Term): string[] {
  const { graph } = shapes;
  const named: Term[] = [];
  const parts = new Map([[shape.id, shape]]);
  for (const part of parts.values()) {
    named.push(...graph.objects(part, `${SH}node`));
    for (const { id } of graph.objects(part, `${SH}class`)) named.push(...shapes.shapesOfClass(id));
    const lists = ['or', 'xone', 'and'].flatMap((name) => graph.objects(part, SH + name));
    const members = lists.flatMap((head) => graph.list(head) ?? []);
    named.push(...members);
    for (const inner of [...graph.objects(part, `${SH}property`), ...members]) parts.set(inner.id, inner);
  }
  return named.map(({ id }) => id).filter((id) => id !== shape.id);
}
