import { isObject, type JsonObject } from '../../util/json.js';
import { MAX_TERM_LENGTH } from '../columns/column.js';
import type { Derived } from '../columns/derived.js';
import { XSD_DATE_FORMAT } from '../dates.js';
import { BOOKKEEPING, DERIVED } from '../seal.js';

/** A field's mapping as the server writes it. Only the parameters that we read are named. */
export interface Mapping {
  type?: string;
  properties?: Record<string, Mapping>;
  fields?: Record<string, Mapping>;
  dynamic?: boolean | string;
  enabled?: boolean;
  index?: boolean;
  analyzer?: string;
  format?: string;
  copy_to?: string | string[];
  ignore_above?: number;
  ignore_malformed?: boolean;
  dynamic_templates?: unknown[];
  _meta?: JsonObject;
  [parameter: string]: unknown;
}

/** Holds the text that has no field, and a copy of the fields that we map, so that a search need not name them. */
export const ALL_TEXT = `${BOOKKEEPING}.text`;
export const STAND_INS = 'dates';
const KEYWORD: Mapping = { type: 'keyword', ignore_above: MAX_TERM_LENGTH };
const WHOLE = { fields: { keyword: KEYWORD } };
const COPIED = { copy_to: ALL_TEXT };

export const STORED_ONLY: Mapping = { type: 'object', enabled: false };

/** OpenSearch 2 has no `ignore_malformed` on booleans, so they go by the index setting. */
export const SCALAR_MAPPINGS = {
  keyword: { ...KEYWORD, ...COPIED },
  text: { type: 'text', ...WHOLE, ...COPIED },
  long: { type: 'long', ignore_malformed: true },
  double: { type: 'double', ignore_malformed: true },
  boolean: { type: 'boolean' },
  date: { type: 'date', format: XSD_DATE_FORMAT, ignore_malformed: true, ...COPIED },
  // A shape that only the server finds fault with, such as one that crosses itself, should give a warning too.
  geo_point: { type: 'geo_point', ignore_malformed: false },
  geo_shape: { type: 'geo_shape', ignore_malformed: false },
} satisfies Record<string, Mapping>;

/** The first value picks one of these, so each has to keep every later value findable. */
export const DYNAMIC_TEMPLATES = Object.entries({
  string: SCALAR_MAPPINGS.text,
  long: { ...SCALAR_MAPPINGS.double, ...WHOLE, ...COPIED },
  double: { ...SCALAR_MAPPINGS.double, ...WHOLE, ...COPIED },
  boolean: { ...SCALAR_MAPPINGS.boolean, ...WHOLE, ...COPIED },
}).map(([kind, mapping]) => ({ [`orchestrator_${kind}`]: { match_mapping_type: kind, mapping } }));

export function languageMapping(analyzer: string | undefined, isWhole: boolean): Mapping {
  return { type: 'text', ...(analyzer && { analyzer }), ...(isWhole && WHOLE), ...COPIED };
}

export function standInName(datePath: string): string {
  return datePath.replaceAll('.', '/');
}

/** `_orchestrator`, with a field for each date field that passes stand-ins on to it. */
export function bookkeepingMapping(datePaths: string[], derived: Derived[]): Mapping {
  const columns = derived.map(({ key, column }) => [key, column.type === 'term' ? KEYWORD : { type: 'integer' }]);
  const standIns = datePaths.map((path): [string, Mapping] => [
    standInName(path),
    { type: 'keyword', index: false, doc_values: false, copy_to: path },
  ]);
  return {
    dynamic: false,
    properties: {
      entity: { type: 'keyword' },
      hash: { type: 'keyword', index: false },
      key: KEYWORD,
      sources: { type: 'integer', doc_values: false },
      text: { type: 'text' },
      unindexed: STORED_ONLY,
      ...(columns.length > 0 && { [DERIVED]: { properties: Object.fromEntries(columns) } }),
      ...(standIns.length > 0 && { [STAND_INS]: { properties: Object.fromEntries(standIns) } }),
    },
  };
}

export function isObjectMapping({ type }: Mapping): boolean {
  return type === undefined || type === 'object' || type === 'nested';
}

export function isCopied(mapping: Mapping): boolean {
  return [mapping.copy_to].flat().includes(ALL_TEXT);
}

export function propertyOf(mapping: Mapping | undefined, name: string): Mapping | undefined {
  return mapping?.properties && Object.hasOwn(mapping.properties, name) ? mapping.properties[name] : undefined;
}

/** The server takes and gives both `false` and `"false"`. Objects inherit it. */
export function dynamicOf(mapping: Mapping | undefined, inherited: string): string {
  return String(mapping?.dynamic ?? inherited);
}

/** Whether a value of `dynamic` keeps out fields that are not listed. */
export function isClosed(dynamic: string): boolean {
  return dynamic.startsWith('false') || dynamic.startsWith('strict');
}

/** As the field limit counts: objects and multi-fields too. */
export function countFields({ properties, fields }: Mapping): number {
  return Object.values({ ...properties, ...fields }).reduce((sum, field) => sum + 1 + countFields(field), 0);
}

export function joinPath(parent: string, name: string): string {
  return parent ? `${parent}.${name}` : name;
}

const METADATA_FIELDS =
  /^_(id|index|source|type|routing|version|seq_no|primary_term|field_names|ignored|ignored_source|nested_path|tier|doc_count|size|tsid|feature|index_mode|data_stream_timestamp)$/;

/** The server reads dots as a path, and fails a document for a blank step in it or for one of its own names. */
export function isLegalKey(key: string, atRoot: boolean): boolean {
  return !/(?:^|\.)[\s\p{Cc}]*(?:\.|$)/u.test(key) && !(atRoot && METADATA_FIELDS.test(key));
}

/** Merges `over` into `base`, object by object. */
export function mergeMappings(base: Mapping, over: Mapping): Mapping {
  const merged = { ...base, ...over };
  if (!base.properties || !over.properties) return merged;
  const properties = Object.entries(over.properties).map(([name, field]): [string, Mapping] => [
    name,
    mergeMappings(propertyOf(base, name) ?? {}, field),
  ]);
  return { ...merged, properties: { ...base.properties, ...Object.fromEntries(properties) } };
}

/** The mapping of an object that has only this field, at a dotted path. */
export function nestAt(path: string, field: Mapping): Mapping {
  return path.split('.').reduceRight((inner, name): Mapping => ({ properties: { [name]: inner } }), field);
}

/** Index settings come nested or dotted, with or without `index.`. This gives one spelling. */
export function flattenSettings(settings: JsonObject, prefix = ''): JsonObject {
  const flat: JsonObject = {};
  for (const [key, value] of Object.entries(settings)) {
    const name = joinPath(prefix, key);
    if (isObject(value)) Object.assign(flat, flattenSettings(value, name));
    else flat[name.startsWith('index.') ? name : `index.${name}`] = value;
  }
  return flat;
}
