/** The forms of an index's fields in no server's terms. Each target derives its own mapping from them. */
export type FieldSchema = ScalarSchema | LanguageMapSchema | ObjectSchema | OpenSchema;

/**
 * One value or an array of values. `text` is also matched whole (a keyword beside the text). A `date` is the lexical
 * form of an xsd:date, dateTime, gYear or gYearMonth. Data that breaks its shape puts any string in any of these.
 */
export interface ScalarSchema {
  type: 'keyword' | 'text' | 'long' | 'double' | 'boolean' | 'date';
}

/** An object from lower-case language tags, or `@none`, to a string or an array of strings. */
export interface LanguageMapSchema {
  type: 'language_map';
  /** The tags that the shapes name. Documents may hold any others. */
  languages: string[];
}

/** One object or an array of objects. Shapes that refer to each other make this a graph with cycles. */
export interface ObjectSchema {
  type: 'object';
  fields: Map<string, FieldSchema>;
}

/**
 * What only the values can tell: a `scalar` holds strings, numbers or booleans, mixed freely; `json` holds anything;
 * `unindexed` holds anything and is only stored.
 */
export interface OpenSchema {
  type: 'scalar' | 'json' | 'unindexed';
}

export interface IndexSchema {
  /** Every key that we emit but `_orchestrator`: `@context`, `@id`, `@type`, the shaped fields and `facets`. */
  root: ObjectSchema;
  /**
   * Shaped nodes nest this far (the root is 0). An object one level further down holds only `@id`, `@value`,
   * `@language` and `@type`. It does not apply to `facets`, which is a finite tree.
   */
  maxDepth: number;
  /** The entities' `languages:`, which get fields of their own first. */
  languages: string[];
}
