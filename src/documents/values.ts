import { compareText } from '../util/collections.js';
import { isObject, type Json } from '../util/json.js';

export type Scalar = string | number | boolean;

const FEW = 16;

function compareScalars(a: Scalar, b: Scalar): number {
  if (typeof a !== typeof b) return compareText(typeof a, typeof b);
  return a < b ? -1 : a > b ? 1 : 0;
}

/** An array that grew by `push` has room for 17 values, and documents keep dozens of arrays until their batch is sealed. */
export function trimmed<T>(values: T[]): T[] {
  return values.slice();
}

/** Distinct values in an order that does not depend on the store's. */
export function sortedScalars<T extends Scalar>(values: T[]): T[] {
  if (values.length > FEW) return [...new Set(values)].sort(compareScalars);
  if (values.length < 2) return trimmed(values);
  // For a few values, as most fields have, this is several times quicker than hashing and `sort`.
  const sorted: T[] = [];
  for (const value of values) {
    if (sorted.includes(value)) continue;
    let at = sorted.length;
    for (; at > 0 && compareScalars(sorted[at - 1] as T, value) > 0; at--) sorted[at] = sorted[at - 1] as T;
    sorted[at] = value;
  }
  return trimmed(sorted);
}

/** By `@id`, and by content where there is none, so that blank node labels play no part. */
export function sortedByContent<T extends Json>(values: T[]): T[] {
  if (values.length < 2) return values;
  return values
    .map((value) => ({ value, order: (isObject(value) && (value['@id'] as string)) || JSON.stringify(value) }))
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ value }) => value);
}
