import { compareText, distinct, getOrAdd } from '../util/collections.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import type { FieldChange, FieldDifferences } from './report.js';

/** Deeper than any document of ours, so that another program's cannot exhaust the stack. */
const MAX_DEPTH = 100;

/** By dotted path, the sorted values of a document. As in a search server, arrays add no level. */
function leavesOf({ '@context': _, ...document }: JsonObject): Map<string, string> {
  const leaves = new Map<string, string[]>();
  const walk = (value: Json, path: string, depth: number): void => {
    if (depth > MAX_DEPTH || value === null) return;
    if (Array.isArray(value)) for (const item of value) walk(item, path, depth + 1);
    else if (!isObject(value)) getOrAdd(leaves, path, () => []).push(JSON.stringify(value));
    else for (const [key, inner] of Object.entries(value)) walk(inner, path ? `${path}.${key}` : key, depth + 1);
  };
  walk(document, '', 0);
  return new Map([...leaves].map(([path, values]) => [path, values.sort(compareText).join()]));
}

/** The fields in which two documents hold other values, apart from `@context` and the order of arrays. */
export function fieldChanges(built: JsonObject, stored: JsonObject): FieldChange[] {
  const [ours, theirs] = [leavesOf(built), leavesOf(stored)];
  const values = (leaves = ''): Json[] => JSON.parse(`[${leaves}]`);
  return distinct([...ours.keys(), ...theirs.keys()])
    .filter((path) => ours.get(path) !== theirs.get(path))
    .map((path) => ({ path, built: values(ours.get(path)), stored: values(theirs.get(path)) }));
}

export function differingFields(built: JsonObject, stored: JsonObject): [string, keyof FieldDifferences][] {
  return fieldChanges(built, stored).map((change) => [
    change.path,
    change.stored.length === 0 ? 'onlyBuilt' : change.built.length > 0 ? 'unequal' : 'onlyStored',
  ]);
}
