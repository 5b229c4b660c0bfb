import { compareText } from '../util/collections.js';
import { isObject, type Json } from '../util/json.js';

export type Scalar = string | number | boolean;

function compareScalars(a: Scalar, b: Scalar): number {
  if (typeof a !== typeof b) return compareText(typeof a, typeof b);
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Distinct values in an order that does not depend on the store's. */
export function sortedScalars(values: Scalar[]): Scalar[] {
  return values.length < 2 ? values : [...new Set(values)].sort(compareScalars);
}

/** By `@id`, and by content where there is none, so that blank node labels play no part. */
export function sortedByContent<T extends Json>(values: T[]): T[] {
  if (values.length < 2) return values;
  return values
    .map((value) => ({ value, order: (isObject(value) && (value['@id'] as string)) || JSON.stringify(value) }))
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ value }) => value);
}
