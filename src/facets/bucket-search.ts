import { PLACEHOLDER } from '../templates/template.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import { dependOnDocumentsOnly } from './aggregations.js';
import { countLeaves, textFor, unionOf } from './filter-query.js';
import type { FacetRequest } from './search-batch.js';

/** The server tests every matching document against every key's filter, so a search costs the square of its keys. */
const MAX_KEYS = 200;
/** Servers refuse a query of more than 1,024 clauses. */
const MAX_CLAUSES = 1000;
/** These change only the hits, which the facet does not keep. */
const ABOUT_HITS = ['size', 'track_total_hits', '_source'];
/** A bucket has these beside its aggregations. */
const BUCKET_FIELDS = ['doc_count', 'key', 'meta'];
const UNDER_AGGREGATIONS = /^aggregations(?=\.|$)/;
const BUCKETS = 'aggregations.keys.buckets';

/** One search whose `filters` aggregation has a bucket for each key. */
export interface BucketSearch {
  /** The most keys for one search. */
  size: number;
  parameters: [string, string][];
  /** The parts of the answer that are needed. */
  paths: string[];
  body(keys: string[]): string;
}

/** The search for a request that can be part of an `_msearch`, if it gives every key that key's own answer. */
export function planBuckets(request: FacetRequest, includes: string[]): BucketSearch | undefined {
  if (!/\/_search\/?$/.test(request.pathname) || request.parameters.some(([name]) => name === 'q')) return undefined;
  if (includes.length === 0 || !includes.every((path) => UNDER_AGGREGATIONS.test(path))) return undefined;
  const { query = null, ...rest } = parseExactly(request.body?.(PLACEHOLDER) ?? '{}');
  const [name = '', another] = Object.keys(rest).filter((key) => !ABOUT_HITS.includes(key));
  const aggregations = rest[name];
  if (another || !['aggs', 'aggregations'].includes(name) || !isObject(aggregations)) return undefined;
  const names = Object.keys(aggregations);
  if (names.length === 0 || names.some((one) => BUCKET_FIELDS.includes(one))) return undefined;
  const shared = JSON.stringify(aggregations);
  if (shared.includes(PLACEHOLDER) || !dependOnDocumentsOnly(aggregations)) return undefined;
  const size = Math.min(MAX_KEYS, Math.floor(MAX_CLAUSES / countLeaves(query)));
  if (size < 2 || !JSON.stringify(query).includes(PLACEHOLDER)) return undefined;

  const union = unionOf(query);
  const own = textFor(query);
  return {
    size,
    // The same keys seldom come together twice, so a cached answer would only push others out.
    parameters: Object.entries({ request_cache: 'false', ...Object.fromEntries(request.parameters), size: '0' }).filter(
      ([parameter]) => parameter !== 'from',
    ),
    // The count keeps the place of a bucket in which nothing else is left.
    paths: [`${BUCKETS}.doc_count`, ...includes.map((path) => path.replace(UNDER_AGGREGATIONS, BUCKETS))],
    body: (keys) =>
      `{"track_total_hits":false,"query":${union(keys)},` +
      `"aggs":{"keys":{"filters":{"filters":[${keys.map(own).join()}]},"aggs":${shared}}}}`,
  };
}

/** What each key's own search would have answered, as far as aggregations go. */
export function splitBuckets({ aggregations }: JsonObject): Json[] {
  const buckets = isObject(aggregations) && isObject(aggregations.keys) && aggregations.keys.buckets;
  if (!Array.isArray(buckets)) return [];
  return buckets.filter(isObject).map(({ doc_count: _count, ...own }) => ({ aggregations: own }));
}

/** Empty if a number would be written back otherwise: a long loses digits, and a script tells `2.0` from `2`. */
function parseExactly(text: string): JsonObject {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g) ?? [];
  const value: unknown = JSON.parse(text);
  return isObject(value) && tokens.every((one) => one.startsWith('"') || String(Number(one)) === one) ? value : {};
}
