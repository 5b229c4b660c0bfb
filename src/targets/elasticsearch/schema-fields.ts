import type { FieldSchema, IndexSchema, ObjectSchema } from '../../documents/schema.js';

type NamedFields = [string, FieldSchema][];

export function isFacetPath(path: string): boolean {
  return path === 'facets' || path.startsWith('facets.');
}

/** The fields that an object can have at a position: past `maxDepth`, only JSON-LD's own keys. */
export function fieldsAt(object: ObjectSchema, schema: IndexSchema, path: string, depth: number): NamedFields {
  const isCutOff = depth > schema.maxDepth && !isFacetPath(path);
  return [...object.fields].filter(([name]) => !isCutOff || name.startsWith('@'));
}

/** Whether an object is more than a bare link or a value object. */
export function isShaped(fields: NamedFields): boolean {
  return fields.some(([name]) => !name.startsWith('@'));
}
