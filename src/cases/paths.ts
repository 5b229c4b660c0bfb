import { isObject, type Json } from '../util/json.js';

export const isPosition = (step: string): boolean => /^\d+$/.test(step);

/**
 * What stands at a dotted path. Any key past an array gives the values of all its items. A number picks one of the
 * values so far, and a single value is the first.
 */
export function valueAtPath(value: Json, path: string): Json | undefined {
  return follow(value, path.split('.'));
}

function follow(value: Json | undefined, steps: string[]): Json | undefined {
  const [step, ...rest] = steps;
  if (step === undefined || value === undefined) return value;
  const items = Array.isArray(value) ? value : [value];
  // A key in a facet's value may itself hold dots, or be a number.
  for (let length = 1; length <= steps.length; length++) {
    const key = steps.slice(0, length).join('.');
    const found = items.flatMap((item) => (isObject(item) && Object.hasOwn(item, key) ? [item[key] as Json] : []));
    if (found.length > 0) return follow(Array.isArray(value) ? found.flat() : found[0], steps.slice(length));
  }
  if (isPosition(step)) return follow(items[Number(step)], rest);
  return items.some(Array.isArray) ? follow(items.flat(), steps) : undefined;
}
