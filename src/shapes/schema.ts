import type { Declared, FieldSchema, IndexSchema, ObjectSchema } from '../documents/schema.js';
import type { OrchestratorError } from '../errors.js';
import { getOrAdd } from '../util/collections.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import type { Adjustment } from './adjustments.js';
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
const FOR_OBJECTS = /^(object|nested|flattened|flat_object)$/;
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

/** What `fields:` asks of the index for the shaped fields. */
export function declaredFields(
  model: FieldModel,
  root: ObjectSchema,
  faults: OrchestratorError[],
): IndexSchema['declared'] {
  const declared: IndexSchema['declared'] = new Map();
  const walk = (position: Position | undefined, object: FieldSchema, prefix: string): void => {
    for (const { key, adjustment, child } of position?.adjustment && object.type === 'object' ? position.fields : []) {
      const field = (object as ObjectSchema).fields.get(key);
      if (!adjustment || !field) continue;
      declare(declared, prefix + key, field, adjustment, faults);
      walk(child, field, `${prefix}${key}.`);
    }
  };
  walk(model.root, root, '');
  return declared;
}

/** Adds a field that has options, with the objects above it and the keys below it that a search needs. */
export function declare(
  declared: IndexSchema['declared'],
  path: string,
  field: FieldSchema,
  { site, options, lookup }: Adjustment,
  faults: OrchestratorError[],
): void {
  if (Object.keys(options).length === 0) return;
  const [hasLabel, isTree] = [Boolean(lookup?.label.length), Boolean(lookup?.ancestors)];
  const { nested, sort, suggest, facet = hasLabel || isTree, mapping } = options;
  const hasText =
    hasLabel ||
    ['text', 'keyword', 'language_map', 'scalar'].includes(field.type) ||
    (field.type === 'object' && field.isLoose);
  const hasOrder = hasText || ['long', 'double', 'date', 'boolean'].includes(field.type);
  const hasValues = hasOrder || (field.type === 'object' && field.fields.has('@id'));
  for (const [option, isUnfit] of Object.entries({
    suggest: suggest && !hasText,
    sort: sort && !hasOrder,
    facet: facet && !hasValues,
  })) {
    const remedy = 'Remove it, or give the field a `label` or another form with `as`.';
    if (isUnfit) faults.push(site.at(option).error('the values of this field do not allow it.', remedy));
  }
  if (
    (field.type === 'object' || field.type === 'language_map') &&
    !FOR_OBJECTS.test(String(mapping?.type ?? 'object'))
  ) {
    const remedy = 'Add the `as` that gives it plain values, such as `as: date` or `as: text`.';
    faults.push(site.at('mapping').error('this field holds objects, which that type cannot take.', remedy));
  }
  const steps = path.split('.');
  const above = steps.slice(1).map((_, i) => steps.slice(0, i + 1).join('.'));
  const below = [
    ...(field.type === 'object' && hasValues && (facet || nested || lookup) ? ['@id', '@value'] : []),
    ...(hasLabel ? ['label'] : []),
    ...(isTree ? ['parents', 'ancestors', 'ancestors.@id', 'ancestors.parents'] : []),
    ...(isTree && hasLabel ? ['ancestors.label'] : []),
  ];
  for (const other of [...above, ...below.map((key) => `${path}.${key}`)]) getOrAdd(declared, other, () => ({}));
  const own: Declared = { nested, facet, hasLabel, isTree, suggest, sort: sort && hasText };
  declared.set(path, mapping ? { ...own, mapping: typed(mapping as JsonObject) as JsonObject } : own);
}

/** YAML gives every value as text. */
function typed(value: Json): Json {
  if (Array.isArray(value)) return value.map(typed);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, typed(inner)]));
  return typeof value === 'string' && /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/.test(value)
    ? JSON.parse(value)
    : value;
}
