import { documentId } from '../../documents/document.js';
import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { jsonAt } from './column.js';

/** How the links to the children of a parent start. Without one, those to the roots. */
export function linkPrefix(parent?: string): string {
  return `${parent === undefined ? '' : documentId(parent)} `;
}

/** Some values of a field with `ancestors`, and those ancestors. */
export function nodesOf(values: Json[]): JsonObject[] {
  return values.flatMap((value) => [value, ...jsonAt(value, 'ancestors')]).filter(isObject);
}

/**
 * Each link from a parent to a child among some values and their ancestors, as `PARENT CHILD`. Unlike paths from the
 * root, links do not multiply with several parents. A loop with nothing above it makes roots of all its members.
 */
export function linksOf(values: Json[]): string[] {
  const parentsOf = new Map<string, string[]>();
  for (const { '@id': id, parents = [] } of nodesOf(values))
    if (typeof id === 'string') parentsOf.set(id, parents as string[]);

  const closures = new Map<string, Set<string>>();
  const above = (id: string): Set<string> => {
    const reached = closures.get(id) ?? new Set(parentsOf.get(id));
    if (!closures.has(id))
      for (const one of reached) for (const parent of parentsOf.get(one) ?? []) reached.add(parent);
    closures.set(id, reached);
    return reached;
  };
  const isRoot = (id: string, parents: string[]): boolean =>
    parents.length === 0 || (above(id).has(id) && [...above(id)].every((one) => above(one).has(id)));
  return [...parentsOf].flatMap(([id, parents]) =>
    [...(isRoot(id, parents) ? [undefined] : []), ...parents].map((parent) => linkPrefix(parent) + id),
  );
}
