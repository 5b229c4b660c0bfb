import { proseOf } from '../documents/prose.js';
import type { FacetCount, SearchRequest, SearchResult } from '../index.js';
import { excerpt } from '../util/text.js';

const SHOWN_VALUES = 8;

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
    const title = suggestion ?? proseOf(document, [request.language ?? 'en'])[0]?.text ?? '';
    return `${document['@id'] ?? id}  (${entity ?? index})\n  ${title.replace(/\s+/g, ' ').slice(0, 100)}`;
  });
  const isAsked = request.facet !== undefined || request.facetLimit !== undefined;
  const counts = Object.entries(facets).flatMap((facet) => formatFacet(facet, isAsked));
  const sum = `${hits.length < total ? `${hits.length} of ` : ''}${total} ${total === 1 ? 'hit' : 'hits'}`;
  return [...lines, sum, ...(counts.length > 0 ? ['', ...counts] : [])].join('\n');
}

/** A word that finds the first hit, and needs no escape in a URL or a shell. */
export function sampleWord({ hits: [hit] }: SearchResult): string | undefined {
  return proseOf(hit?.document ?? null, ['en'])
    .flatMap(({ text }) => text.toLowerCase().split(' '))
    .find((word) => /^[a-z]{4,}$/.test(word));
}
