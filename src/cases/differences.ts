import { distinct } from '../util/collections.js';
import { isObject, type Json } from '../util/json.js';
import type { CaseDifference } from './api.js';
import { isMapping, toJson, Unquoted, type Written } from './values.js';

const memberOf = <T>(object: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;
const below = (path: string, step: string | number): string => (path ? `${path}.${step}` : String(step));

export function difference(path: string, message: string, expected?: Written, actual?: Json): CaseDifference {
  return {
    path,
    message,
    ...(expected !== undefined && { expected: toJson(expected) }),
    ...(actual !== undefined && { actual }),
  };
}

function isEqual(expected: Written, actual: Json | undefined): boolean {
  if (expected instanceof Unquoted) return actual === expected.value || actual === expected.text;
  if (Array.isArray(expected))
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, i) => isEqual(item, actual[i]))
    );
  if (!isMapping(expected)) return expected === actual;
  return isObject(actual) && Object.keys(actual).length === Object.keys(expected).length && isPartOf(expected, actual);
}

/** As equality, but an object may have further keys. */
export function isPartOf(expected: Written, actual: Json): boolean {
  if (!isMapping(expected)) return isEqual(expected, actual);
  return isObject(actual) && Object.entries(expected).every(([key, inner]) => isEqual(inner, memberOf(actual, key)));
}

/** The deepest places at which two values differ. The order of keys does not count; that of arrays does. */
export function differences(path: string, expected: Written | undefined, actual: Json | undefined): CaseDifference[] {
  const whole = (message: string): CaseDifference[] => [difference(path, message, expected, actual)];
  if (expected === undefined) return whole('is not expected');
  if (actual === undefined) return whole('is missing');
  if (isEqual(expected, actual)) return [];
  if (Array.isArray(expected))
    return Array.isArray(actual) ? arrayDifferences(path, expected, actual) : whole('is one value, not an array');
  if (Array.isArray(actual)) return whole('is an array, not one value');
  if (!isMapping(expected) || !isObject(actual)) return whole('differs');
  return distinct([...Object.keys(expected), ...Object.keys(actual)]).flatMap((key) =>
    differences(below(path, key), memberOf(expected, key), memberOf(actual, key)),
  );
}

/** Sets equal items aside first, so that one more item does not make all after it differ. */
function arrayDifferences(path: string, expected: Written[], actual: Json[]): CaseDifference[] {
  const surplus = [...actual.entries()];
  const missing = [...expected.entries()].filter(([, item]) => {
    const found = surplus.findIndex(([, other]) => isEqual(item, other));
    if (found >= 0) surplus.splice(found, 1);
    return found < 0;
  });
  if (missing.length + surplus.length === 0) return [difference(path, 'is in another order', expected, actual)];
  if (missing.length === surplus.length)
    return surplus.flatMap(([position, item], i) => differences(below(path, position), missing[i]?.[1], item));
  return [
    ...missing.flatMap(([position, item]) => differences(below(path, position), item, undefined)),
    ...surplus.flatMap(([position, item]) => differences(below(path, position), undefined, item)),
  ];
}
