import type { FieldSchema } from '../documents/schema.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { type Field, holdsObjects, type Position } from '../shapes/field.js';
import type { Form } from '../shapes/form.js';
import { toSparql } from '../shapes/path.js';
import { BOOKKEEPING } from '../targets/seal.js';
import { getOrAdd } from '../util/collections.js';
import type { Json, JsonObject } from '../util/json.js';

const STRING = { type: 'string' };
const arrayOf = (items: Json): JsonObject => ({ type: 'array', items });
const oneOrMany = (one: JsonObject): JsonObject => ({ anyOf: [one, arrayOf(one)] });
const mapOf = (values: Json): JsonObject => ({ type: 'object', additionalProperties: values });
const closed = (properties: JsonObject): JsonObject => ({ type: 'object', properties, additionalProperties: false });
/** A number that would lose digits is a string. */
const numeric = (type: string): JsonObject => ({
  anyOf: [{ type }, { ...STRING, pattern: '^([+-]?[\\d.]|[+-]?INF$|NaN$)' }],
});

const SCALARS: Partial<Record<Form['kind'], JsonObject>> = {
  integer: numeric('integer'),
  number: numeric('number'),
  boolean: { type: 'boolean' },
  date: { ...STRING, pattern: '^-?\\d{4}' },
  geo_point: { ...closed({ lat: { type: 'number' }, lon: { type: 'number' } }), required: ['lat', 'lon'] },
  geo_shape: { type: 'object', description: 'A GeoJSON geometry', required: ['type'] },
};

/** The JSON Schema of the documents of some indices, as far as their data fits its shapes. */
export function documentSchema(plans: IndexPlan[]): JsonObject {
  const definitions: JsonObject = {};
  const roots = plans.map((plan) => rootSchema(plan, definitions, plans.length > 1 ? `${plan.index.name}.` : ''));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...(roots.length === 1 ? roots[0] : { anyOf: roots }),
    definitions,
  };
}

function rootSchema({ index, model }: IndexPlan, definitions: JsonObject, prefix: string): JsonObject {
  const names = new Map<Position | undefined, Map<string, string>>();

  /** Each kind of object is named after the first path at which it stands. */
  function objectOf({ child, form }: Field, path: string): JsonObject {
    const isNew = !names.get(child)?.has(form.kind);
    const name = getOrAdd(
      getOrAdd(names, child, () => new Map()),
      form.kind,
      () => prefix + (child ? path : form.kind === 'loose' ? '@value' : '@id'),
    );
    if (isNew) {
      const literal = { '@value': STRING, '@language': STRING, '@type': oneOrMany(STRING), '@list': { type: 'array' } };
      const context = child && { '@context': { type: 'object' }, '@type': arrayOf(STRING) };
      definitions[name] = {};
      definitions[name] = closed({
        '@id': STRING,
        ...context,
        ...(form.kind === 'loose' && literal),
        ...propertiesOf(child, `${path}.`),
      });
    }
    return { $ref: `#/definitions/${encodeURIComponent(name)}` };
  }

  function schemaOf(field: Field, path: string): JsonObject {
    const { form, isSingle, isAdded } = field;
    if (form.kind !== 'language_map') {
      const one = holdsObjects(field) ? objectOf(field, path) : (SCALARS[form.kind] ?? STRING);
      return isSingle ? one : arrayOf(one);
    }
    // `en` and `en-GB` may each have their one text, and both are filed under `en`.
    return mapOf(!isSingle ? arrayOf(STRING) : isAdded || model.languages.length === 0 ? STRING : oneOrMany(STRING));
  }

  function propertiesOf(position: Position | undefined, above: string): JsonObject {
    const entries = (position?.fields ?? []).map((field) => {
      const schema = schemaOf(field, above + field.key);
      return [field.key, field.isAdded || schema.$ref ? schema : { description: toSparql(field.path), ...schema }];
    });
    return Object.fromEntries(entries);
  }

  const facets = index.schema.root.fields.get('facets');
  const properties = {
    '@context': { type: ['object', 'string'] },
    '@id': STRING,
    '@type': arrayOf(STRING),
    ...propertiesOf(model.root, ''),
    ...(facets && { facets: facetSchema(facets) }),
    [BOOKKEEPING]: { type: 'object' },
  };
  return { title: index.name, ...closed(properties), required: ['@context', '@id'] };
}

/** `as` decides how a facet is indexed, and leaves its values as they are. */
function facetSchema(field: FieldSchema): JsonObject {
  if (field.type === 'object')
    return closed(Object.fromEntries([...field.fields].map(([key, inner]) => [key, facetSchema(inner)])));
  if (field.type === 'language_map') return mapOf(oneOrMany(STRING));
  return field.type === 'scalar' ? oneOrMany({ type: ['string', 'number', 'boolean'] }) : {};
}
