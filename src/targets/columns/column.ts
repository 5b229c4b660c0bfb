import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { periodOf } from '../dates.js';

/** At four bytes a character, the longest value that stays under Lucene's 32,766 bytes for a term. */
export const MAX_TERM_LENGTH = 8191;

/** The values at one path of a stored document, as they are filtered, counted and sorted. */
export interface Column {
  path: string;
  type: 'term' | 'number' | 'date' | 'boolean';
  /** The innermost object above it that is `nested`. */
  nested?: string;
}

/** A date is its first millisecond, and a boolean 0 or 1. An integer of 64 bits that a number cannot hold is a bigint. */
export type Value = string | number | bigint;

const NUMERAL = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*$/;

/** Everything at a dotted path. As in a search server, arrays add no level. */
export function jsonAt(json: Json, path: string): Json[] {
  const found: Json[] = [];
  collect(json, path === '' ? [] : path.split('.'), 0, found);
  return found;
}

function collect(json: Json, keys: string[], depth: number, found: Json[]): void {
  const key = keys[depth];
  if (Array.isArray(json)) for (const item of json) collect(item, keys, depth, found);
  else if (key === undefined) found.push(json);
  else if (isObject(json) && Object.hasOwn(json, key)) collect(json[key] as Json, keys, depth + 1, found);
}

/** Nothing for a value that the type cannot take. */
export function toValue(json: Json, type: Column['type']): Value | undefined {
  if (typeof json === 'object') return undefined;
  const text = String(json);
  switch (type) {
    case 'term':
      return text.length <= MAX_TERM_LENGTH ? text : undefined;
    case 'number':
      return NUMERAL.test(text) ? numberOf(text) : undefined;
    case 'date':
      return periodOf(text)?.first;
    default:
      return text === 'true' ? 1 : text === 'false' ? 0 : undefined;
  }
}

function numberOf(numeral: string): number | bigint | undefined {
  const number = Number(numeral);
  const exact = !Number.isSafeInteger(number) && /^\s*[+-]?\d{16,19}\s*$/.test(numeral) ? BigInt(numeral) : undefined;
  if (exact !== undefined && BigInt.asIntN(64, exact) === exact) return exact;
  return Number.isFinite(number) ? number : undefined;
}

/** The values of a column, in a list for each nested object, or else in one. */
export function valuesIn(source: JsonObject, { path, type, nested }: Column): Value[][] {
  const rest = nested ? path.slice(nested.length + 1) : path;
  return jsonAt(source, nested ?? '').map((object) => jsonAt(object, rest).flatMap((one) => toValue(one, type) ?? []));
}

/** As targets sort: text by its UTF-8. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a !== 'string' && typeof b !== 'string') return Number(a > b) - Number(a < b);
  return Buffer.compare(Buffer.from(String(a)), Buffer.from(String(b)));
}
