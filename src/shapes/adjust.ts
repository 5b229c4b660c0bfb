import type { FieldConfig } from '../config/schema.js';
import type { OrchestratorError } from '../errors.js';
import { distinct } from '../util/collections.js';
import { excerpt, suggest } from '../util/text.js';
import type { Adjustment, Lookup } from './adjustments.js';
import { type Field, holdsObjects, type Position } from './field.js';
import type { Form } from './form.js';

const KINDS: Record<NonNullable<FieldConfig['as']>, Form['kind']> = {
  text: 'string',
  keyword: 'keyword',
  number: 'number',
  boolean: 'boolean',
  date: 'date',
  iri: 'iri',
  language_map: 'language_map',
  geo_point: 'geo_point',
  geo_shape: 'geo_shape',
};

export function castForm(as: keyof typeof KINDS): Form {
  return { kind: KINDS[as], isCast: true };
}

/** The fields of a position as `fields:` wants them. What cannot be done is added to `faults`. */
export function adjustFields(
  fields: Field[],
  parent: Adjustment,
  taken: string[],
  faults: OrchestratorError[],
): Field[] {
  const keys = fields.map(({ key }) => key);
  const shapes = distinct(fields.flatMap(({ properties }) => [...properties.keys()].flatMap(({ terms }) => terms)));
  const named = distinct(shapes.flatMap(({ termType, id }) => (termType === 'NamedNode' ? `<${id}>` : [])));
  const among = named.length > 0 ? ` in ${excerpt(named.join(', '))}` : '';
  for (const [key, { site }] of parent.children) {
    if (keys.includes(key) || (key === 'facets' && taken.includes(key))) continue;
    const local = key.replace(/.*:/, '');
    const remedy =
      keys.length > 0
        ? `Correct the name, add it to the shape, or check that this is the shape you mean. ${suggest(local, keys, 'fields here')}`
        : "Give the field above it a shape (sh:node or sh:class), leave out its `as`, or raise the entity's `max_depth`.";
    faults.push(site.error(`there is no field "${key}"${among}.`, remedy));
  }
  const adjusted = fields.map((field) => {
    const adjustment = parent.children.get(field.key);
    return adjustment ? adjustField(field, adjustment, faults) : field;
  });
  for (const field of adjusted) {
    const { site, options } = field.adjustment ?? {};
    const isTaken = taken.includes(field.key) || adjusted.some((other) => other !== field && other.key === field.key);
    if (site && options?.name && isTaken)
      faults.push(site.at('name').error(`another field is named "${field.key}".`, 'Choose another name.'));
  }
  return adjusted;
}

function adjustField(field: Field, adjustment: Adjustment, faults: OrchestratorError[]): Field {
  const { site, options, lookup } = adjustment;
  const adjusted = { ...field, adjustment, key: options.name ?? field.key };
  if (options.as) {
    adjusted.form = castForm(options.as);
    // One value for each language may be several in all, and a language map would lose the order of a list.
    if (field.form.kind === 'language_map' && options.as !== 'language_map') adjusted.isSingle = false;
    if (options.as === 'language_map') adjusted.isList = false;
  } else if (field.form.kind === 'iri' && (lookup || options.nested)) adjusted.form = { kind: 'node' };

  const needsObjects = (['label', 'ancestors', 'nested'] as const).find((option) => options[option]);
  if (!needsObjects || holdsObjects(adjusted)) return adjusted;
  const remedy = options.as
    ? `Remove either \`as\` or \`${needsObjects}\`.`
    : 'Put it on a field that links to resources.';
  faults.push(site.at(needsObjects).error('this field holds plain values, not resources.', remedy));
  return field;
}

/** The keys that a lookup adds to each value. No shape has them, and they stand for no triple. */
export function addedFields({ label, ancestors }: Lookup, depth: number): Field[] {
  const added = (key: string, kind: Form['kind'], child?: Position): Field => ({
    key,
    path: { type: '|', parts: [] },
    form: { kind },
    isSingle: kind === 'language_map',
    isList: false,
    isAdded: true,
    languages: [],
    properties: new Map(),
    child,
  });
  const own = [
    ...(label.length > 0 ? [added('label', 'language_map')] : []),
    ...(ancestors ? [added('parents', 'iri')] : []),
  ];
  return ancestors ? [...own, added('ancestors', 'node', { fields: own, depth: depth + 1, used: [] })] : own;
}
