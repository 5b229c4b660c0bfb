import type { FieldSchema, ObjectSchema } from '../documents/schema.js';
import { getOrAdd } from '../util/collections.js';
import { type Field, holdsObjects, type Position } from './field.js';
import type { Form } from './form.js';
import type { FieldModel } from './model.js';

const SIMPLE = {
  integer: 'long',
  number: 'double',
  boolean: 'boolean',
  date: 'date',
  string: 'text',
  keyword: 'keyword',
  iri: 'keyword',
  geo_point: 'geo_point',
  geo_shape: 'geo_shape',
} as const;
const KEYWORD: FieldSchema = { type: 'keyword' };
const CONTEXT: [string, FieldSchema] = ['@context', { type: 'unindexed' }];
const IDENTITY: [string, FieldSchema][] = [
  ['@id', KEYWORD],
  ['@type', KEYWORD],
];

export function schemaOfForm({ kind }: Form, languages: string[]): FieldSchema {
  if (kind === 'language_map') return { type: 'language_map', languages };
  if (kind !== 'node' && kind !== 'loose') return { type: SIMPLE[kind] };
  // A literal among objects is kept as `@value`, so every object can have one.
  return { type: 'object', fields: new Map([...IDENTITY, ['@value', { type: 'text' }], ['@language', KEYWORD]]) };
}

/** The root's fields as targets see them. */
export function schemaFields(model: FieldModel): [string, FieldSchema][] {
  const objects = new Map<Position | undefined, ObjectSchema>();
  const objectAt = (position?: Position): ObjectSchema =>
    getOrAdd(objects, position, () => schemaOfForm({ kind: 'node' }, []) as ObjectSchema);
  const entry = (field: Field): [string, FieldSchema] => {
    const { key, form, languages, child, isAdded } = field;
    if (isAdded && child)
      return [key, { type: 'object', fields: new Map([['@id', KEYWORD], ...child.fields.map(entry)]) }];
    if (holdsObjects(field)) return [key, { ...objectAt(child), ...(form.kind === 'loose' && { isLoose: true }) }];
    return [key, { ...schemaOfForm(form, languages), ...(isAdded && key === 'label' && { isLabel: true }) }];
  };
  for (const position of model.positions)
    for (const field of position.fields) objectAt(position).fields.set(...entry(field));
  for (const { child } of model.contexts.embedded.keys()) objects.get(child)?.fields.set(...CONTEXT);
  return [CONTEXT, ...IDENTITY, ...model.root.fields.map(entry)];
}
