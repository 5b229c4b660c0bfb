import { expect, it } from 'vitest';
import { planBuckets } from '../../src/facets/bucket-search.js';
import { PLACEHOLDER as URI } from '../../src/templates/template.js';

const SUM = { sum: { field: 'n' } };
const BODY = { size: 0, query: { ids: { values: [URI] } }, aggs: { a: SUM } };
const plan = (change, { includes = ['aggregations.a.value'], pathname = '/i/_search', parameters = [] }: any = {}) => {
  const text = typeof change === 'string' ? change : JSON.stringify({ ...BODY, ...change });
  return planBuckets({ method: 'POST', pathname, parameters, body: () => text }, includes);
};
const a = (aggregation) => ({ aggs: { a: aggregation } });

it.each([
  [{ ids: { values: [URI] } }, { ids: { values: ['x', 'y"'] } }],
  [{ term: { k: { value: `${URI}#it` } } }, { terms: { k: ['x#it', 'y"#it'] } }],
  [{ bool: { filter: [{ term: { kind: 'c' } }, { terms: { k: [URI] } }] } }, { terms: { k: ['x', 'y"'] } }],
  [{ prefix: { k: URI } }, { bool: { should: [{ prefix: { k: 'x' } }, { prefix: { k: 'y"' } }] } }],
])('narrows the search for %j', (query, union) => {
  expect(JSON.parse(plan({ query })?.body(['x', 'y"']) ?? '{}').query).toEqual(union);
});

it('keeps under the limit of clauses', () => {
  const should = Array.from({ length: 40 }, (_, i) => ({ term: { [`k${i}`]: URI } }));
  expect(plan({ query: { bool: { should } } })?.size).toBe(24);
});

it.each<[string, unknown, object?]>([
  ['no filter_path', {}, { includes: [] }],
  ['hits', {}, { includes: ['aggregations.a', 'hits.total'] }],
  ['a wildcard at the top', {}, { includes: ['**.value'] }],
  ['a count', {}, { pathname: '/i/_count' }],
  ['q', {}, { parameters: [['q', 'x']] }],
  ['min_score', { min_score: 1 }],
  ['terminate_after', { terminate_after: 1 }],
  ['a query without the URI', { query: { match_all: {} } }],
  ['knn', { query: { bool: { must: [BODY.query, { knn: { v: { vector: [1], k: 1 } } }] } } }],
  ['a terms lookup', { query: { terms: { k: { index: 'j', id: URI, path: 'k' } } } }],
  ['the URI in an aggregation', a({ filter: { term: { k: URI } } })],
  ['global', a({ global: {}, aggs: { b: SUM } })],
  ['nested top_hits', a({ terms: { field: 'k' }, aggs: { b: { top_hits: {} } } })],
  ['a pipeline', a({ max_bucket: { buckets_path: 'b>c' } })],
  ['min_doc_count 0', a({ terms: { field: 'k', min_doc_count: 0 } })],
  ['_score', a({ sum: { script: '_score' } })],
  ['a stored script', a({ sum: { script: { id: 's' } } })],
  ['a name that buckets use', { aggs: { doc_count: SUM } }],
  ['a number that would change', JSON.stringify(BODY).replace('"n"', '"n","missing":9007199254740993')],
])('leaves %s to _msearch', (_, change, options) => {
  expect(plan(change, options)).toBeUndefined();
});
