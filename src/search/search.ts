import type { FacetCount, SearchHit, SearchResult } from '../api.js';
import type { IndexSchema } from '../documents/schema.js';
import { OrchestratorError } from '../errors.js';
import { jsonAt, type Value, valuesIn } from '../targets/columns/column.js';
import { suggestedTexts, taggedTexts, textsFor } from '../targets/columns/derived.js';
import { nodesOf } from '../targets/columns/tree.js';
import { nameOfPeriod } from '../targets/dates.js';
import { tokensOf } from '../targets/fold.js';
import type { Answer, Bucket } from '../targets/query.js';
import { unseal } from '../targets/seal.js';
import type { Index } from '../targets/target.js';
import { getOrAdd } from '../util/collections.js';
import type { JsonObject } from '../util/json.js';
import { type PlannedCount, type PlannedQuery, Planner } from './plan.js';
import type { ParsedSearch } from './request.js';

/** Where counts are added up, each part gives more than its share, so that few values miss the cut in one of them. */
const SURPLUS = 3;

interface Part {
  index: Index;
  /** That of labels. */
  language: string;
  query: PlannedQuery;
  answer: Answer;
}

/** Searches some indices as one. A field has to exist in one of them. */
export async function search(indices: Index[], request: ParsedSearch): Promise<SearchResult> {
  const planners = indices.map(({ schema }) => new Planner(schema, request));
  requireFields(planners, request);
  const planned = planners.flatMap((planner, i) => {
    const query = planner.query();
    return query ? { index: indices[i] as Index, language: planner.language, query } : [];
  });
  const { offset, limit, facetLimit } = request;
  const isMerged = planned.length > 1;
  const parts = await Promise.all(
    planned.map(async (part): Promise<Part> => {
      const counts = part.query.counts.map((count) => ({ ...count, limit: count.limit * SURPLUS }));
      const query = isMerged ? { ...part.query, offset: 0, limit: offset + limit, counts } : part.query;
      return { ...part, answer: await part.index.search(query) };
    }),
  );
  const found = parts.flatMap((part) => part.answer.hits.map((hit) => ({ part, ...hit })));
  const page = isMerged ? inOrder(found, request).slice(offset, offset + limit) : found;
  return {
    total: parts.reduce((sum, { answer }) => sum + answer.total, 0),
    hits: page.map((hit) => toHit(hit, request)),
    facets: facetsOf(parts, facetLimit),
  };
}

function requireFields(planners: Planner[], { filters, facets = [], sort, suggests }: ParsedSearch): void {
  for (const path of [...filters.keys(), ...[...facets, ...(sort ? [sort] : [])].map(({ field }) => field)]) {
    const fields = planners.map((planner) => planner.field(path));
    if (fields.every((field) => field instanceof OrchestratorError)) throw fields[0];
  }
  if (!suggests || planners.some(({ canSuggest }) => canSuggest)) return;
  const remedy = 'Under `fields:`, give one `suggest: true`, and run index-all.';
  throw new OrchestratorError('request_invalid', 'No field makes suggestions.', remedy);
}

type Found = Answer['hits'][number] & { part: Part };

function compareValues(a: Value, b: Value): number {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : Buffer.compare(Buffer.from(String(a)), Buffer.from(String(b)));
}

function inOrder(found: Found[], { sort, suggests }: ParsedSearch): Found[] {
  const sign = sort?.isDescending || !(sort || suggests) ? -1 : 1;
  const rankOf = ({ part: { query }, source, score }: Found): Value | undefined => {
    if (!sort && !suggests) return score;
    const values = query.order ? valuesIn(source, query.order.column).flat() : [];
    return values.sort((a, b) => sign * compareValues(a, b))[0];
  };
  // The sort is stable, so equal hits stay in the order of their index on every page.
  return found
    .map((hit) => ({ hit, rank: rankOf(hit) }))
    .sort(({ rank: a }, { rank: b }) =>
      a === undefined || b === undefined
        ? Number(a === undefined) - Number(b === undefined)
        : sign * compareValues(a, b),
    )
    .map(({ hit }) => hit);
}

function toHit({ id, score, source, part: { index, language } }: Found, { suggests, text }: ParsedSearch): SearchHit {
  const { entity, body } = unseal(id, source);
  const suggestion = suggests && suggestionIn(body, index.schema, text, language);
  return { id, index: index.name, ...(entity && { entity }), score, ...(suggestion && { suggestion }), document: body };
}

/** The text that has the typed words, in the reader's language if that one does. */
function suggestionIn(body: JsonObject, schema: IndexSchema, typed: string, language: string): string | undefined {
  const [starts, texts] = [tokensOf(typed), suggestedTexts(body, schema)];
  const fitting = texts.filter(([, text]) => {
    const words = tokensOf(text);
    return starts.every((start) => words.some((word) => word.startsWith(start)));
  });
  return textsFor(fitting.length > 0 ? fitting : texts, language, schema.languages)[0];
}

function facetsOf(parts: Part[], limit: number): SearchResult['facets'] {
  const facets = new Map<
    string,
    { isChronological: boolean; byValue: Map<FacetCount['value'], FacetCount & { rank: Value }> }
  >();
  for (const part of parts) {
    for (const [i, count] of part.query.counts.entries()) {
      const { byValue } = getOrAdd(facets, count.name, () => ({
        isChronological: Boolean(count.period),
        byValue: new Map(),
      }));
      const { from = -Infinity, to = Infinity } = count.period?.within ?? {};
      for (const bucket of part.answer.buckets[i] ?? []) {
        if (count.period && (Number(bucket.value) < from || Number(bucket.value) > to)) continue;
        const own = toCount(bucket, count, part);
        const known = byValue.get(own.value);
        byValue.set(own.value, { ...own, ...known, count: own.count + (known?.count ?? 0), rank: bucket.value });
      }
    }
  }
  return Object.fromEntries(
    [...facets].map(([name, { isChronological, byValue }]) => {
      const all = [...byValue.values()].sort(
        (a, b) => (isChronological ? 0 : b.count - a.count) || compareValues(a.rank, b.rank),
      );
      return [name, all.slice(0, isChronological ? undefined : limit).map(({ rank: _, ...count }) => count)];
    }),
  );
}

function toCount({ value, count, sample }: Bucket, { of, prefix, period }: PlannedCount, part: Part): FacetCount {
  if (period) return { value: nameOfPeriod(Number(value), period.unit), count };
  if (of.type !== 'term') return { value: of.type === 'boolean' ? Boolean(value) : value, count };
  const term = String(value).slice(prefix?.length ?? 0);
  if (!of.hasLabel) return { value: term, count };
  const node = nodesOf(jsonAt(sample ?? {}, of.path)).find((one) => one['@id'] === term);
  const [label = term] = textsFor(taggedTexts(node?.label ?? null), part.language, part.index.schema.languages);
  return { value: term, label, count };
}
