import type { Declared, FieldSchema, IndexSchema, ObjectSchema } from '../documents/schema.js';
import type { OrchestratorError } from '../errors.js';
import { getOrAdd } from '../util/collections.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import type { Adjustment } from './adjustments.js';
import type { Position } from './field.js';
import type { FieldModel } from './model.js';

const FOR_OBJECTS = /^(object|nested|flattened|flat_object)$/;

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
  const outer = nested && above.find((one) => declared.get(one)?.nested);
  if (outer)
    faults.push(site.at('nested').error(`${outer} above it is nested too.`, 'Keep `nested` on one of the two.'));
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
