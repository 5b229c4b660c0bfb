import type { Adjustment } from './adjustments.js';
import type { Form } from './form.js';
import type { NodeShape, Property } from './node-shape.js';
import type { Path } from './path.js';

/** A place in the documents of an index. Places where the same shapes can stand are one, unless `fields:` names them. */
export interface Position {
  /** Sorted by key. */
  fields: Field[];
  /** The least depth at which it occurs. */
  depth: number;
  /** Only on a position that stands at one path. */
  adjustment?: Adjustment;
  /** The predicates that `fields:` drops or looks up here, which the report need not name as left out. */
  used: string[];
}

/** A key of the objects at a position, with the one JSON form that it has in every document. */
export interface Field {
  key: string;
  path: Path;
  form: Form;
  isSingle: boolean;
  isList: boolean;
  languages: string[];
  /** What each shape that has the path says of it. */
  properties: Map<NodeShape, Property>;
  /** Where the nodes among its values stand, if any shape describes them. */
  child?: Position;
  adjustment?: Adjustment;
  /** A lookup fills it. */
  isAdded?: boolean;
}

export function holdsObjects({ form }: Field): boolean {
  return form.kind === 'node' || form.kind === 'loose';
}
