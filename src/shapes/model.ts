import { OrchestratorError } from '../errors.js';
import { throwAll } from '../faults.js';
import { compareText, distinct, groupBy } from '../util/collections.js';
import { addedFields, adjustFields } from './adjust.js';
import { type Adjustment, type Lookup, pathsOf } from './adjustments.js';
import { buildContexts, type Contexts } from './context.js';
import type { Field, Position } from './field.js';
import { commonForm, LOOSE } from './form.js';
import { Names } from './names.js';
import type { Candidate, NodeShape, Property } from './node-shape.js';
import { type Path, stepsOf, toSparql } from './path.js';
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
  /** The `languages:` of the entities. */
  languages: string[];
  lookups: Lookup[];
}

export interface ShapedEntity {
  name: string;
  shapes: Shapes;
  root: Candidate[];
  maxDepth: number;
}

export interface ModelOptions {
  languages?: string[];
  adjustment?: Adjustment;
}

/** Builds the model of one index from all its entities. */
export function buildModel(entities: ShapedEntity[], { languages = [], adjustment }: ModelOptions = {}): FieldModel {
  const names = new Names(entities.flatMap(({ shapes }) => [...shapes.graph.prefixes]));
  const maxDepth = Math.max(...entities.map((entity) => entity.maxDepth));
  const found = new Map<string | Adjustment, { position: Position; shapes: NodeShape[] }>();
  const faults: OrchestratorError[] = [];

  function positionOf(candidates: Candidate[], depth: number, own?: Adjustment): Position {
    const shapes = distinct(candidates.map(({ shape }) => shape)).sort((a, b) => a.id - b.id);
    const adjustment = own && (own.children.size > 0 || own.lookup) ? own : undefined;
    const id = adjustment ?? shapes.map((shape) => shape.id).join();
    if (!found.has(id)) found.set(id, { position: { fields: [], depth, adjustment, used: [] }, shapes });
    if (found.size > MAX_POSITIONS) {
      const message = `The shapes can be combined in more than ${MAX_POSITIONS} ways.`;
      const place = { file: entities[0]?.shapes.graph.files[0] };
      throw new OrchestratorError('shape_invalid', message, "Lower the entity's `max_depth`.", place);
    }
    return found.get(id)?.position as Position;
  }

  function childOf({ form, properties, adjustment }: Field, depth: number): Position | undefined {
    const isShaped = depth < maxDepth && !form.isCast;
    const candidates = isShaped ? [...properties.values()].flatMap((property) => property.candidates) : [];
    const isNamed = adjustment?.lookup || adjustment?.children.size;
    return candidates.length > 0 || isNamed ? positionOf(candidates, depth + 1, adjustment) : undefined;
  }

  const root = positionOf(
    entities.flatMap((entity) => entity.root),
    0,
    adjustment,
  );
  // The map grows while it is walked, which makes the walk breadth-first.
  for (const { position, shapes } of found.values()) {
    const { adjustment: own, depth } = position;
    const added = own?.lookup ? addedFields(own.lookup, depth) : [];
    const taken = [...RESERVED_KEYS, ...added.map(({ key }) => key)];
    const shaped = fieldsOf(shapes, names, new Set(taken));
    const all = own ? adjustFields(shaped, own, taken, faults) : shaped;
    const kept = all.filter((field) => !entities.every(({ name }) => field.adjustment?.droppedBy.has(name)));
    for (const field of kept) field.child = childOf(field, depth);
    position.fields = [...kept, ...added].sort((a, b) => compareText(a.key, b.key));
    const dropped = all.filter((field) => field.adjustment?.droppedBy.size).map(({ path }) => path);
    position.used = [...dropped, ...pathsOf(own?.lookup)].flatMap(stepsOf).map(({ predicate }) => predicate);
  }
  throwAll(faults);

  const positions = [...found.values()].map(({ position }) => position);
  const classes = distinct(entities.flatMap(({ shapes }) => shapes.classes)).sort(compareText);
  const taken = new Set([...RESERVED_KEYS, ...positions.flatMap(({ fields }) => fields.map(({ key }) => key))]);
  const words = names.keysFor(
    classes.map((predicate) => ({ type: 'step', predicate, isInverse: false })),
    taken,
  );
  const model = { root, positions, classes: new Map(classes.map((name, i) => [name, words[i] as string])), maxDepth };
  const lookups = distinct(positions.flatMap((position) => position.adjustment?.lookup ?? []));
  return { ...model, languages, lookups, contexts: buildContexts(model) };
}

/** The fields that some shapes give an object, sorted by key. */
function fieldsOf(shapes: NodeShape[], names: Names, taken: ReadonlySet<string>): Field[] {
  const pairs = shapes.flatMap((shape) => shape.properties.map((property) => [shape, property] as const));
  const groups = [...groupBy(pairs, ([, { path }]) => toSparql(path)).values()].map((group) => new Map(group));
  const paths = groups.map((group) => ([...group.values()][0] as Property).path);
  const keys = names.keysFor(paths, taken);
  return groups
    .map((properties, i): Field => {
      const all = [...properties.values()];
      const isList = all.every((property) => property.isList);
      const form = commonForm(all.map((property) => property.form));
      return {
        key: keys[i] as string,
        path: paths[i] as Path,
        form: isList || !all.some((property) => property.isList) ? form : LOOSE,
        isSingle: all.every(
          (property) => property.isSingle && (property.form.kind === 'language_map') === (form.kind === 'language_map'),
        ),
        isList,
        languages: distinct(all.flatMap(({ languages }) => languages)),
        properties,
      };
    })
    .sort((a, b) => compareText(a.key, b.key));
}
