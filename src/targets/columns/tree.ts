import { documentId } from '../../documents/document.js';
import { getOrAdd } from '../../util/collections.js';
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

  const roots = rootsOf(parentsOf);
  return [...parentsOf].flatMap(([id, parents]) =>
    [...(roots.has(id) ? [undefined] : []), ...parents].map((parent) => linkPrefix(parent) + id),
  );
}

/** As in Kosaraju's algorithm: the node that a walk downwards finishes last has nothing above it but its own loop. */
function rootsOf(parentsOf: Map<string, string[]>): Set<string> {
  const childrenOf = new Map<string, string[]>();
  for (const [id, parents] of parentsOf) for (const parent of parents) getOrAdd(childrenOf, parent, () => []).push(id);
  const walk = (id: string, links: Map<string, string[]>, seen: Set<string>, finished?: string[]): void => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const next of links.get(id) ?? []) walk(next, links, seen, finished);
    finished?.push(id);
  };
  const [finished, walked, below, roots] = [[] as string[], new Set<string>(), new Set<string>(), new Set<string>()];
  for (const id of parentsOf.keys()) walk(id, childrenOf, walked, finished);
  for (const id of finished.reverse()) {
    if (below.has(id)) continue;
    walk(id, parentsOf, roots);
    walk(id, childrenOf, below);
  }
  return roots;
}
