import type { FieldSchema, IndexSchema, LanguageMapSchema, ObjectSchema } from './schema.js';

type NamedFields = [string, FieldSchema][];

export function isFacetPath(path: string): boolean {
  return path === 'facets' || path.startsWith('facets.');
}

/** The fields that an object can have at a position: past `maxDepth`, only JSON-LD's own keys and labels. */
export function fieldsAt(object: ObjectSchema, schema: IndexSchema, path: string, depth: number): NamedFields {
  const isCutOff = depth > schema.maxDepth && !isFacetPath(path);
  return [...object.fields].filter(
    ([name]) => !isCutOff || name.startsWith('@') || schema.declared.has(`${path}.${name}`),
  );
}

/** Whether the texts of a language map are indexed as whole values too. */
export function hasWholeValues({ declared }: IndexSchema, map: LanguageMapSchema, path: string): boolean {
  return Boolean(map.isLabel || declared.get(path)?.facet);
}

/** Whether an object is more than a bare link or a value object. */
export function isShaped(fields: NamedFields): boolean {
  return fields.some(([name]) => !name.startsWith('@'));
}
