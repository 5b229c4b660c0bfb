import type { FacetCount, Json, SearchRequest, SearchResult } from '../index.js';
import { excerpt } from '../util/text.js';

const SHOWN_VALUES = 8;
const TITLE_KEYS = [/^(title|\w*prefLabel|headline)$/i, /(title|label|name)$/i];

/** The prose of a document, likely titles first. */
function texts(value: Json, language = 'en'): string[] {
  if (typeof value === 'string') return /^[a-z][\w+.-]*:\S+$/i.test(value) ? [] : [value];
  if (typeof value !== 'object' || value === null) return [];
  const rankOf = (key: string): number => (key === language ? 3 : TITLE_KEYS.filter((title) => title.test(key)).length);
  return Object.entries(value)
    .filter(([key]) => !['@context', '@type', '@language', '_orchestrator'].includes(key))
    .sort(([a], [b]) => rankOf(b) - rankOf(a))
    .flatMap(([, child]) => texts(child, language));
}

function formatFacet([name, counts]: [string, FacetCount[]], isAsked: boolean): string[] {
  const shown = isAsked ? counts : counts.toSorted((a, b) => b.count - a.count).slice(0, SHOWN_VALUES);
  const lines = counts
    .filter((one) => shown.includes(one))
    .map(
      ({ value, label = value, count }) =>
        `${String(count).padStart(7)}  ${label === value ? value : `${excerpt(String(label), 60)}  (${value})`}`,
    );
  const rest = counts.length > lines.length ? [`         more with --facet ${name}`] : [];
  return lines.length > 0 ? [`${name}:`, ...lines, ...rest] : [];
}

/** Facets that nobody asked for are cut short. */
export function formatHits({ total, hits, facets }: SearchResult, request: SearchRequest): string {
  const lines = hits.map(({ id, entity, index, suggestion, document }) => {
    const title = suggestion ?? texts(document, request.language)[0] ?? '';
    return `${document['@id'] ?? id}  (${entity ?? index})\n  ${title.replace(/\s+/g, ' ').slice(0, 100)}`;
  });
  const isAsked = request.facet !== undefined || request.facetLimit !== undefined;
  const counts = Object.entries(facets).flatMap((facet) => formatFacet(facet, isAsked));
  const sum = `${hits.length < total ? `${hits.length} of ` : ''}${total} ${total === 1 ? 'hit' : 'hits'}`;
  return [...lines, sum, ...(counts.length > 0 ? ['', ...counts] : [])].join('\n');
}

/** A word that finds the first hit, and needs no escape in a URL or a shell. */
export function sampleWord({ hits: [hit] }: SearchResult): string | undefined {
  return texts(hit?.document ?? null)
    .flatMap((text) => text.toLowerCase().split(' '))
    .find((word) => /^[a-z]{4,}$/.test(word));
}
