import type { FieldSchema, ObjectSchema } from '../documents/schema.js';
import { getOrAdd } from '../util/collections.js';
import type { Field, Position } from './field.js';
import type { FieldModel } from './model.js';

const SCALARS = {
  integer: 'long',
  number: 'double',
  boolean: 'boolean',
  date: 'date',
  string: 'text',
  iri: 'keyword',
} as const;
const KEYWORD: FieldSchema = { type: 'keyword' };
const CONTEXT: [string, FieldSchema] = ['@context', { type: 'unindexed' }];
const IDENTITY: [string, FieldSchema][] = [
  ['@id', KEYWORD],
  ['@type', KEYWORD],
];

/** The root's fields as targets see them. */
export function schemaFields(model: FieldModel): [string, FieldSchema][] {
  // A literal among objects is kept as `@value`, so every object can have one.
  const object = (): ObjectSchema => ({
    type: 'object',
    fields: new Map([...IDENTITY, ['@value', { type: 'text' }], ['@language', KEYWORD]]),
  });
  const objects = new Map<Position | undefined, ObjectSchema>();
  const entry = ({ key, form, languages, child }: Field): [string, FieldSchema] => {
    if (form.kind === 'language_map') return [key, { type: 'language_map', languages }];
    if (form.kind === 'node' || form.kind === 'loose') return [key, getOrAdd(objects, child, object)];
    return [key, { type: SCALARS[form.kind] }];
  };
  for (const position of model.positions) {
    const { fields } = getOrAdd(objects, position, object);
    for (const field of position.fields) fields.set(...entry(field));
  }
  for (const { child } of model.contexts.embedded.keys()) objects.get(child)?.fields.set(...CONTEXT);
  return [CONTEXT, ...IDENTITY, ...model.root.fields.map(entry)];
}
