import { isObject, type Json } from '../util/json.js';
import { countLeaves, onlyEntry } from './filter-query.js';

const METRICS = ['sum', 'min', 'max', 'avg', 'value_count', 'stats', 'extended_stats', 'cardinality'];
const BUCKETS = ['terms', 'range', 'date_range', 'histogram', 'date_histogram', 'missing', 'nested'];

/** Whether aggregations depend only on the documents that they are given: not on scores, nor on the query. */
export function dependOnDocumentsOnly(aggregations: Json | undefined): boolean {
  return isObject(aggregations) && Object.values(aggregations).every(isPlain);
}

function isPlain(aggregation: Json): boolean {
  if (!isObject(aggregation)) return false;
  const { aggs, aggregations, meta: _meta, ...own } = aggregation;
  if (![aggs, aggregations].every((inner) => inner === undefined || dependOnDocumentsOnly(inner))) return false;
  const [kind = '', body] = onlyEntry(own);
  if (kind === 'filter') return Number.isFinite(countLeaves(body));
  if (!isObject(body) || JSON.stringify(body).includes('_score')) return false;
  // What a stored script reads cannot be seen from here.
  if (isObject(body.script) && typeof body.script.source !== 'string') return false;
  // This would list the terms of documents that do not match.
  if (kind === 'terms' && Number(body.min_doc_count) < 1) return false;
  return METRICS.includes(kind) || BUCKETS.includes(kind);
}
