import { fallBack, NO_LANGUAGE } from '../documents/languages.js';
import type { Graph } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { compareText } from '../util/collections.js';
import type { JsonObject } from '../util/json.js';
import type { Lookup } from './adjustments.js';
import { follow } from './path.js';

/**
 * Gives a value one label for each listed language, by fallback where it has none. Without a list it gets its own
 * languages, and `@none` by fallback. A literal is its own label.
 */
export function addLabel(value: JsonObject, lookup: Lookup, term: Term, graph: Graph, languages: string[]): void {
  const byTag = new Map<string, string>();
  for (const path of lookup.label) {
    const found = term.termType === 'Literal' ? [term] : follow(path, graph, term);
    for (const one of found.toSorted((a, b) => compareText(a.value, b.value))) {
      const tag = one.termType === 'Literal' && one.value.trim() && (one.language || NO_LANGUAGE);
      if (tag && !byTag.has(tag)) byTag.set(tag, one.value);
    }
  }
  if (byTag.size === 0) return;
  const tags = [...byTag.keys()].sort(compareText);
  const wanted = languages.length > 0 ? languages : [NO_LANGUAGE, ...tags];
  value.label = Object.fromEntries(wanted.map((one) => [one, byTag.get(fallBack(tags, one, languages) ?? '') ?? '']));
}
