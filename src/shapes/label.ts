import { fallBack, filedUnder, NO_LANGUAGE } from '../documents/languages.js';
import type { Graph } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { compareText } from '../util/collections.js';
import type { JsonObject } from '../util/json.js';
import type { Lookup } from './adjustments.js';
import { follow } from './path.js';

/** The `label` and `parents` of a value, as far as a graph tells them. */
export type Labelled = { label?: JsonObject; parents?: string[] };

export function labelAndParents(lookup: Lookup, term: Term, graph: Graph, languages: string[]): Labelled {
  const label = labelOf(lookup, term, graph, languages);
  const parents = (lookup.ancestors && term.termType !== 'Literal' ? follow(lookup.ancestors, graph, term) : [])
    .flatMap(({ termType, id }) => (termType === 'NamedNode' && id !== term.id ? id : []))
    .sort(compareText);
  return { ...(label && { label }), ...(parents.length > 0 && { parents }) };
}

/**
 * One text for each listed language, by fallback where there is none. Without a list, the value's own languages, and
 * `@none` by fallback. A literal is its own label.
 */
function labelOf(lookup: Lookup, term: Term, graph: Graph, languages: string[]): JsonObject | undefined {
  const byTag = new Map<string, string>();
  for (const path of lookup.label) {
    const texts = (term.termType === 'Literal' ? [term] : follow(path, graph, term))
      .flatMap((one) => (one.termType === 'Literal' && one.value.trim() ? one : []))
      .sort((a, b) => compareText(a.language, b.language) || compareText(a.value, b.value));
    for (const { language, value } of texts) {
      const tag = language ? filedUnder(language, languages) : NO_LANGUAGE;
      if (!byTag.has(tag)) byTag.set(tag, value);
    }
  }
  if (byTag.size === 0) return undefined;
  const tags = [...byTag.keys()].sort(compareText);
  const wanted = languages.length > 0 ? languages : [NO_LANGUAGE, ...tags];
  return Object.fromEntries(wanted.map((one) => [one, byTag.get(fallBack(tags, one, languages) ?? '') ?? '']));
}
