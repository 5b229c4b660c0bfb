import type { Term } from '../rdf/terms.js';
import { RDF_TYPE } from '../rdf/vocabulary.js';
import { distinct, getOrAdd } from '../util/collections.js';
import type { Field, Position } from './field.js';
import type { Candidate, NodeShape } from './node-shape.js';
import { stepsOf } from './path.js';

/** The part of a position that some of its shapes allow. */
export interface View {
  shapes: NodeShape[];
  fields: AllowedField[];
  predicates: Set<string>;
}

export interface AllowedField {
  field: Field;
  candidates: Candidate[];
  /** These shapes say that it is a list, while others at the position do not. */
  isLoneList: boolean;
}

export type ViewOf = (position: Position, candidates: Candidate[], types: readonly Term[]) => View;

/** Gives the function that finds what a node of one entity may show. */
export function createViews(entity: string): ViewOf {
  // A list of candidates belongs to one position. Its views differ only by the candidates that a node's types fit.
  const views = new Map<Candidate[], Map<string, View>>();
  return (position, candidates, types) => {
    let fits = '';
    for (const candidate of candidates) if (candidate.types) fits += Number(takes(candidate, types));
    const known = views.get(candidates)?.get(fits);
    if (known) return known;
    const view = compileView(
      position,
      entity,
      distinct(candidates.filter((one) => takes(one, types)).map(({ shape }) => shape)),
    );
    getOrAdd(views, candidates, () => new Map()).set(fits, view);
    return view;
  };
}

function takes(candidate: Candidate, types: readonly Term[]): boolean {
  return !candidate.types || types.some(({ id }) => candidate.types?.has(id));
}

function compileView(position: Position, entity: string, shapes: NodeShape[]): View {
  const fields = position.fields.flatMap((field) => {
    const properties = shapes.flatMap((shape) => field.properties.get(shape) ?? []);
    if (properties.length === 0 || field.adjustment?.droppedBy.has(entity)) return [];
    const isLoneList = !field.isList && properties.some(({ isList }) => isList);
    return { field, isLoneList, candidates: properties.flatMap(({ candidates }) => candidates) };
  });
  const steps = fields.flatMap(({ field }) => stepsOf(field.path)).filter(({ isInverse }) => !isInverse);
  return {
    shapes,
    fields,
    predicates: new Set([RDF_TYPE, ...position.used, ...steps.map(({ predicate }) => predicate)]),
  };
}
