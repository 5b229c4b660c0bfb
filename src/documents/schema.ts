import type { JsonObject } from '../util/json.js';

/** The forms of an index's fields in no server's terms. Each target derives its own mapping from them. */
export type FieldSchema = ScalarSchema | GeometrySchema | LanguageMapSchema | ObjectSchema | OpenSchema;

/**
 * One value or an array of values. `text` is also matched whole (a keyword beside the text). A `date` is the lexical
 * form of an xsd:date, dateTime, gYear or gYearMonth. Data that breaks its shape puts any string in any of these.
 */
export interface ScalarSchema {
  type: 'keyword' | 'text' | 'long' | 'double' | 'boolean' | 'date';
}

/** `{ lat, lon }` or GeoJSON, or an array of them. A value that is no geometry is its text. */
export interface GeometrySchema {
  type: 'geo_point' | 'geo_shape';
}

/** An object from lower-case language tags, or `@none`, to a string or an array of strings. */
export interface LanguageMapSchema {
  type: 'language_map';
  /** The tags that the shapes name. Documents may hold any others. */
  languages: string[];
  /** It has one string for each of the index's `languages` and no others; without those, always one for `@none`. */
  isLabel?: boolean;
}

/** One object or an array of objects. Shapes that refer to each other make this a graph with cycles. */
export interface ObjectSchema {
  type: 'object';
  fields: Map<string, FieldSchema>;
  /** Literals are as usual here as nodes. */
  isLoose?: boolean;
}

/**
 * What only the values can tell: a `scalar` holds strings, numbers or booleans, mixed freely; `json` holds anything;
 * `unindexed` holds anything and is only stored.
 */
export interface OpenSchema {
  type: 'scalar' | 'json' | 'unindexed';
}

/** What `fields:` asks of the index for one field. */
export interface Declared {
  nested?: boolean;
  /** A search counts its values unless told otherwise. */
  facet?: boolean;
  /** Its text needs keys to sort by. */
  sort?: boolean;
  suggest?: boolean;
  /** Its objects have a `label`. */
  hasLabel?: boolean;
  /** Its objects have `parents` and `ancestors`. */
  isTree?: boolean;
  /** In the terms of Elasticsearch. */
  mapping?: JsonObject;
}

export interface IndexSchema {
  /** Every key that we emit but `_orchestrator`: `@context`, `@id`, `@type`, the shaped fields and `facets`. */
  root: ObjectSchema;
  /**
   * Shaped nodes nest this far (the root is 0). An object one level further down holds only `@id`, `@value`,
   * `@language` and `@type`. It does not apply to `facets`, which is a finite tree.
   */
  maxDepth: number;
  /** The entities' `languages:`, in order of fallback. */
  languages: string[];
  /** By dotted path, the fields that must be indexed, at any depth. An object comes before its fields. */
  declared: Map<string, Declared>;
}
