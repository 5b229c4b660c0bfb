import type { SearchHit, SearchResult } from '../api.js';
import type { IndexSchema } from '../documents/schema.js';
import { badRequest, OrchestratorError } from '../errors.js';
import { compareValues, type Value, valuesIn } from '../targets/columns/column.js';
import { suggestedTexts, textsFor } from '../targets/columns/derived.js';
import { tokensOf } from '../targets/fold.js';
import type { Answer } from '../targets/query.js';
import { unseal } from '../targets/seal.js';
import type { Index } from '../targets/target.js';
import type { JsonObject } from '../util/json.js';
import { facetsOf } from './facets.js';
import { type Part, Planner } from './plan.js';
import type { ParsedSearch } from './request.js';

/** Where counts are added up, each part gives more than its share, so that few values miss the cut in one of them. */
const SURPLUS = 3;

/** Searches some indices as one. A field has to exist in one of them. */
export async function search(indices: Index[], request: ParsedSearch): Promise<SearchResult> {
  const planners = indices.map(({ schema }) => new Planner(schema, request));
  requireFields(planners, request);
  const planned = planners.flatMap((planner, i) => {
    const index = indices[i] as Index;
    const query = indices.length > 1 ? naming(index, () => planner.query()) : planner.query();
    return query ? { index, language: planner.language, query } : [];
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

/** A field may have another form in each index. */
function naming<T>({ name }: Index, plan: () => T): T {
  try {
    return plan();
  } catch (error) {
    if (!(error instanceof OrchestratorError)) throw error;
    throw badRequest(`In ${name}: ${error.message}`, `${error.remedy} Or search one \`entity\`.`);
  }
}

function requireFields(planners: Planner[], { filters, facets = [], sort, suggests }: ParsedSearch): void {
  for (const path of [...filters.keys(), ...[...facets, ...(sort ? [sort] : [])].map(({ field }) => field)]) {
    const fields = planners.map((planner) => planner.field(path));
    if (fields.every((field) => field instanceof OrchestratorError)) throw fields[0];
  }
  if (!suggests || planners.some(({ canSuggest }) => canSuggest)) return;
  const remedy = 'Under `fields:`, give one `suggest: true`, and run index-all.';
  throw badRequest('No field makes suggestions.', remedy);
}

type Found = Answer['hits'][number] & { part: Part };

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
