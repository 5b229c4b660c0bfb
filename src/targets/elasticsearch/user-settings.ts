import type { FieldSchema, IndexSchema } from '../../documents/schema.js';
import { fieldsAt, isShaped } from '../../documents/schema-fields.js';
import { OrchestratorError } from '../../errors.js';
import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { BOOKKEEPING, CONTEXT } from '../seal.js';
import type { IndexDefinition } from '../target.js';
import {
  dynamicOf,
  flattenSettings,
  isObjectMapping,
  joinPath,
  type Mapping,
  mergeMappings,
  nestAt,
  propertyOf,
} from './fields.js';

/** The user's `settings` file in one spelling, with the mappings that `fields:` gives. */
export interface UserSettings {
  settings: JsonObject;
  mappings: Mapping;
  aliases: JsonObject;
}

const SECTIONS = ['settings', 'mappings', 'aliases'];
const SHAPE_REMEDY = 'Write the body of a create-index request: `settings`, `mappings` and `aliases`, each an object.';
/** Any object may get these from data that breaks its shape, and a strict mapping need not plan for that. */
const STRAY_KEYS = new Set(['@value', '@language']);
const LISTED_FIELDS = 20;

export function readUserSettings({ schema, settings: given }: IndexDefinition): UserSettings {
  const ofFields = [...schema.declared].flatMap(([path, { nested, mapping }]): Mapping[] =>
    nested || mapping ? [nestAt(path, { ...(nested && { type: 'nested' }), ...mapping })] : [],
  );
  const withFields = (mappings: Mapping): Mapping => [...ofFields, mappings].reduce(mergeMappings);
  if (!given) return { settings: {}, mappings: withFields({}), aliases: {} };
  const refuse = (message: string, remedy: string): never => {
    throw new OrchestratorError('config_invalid', message, remedy, { file: given.file });
  };
  const object = (value: Json | undefined, name: string): JsonObject =>
    value === undefined ? {} : isObject(value) ? value : refuse(`"${name}" is not an object`, SHAPE_REMEDY);
  /** Turns dotted names into objects, as the server does. */
  const expand = (value: Json | undefined, name: string): Mapping => {
    const { properties, ...parameters } = object(value, name);
    return Object.entries(object(properties, `${name}.properties`))
      .map(([path, field]) => nestAt(path, expand(field, path)))
      .reduce(mergeMappings, parameters);
  };

  const unknown = Object.keys(given.body).find((key) => !SECTIONS.includes(key));
  if (unknown !== undefined) refuse(`unknown key "${unknown}"`, SHAPE_REMEDY);
  const mappings = expand(given.body.mappings, 'mappings');
  if (isObject(mappings._source) && mappings._source.enabled === false) {
    refuse('`_source` is disabled', `Enable it: runs read \`${BOOKKEEPING}\` from the source to tell what changed.`);
  }
  const missing = missingFields(schema.root, mappings, { schema, path: '', depth: 0, dynamic: 'true' });
  if (missing.length > 0) {
    const more = missing.length > LISTED_FIELDS ? ` and ${missing.length - LISTED_FIELDS} more` : '';
    refuse(
      `the mapping is strict, but lacks ${missing.slice(0, LISTED_FIELDS).join(', ')}${more}`,
      'Add these fields, or set "dynamic": false to store them without indexing them.',
    );
  }
  const settings = flattenSettings(object(given.body.settings, 'settings'));
  return { settings, mappings: withFields(mappings), aliases: object(given.body.aliases, 'aliases') };
}

interface Position {
  schema: IndexSchema;
  path: string;
  depth: number;
  dynamic: string;
}

/** Follows the user's mapping, which is finite, through the schema, which is not. */
function missingFields(field: FieldSchema, mapping: Mapping, position: Position): string[] {
  if (!isObjectMapping(mapping) || mapping.enabled === false) return [];
  const dynamic = dynamicOf(mapping, position.dynamic);
  return emittedFields(field, position).flatMap(([name, child]) => {
    const path = joinPath(position.path, name);
    const mapped = propertyOf(mapping, name);
    if (mapped) return missingFields(child, mapped, { ...position, path, depth: position.depth + 1, dynamic });
    return dynamic === 'strict' && path !== CONTEXT && !position.schema.declared.has(path) ? [path] : [];
  });
}

function emittedFields(field: FieldSchema, { schema, path, depth }: Position): [string, FieldSchema][] {
  if (field.type === 'language_map') return field.languages.map((tag) => [tag, { type: 'text' }]);
  if (field.type !== 'object') return [];
  const fields = fieldsAt(field, schema, path, depth);
  // Without a shape, only the data tells which of JSON-LD's keys an object gets.
  return depth === 0 || isShaped(fields) ? fields.filter(([name]) => !STRAY_KEYS.has(name)) : [];
}
