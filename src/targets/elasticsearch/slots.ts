import type { JsonObject } from '../../util/json.js';
import { isDefaultDate, readableDate, XSD_DATE_FORMAT } from '../dates.js';
import { BOOKKEEPING } from '../seal.js';
import { depthLimitOf } from './blueprint.js';
import {
  dynamicOf,
  isClosed,
  isCopied,
  isObjectMapping,
  joinPath,
  type Mapping,
  propertyOf,
  STAND_INS,
  standInName,
} from './fields.js';

export type Scalar = string | number | boolean;

/** A mapping, compiled to what fitting a document has to know. */
export type Slot = ObjectSlot | ValueSlot | { kind: 'stored' };

export interface ObjectSlot {
  kind: 'object';
  path: string;
  fields: Map<string, Slot>;
  /** What the server does with a key that is not in `fields`. */
  others: 'map' | 'ignore' | 'reject';
  /** Whether text without a field goes to `_orchestrator.text`. Not where the user has chosen what is searchable. */
  gathers: boolean;
  /** How many more levels of objects the server allows below it. */
  levelsLeft: number;
  /** Of an object of type `nested`: how many such objects the server takes in a document. */
  nestedLimit?: number;
}

export interface ValueSlot {
  kind: 'value';
  path: string;
  /** Missing for a type or format whose rules only the server knows. */
  takes?: (value: Scalar) => boolean;
  /** Whether objects are among its values, as for `geo_point`. */
  structured: boolean;
  /** A geometry that `as:` could not read is text, which the server might take for a geohash. */
  refusesText: boolean;
  /** Whether the server skips a scalar that it cannot take, and keeps the document. */
  lenient: boolean;
  /** Whether its values reach `_orchestrator.text` through `copy_to`. */
  copied: boolean;
  /** Whether its values are searched by their words. */
  isWords: boolean;
  /** Its key under `_orchestrator.dates`. */
  standIn?: string;
}

const MAX_TERM_BYTES = 32_766;
const DECIMAL = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*$/;
export const NUMBER_RANGES: Record<string, [number, number | bigint]> = {
  byte: [-(2 ** 7), 2 ** 7 - 1],
  short: [-(2 ** 15), 2 ** 15 - 1],
  integer: [-(2 ** 31), 2 ** 31 - 1],
  long: [-(2 ** 63), 2n ** 63n - 1n],
  unsigned_long: [0, 2n ** 64n - 1n],
  half_float: [-65_504, 65_504],
  float: [-3.4028234e38, 3.4028234e38],
  double: [-Number.MAX_VALUE, Number.MAX_VALUE],
  scaled_float: [-Number.MAX_VALUE, Number.MAX_VALUE],
};
const TEXT_TYPES = new Set(['text', 'match_only_text', 'search_as_you_type', 'keyword', 'wildcard']);
const BOOLEANS = new Set<Scalar>([true, false, 'true', 'false', '']);

/** `user` is the user's share of `mappings`, and `settings` are flat. */
export function compileSlots(mappings: Mapping, settings: JsonObject, user: Mapping): ObjectSlot {
  const lenient = String(settings['index.mapping.ignore_malformed']) === 'true';
  const standIns = propertyOf(propertyOf(mappings, BOOKKEEPING), STAND_INS);

  const compileObject = (mapping: Mapping, own: Mapping | undefined, place: Place): ObjectSlot => {
    const dynamic = dynamicOf(mapping, place.dynamic);
    const userDynamic = dynamicOf(own, place.userDynamic);
    const fields = new Map<string, Slot>();
    for (const [name, field] of Object.entries(mapping.properties ?? {})) {
      const path = joinPath(place.path, name);
      const inner = { path, dynamic, userDynamic, levelsLeft: place.levelsLeft - 1 };
      if (field.enabled === false) fields.set(name, { kind: 'stored' });
      else if (isObjectMapping(field)) fields.set(name, compileObject(field, propertyOf(own, name), inner));
      else fields.set(name, compileValue(field, path, lenient, standIns));
    }
    const others = dynamic.startsWith('strict') ? 'reject' : isClosed(dynamic) ? 'ignore' : 'map';
    const { path, levelsLeft } = place;
    const nestedLimit =
      mapping.type === 'nested' ? Number(settings['index.mapping.nested_objects.limit'] ?? 10_000) : undefined;
    return { kind: 'object', path, fields, others, gathers: !isClosed(userDynamic), levelsLeft, nestedLimit };
  };
  const levelsLeft = depthLimitOf(settings) - 1;
  return compileObject(mappings, user, { path: '', dynamic: 'true', userDynamic: 'true', levelsLeft });
}

interface Place {
  path: string;
  dynamic: string;
  userDynamic: string;
  levelsLeft: number;
}

function compileValue(mapping: Mapping, path: string, lenientIndex: boolean, standIns: Mapping | undefined): ValueSlot {
  const { type = '' } = mapping;
  // A multi-field can fail a document as its parent can.
  const parts = [mapping, ...Object.values(mapping.fields ?? {})];
  const checks = parts.map(checkOf);
  const parsed = parts.filter((part) => !TEXT_TYPES.has(part.type ?? ''));
  const known = checks.filter((check) => check !== undefined);
  const standIn = standInName(path);
  return {
    kind: 'value',
    path,
    takes: known.length === checks.length ? (value) => known.every((check) => check(value)) : undefined,
    structured: checks[0] === undefined && !type.startsWith('date') && type !== 'ip',
    refusesText: type.startsWith('geo_') && mapping.ignore_malformed === false,
    lenient: parsed.length > 0 && parsed.every((part) => part.ignore_malformed ?? lenientIndex),
    copied: isCopied(mapping),
    isWords: isCopied(mapping) || parts.some((part) => part.type === 'text' && part.index !== false),
    ...(propertyOf(standIns, standIn) && { standIn }),
  };
}

function checkOf({ type = '', format, ignore_above }: Mapping): ((value: Scalar) => boolean) | undefined {
  if (type === 'keyword') return (value) => typeof value !== 'string' || !isImmense(value, ignore_above);
  if (TEXT_TYPES.has(type)) return () => true;
  if (type === 'boolean') return (value) => BOOLEANS.has(value);
  if (type === 'date' && format === undefined) return (value) => isDefaultDate(String(value));
  if (type === 'date' && format === XSD_DATE_FORMAT) return (value) => readableDate(String(value)) !== undefined;
  const range = NUMBER_RANGES[type];
  if (!range) return undefined;
  return (value) => {
    const number = numberOf(value);
    return number >= range[0] && number <= range[1];
  };
}

/** As the server reads it. Integers come as strings where a number would lose digits. */
function numberOf(value: Scalar): number | bigint {
  if (typeof value === 'number') return value;
  if (typeof value === 'boolean' || !DECIMAL.test(value)) return Number.NaN;
  return /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
}

function isImmense(value: string, ignoreAbove = Number.POSITIVE_INFINITY): boolean {
  return value.length * 3 > MAX_TERM_BYTES && value.length <= ignoreAbove && Buffer.byteLength(value) > MAX_TERM_BYTES;
}
