import { OrchestratorError } from '../errors.js';
import { compareText, distinct, groupBy } from '../util/collections.js';
import { buildContexts, type Contexts } from './context.js';
import type { Field, Position } from './field.js';
import { commonForm, LOOSE } from './form.js';
import { Names } from './names.js';
import type { Candidate, NodeShape, Property } from './node-shape.js';
import { type Path, toSparql } from './path.js';
import type { Shapes } from './shapes.js';

const MAX_POSITIONS = 5000;
const RESERVED_KEYS = new Set(['facets']);

export interface FieldModel {
  contexts: Contexts;
  root: Position;
  /** By depth, the root first. */
  positions: Position[];
  /** From the IRIs of the classes that the shapes name to the words written in `@type`. */
  classes: Map<string, string>;
  maxDepth: number;
}

export interface ShapedEntity {
  shapes: Shapes;
  root: Candidate[];
  maxDepth: number;
}

/** Builds the model of one index from all its entities. */
export function buildModel(entities: ShapedEntity[]): FieldModel {
  const names = new Names(entities.flatMap(({ shapes }) => [...shapes.graph.prefixes]));
  const maxDepth = Math.max(...entities.map((entity) => entity.maxDepth));
  const found = new Map<string, { position: Position; shapes: NodeShape[] }>();

  function positionOf(candidates: Candidate[], depth: number): Position {
    const shapes = distinct(candidates.map(({ shape }) => shape)).sort((a, b) => a.id - b.id);
    const id = shapes.map((shape) => shape.id).join();
    if (!found.has(id)) found.set(id, { position: { fields: [], depth }, shapes });
    if (found.size > MAX_POSITIONS) {
      const message = `The shapes can be combined in more than ${MAX_POSITIONS} ways.`;
      const place = { file: entities[0]?.shapes.graph.files[0] };
      throw new OrchestratorError('shape_invalid', message, "Lower the entity's `max_depth`.", place);
    }
    return found.get(id)?.position as Position;
  }

  const root = positionOf(
    entities.flatMap((entity) => entity.root),
    0,
  );
  // The map grows while it is walked, which makes the walk breadth-first.
  for (const { position, shapes } of found.values()) {
    const pairs = shapes.flatMap((shape) => shape.properties.map((property) => [shape, property] as const));
    const groups = [...groupBy(pairs, ([, { path }]) => toSparql(path)).values()].map((group) => new Map(group));
    const paths = groups.map((group) => ([...group.values()][0] as Property).path);
    const keys = names.keysFor(paths, RESERVED_KEYS);
    position.fields = groups
      .map((properties, i): Field => {
        const all = [...properties.values()];
        const candidates = all.flatMap((property) => property.candidates);
        const isList = all.every((property) => property.isList);
        const form = commonForm(all.map((property) => property.form));
        return {
          key: keys[i] as string,
          path: paths[i] as Path,
          form: isList || !all.some((property) => property.isList) ? form : LOOSE,
          isSingle: all.every(
            (property) =>
              property.isSingle && (property.form.kind === 'language_map') === (form.kind === 'language_map'),
          ),
          isList,
          languages: distinct(all.flatMap(({ languages }) => languages)),
          properties,
          child:
            candidates.length > 0 && position.depth < maxDepth ? positionOf(candidates, position.depth + 1) : undefined,
        };
      })
      .sort((a, b) => compareText(a.key, b.key));
  }

  const positions = [...found.values()].map(({ position }) => position);
  const classes = distinct(entities.flatMap(({ shapes }) => shapes.classes)).sort(compareText);
  const taken = new Set([...RESERVED_KEYS, ...positions.flatMap(({ fields }) => fields.map(({ key }) => key))]);
  const words = names.keysFor(
    classes.map((predicate) => ({ type: 'step', predicate, isInverse: false })),
    taken,
  );
  const model = { root, positions, classes: new Map(classes.map((name, i) => [name, words[i] as string])), maxDepth };
  return { ...model, contexts: buildContexts(model) };
}
