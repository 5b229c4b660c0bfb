import { OrchestratorError } from '../../errors.js';
import type { JsonObject } from '../../util/json.js';
import { type Derived, derivedColumns } from '../columns/derived.js';
import { BOOKKEEPING, CONTEXT, digest } from '../seal.js';
import type { IndexDefinition } from '../target.js';
import { withFolding } from './analysis.js';
import {
  bookkeepingMapping,
  countFields,
  DYNAMIC_TEMPLATES,
  dynamicOf,
  isClosed,
  type Mapping,
  mergeMappings,
  propertyOf,
  STORED_ONLY,
} from './fields.js';
import { layOut } from './layout.js';
import { readUserSettings, type UserSettings } from './user-settings.js';

const DEFAULT_FIELD_LIMIT = 1000;
const DEFAULT_DEPTH_LIMIT = 20;
/** A live mapping never loses a field, so some of the limit stays free for the fields of later shapes. */
const USABLE_SHARE = 0.9;
/** 255 bytes, less the suffixes of a generation and of its write alias. */
const MAX_NAME_BYTES = 210;

/** Everything that a generation of an index is made from. */
export interface Blueprint {
  name: string;
  /** The user's `settings` file. */
  file: string | undefined;
  user: UserSettings;
  settings: JsonObject;
  mappings: Mapping;
  derived: Derived[];
  /** Fingerprints, of the mapping and of the analysis settings. */
  prints: { mapping: string; analysis: string };
}

export function compileBlueprint(definition: IndexDefinition): Blueprint {
  const { name, schema } = definition;
  checkName(name);
  const user = readUserSettings(definition);
  // As a setting, this reaches the user's fields that do not say otherwise without changing their mapping.
  const settings: JsonObject = { 'index.mapping.ignore_malformed': true, ...withFolding(user.settings) };
  const derived = derivedColumns(schema);
  // One more for `_orchestrator.dates`, which comes with the first date.
  const room =
    fieldLimitOf(settings) * USABLE_SHARE -
    countFields(withOwnFields({}, user.mappings, bookkeepingMapping([], derived))) -
    1;
  const { mapping, datePaths } = layOut(schema, user.mappings, { room, depth: depthLimitOf(settings) });
  const mappings = withOwnFields(mapping, user.mappings, bookkeepingMapping(datePaths, derived));
  if (!isClosed(dynamicOf(user.mappings, 'true')) || hasDynamicObject(mappings)) {
    mappings.date_detection ??= false;
    // The first template that matches wins.
    mappings.dynamic_templates = [...[user.mappings.dynamic_templates ?? []].flat(), ...DYNAMIC_TEMPLATES];
  }
  const analysis = Object.entries(settings).filter(([key]) => key.startsWith('index.analysis.'));
  const prints = { mapping: digest(JSON.stringify(mappings)), analysis: digest(JSON.stringify(analysis.sort())) };
  return { name, file: definition.settings?.file, user, settings, mappings, derived, prints };
}

export function fieldLimitOf(settings: JsonObject): number {
  return Number(settings['index.mapping.total_fields.limit'] ?? DEFAULT_FIELD_LIMIT);
}

export function depthLimitOf(settings: JsonObject): number {
  return Number(settings['index.mapping.depth.limit'] ?? DEFAULT_DEPTH_LIMIT);
}

function withOwnFields(generated: Mapping, user: Mapping, bookkeeping: Mapping): Mapping {
  const merged = mergeMappings(generated, user);
  const own = { [CONTEXT]: propertyOf(user, CONTEXT) ?? STORED_ONLY, [BOOKKEEPING]: bookkeeping };
  return { ...merged, properties: { ...merged.properties, ...own } };
}

function hasDynamicObject(mapping: Mapping): boolean {
  return !isClosed(dynamicOf(mapping, 'false')) || Object.values(mapping.properties ?? {}).some(hasDynamicObject);
}

function checkName(name: string): void {
  const isIllegal = /^[-_+]|^\.{0,2}$|[\\/*?"<>|,#:\s]/.test(name) || name !== name.toLowerCase();
  if (!isIllegal && Buffer.byteLength(name) <= MAX_NAME_BYTES) return;
  throw new OrchestratorError(
    'config_invalid',
    `"${name}" cannot be the name of an index`,
    `Use at most ${MAX_NAME_BYTES} bytes in lower case, without spaces or \\ / * ? " < > | , # : and not starting with - _ or +.`,
  );
}
