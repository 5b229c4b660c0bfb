import type { SearchServer } from '../../elasticsearch/client.js';
import type { Value } from '../columns/column.js';
import { type Answer, type Bucket, type Count, NO_ANSWER, type Query } from '../query.js';
import { BOOKKEEPING } from '../seal.js';
import { demand, type Hit, pathOf, readIndices, type SearchAnswer, whole } from './api.js';
import { clauseOf, filtersOf, place, requirePlace, scopeOf } from './columns.js';
import type { Mapping } from './fields.js';
import { wordQueries } from './words.js';

/** So that pages do not overlap. The second is there even where the user's mapping has no `@id`. */
const TIE_BREAKERS = ['@id', `${BOOKKEEPING}.hash`];

/** Each aggregation here has one below it, named `inner`. */
interface Aggregated {
  doc_count: number;
  key: Value;
  key_as_string?: string;
  inner?: Aggregated;
  buckets?: Aggregated[];
  hits?: { hits: Hit[] };
}

/** Reads the live mapping, which also has the fields that the server or the user added. */
export async function searchIndex(server: SearchServer, index: string, query: Query): Promise<Answer> {
  const { words, entity, conditions, counts, offset, limit } = query;
  const [live] = await readIndices(server, index);
  if (!live) return NO_ANSWER;
  const { mappings } = live;
  const filters = filtersOf(mappings, conditions);
  // A count ignores the conditions on its own field, so they must not narrow the query that it sees.
  const isLate = counts.some(({ field }) => conditions.some((condition) => condition.field === field));
  const filter = [
    ...(entity === undefined ? [] : [{ term: { [`${BOOKKEEPING}.entity`]: entity } }]),
    ...(isLate ? [] : filters),
  ];
  const aggregations = counts.flatMap((count, i) =>
    count.isOptional && !place(mappings, count.column) ? [] : [[i, aggregationOf(mappings, count, query)]],
  );
  const body = {
    from: offset,
    size: limit,
    track_total_hits: true,
    query: {
      bool: { must: words.length > 0 ? await wordQueries(server, index, mappings, query) : { match_all: {} }, filter },
    },
    post_filter: isLate ? { bool: { filter: filters } } : undefined,
    sort: sortOf(mappings, query),
    aggs: Object.fromEntries(aggregations),
  };
  const action = `search ${index}`;
  const request = { method: 'POST', path: pathOf(index, '/_search'), body };
  const answer = await demand<SearchAnswer & { aggregations?: Record<number, Aggregated> }>(server, action, request);
  const { total, hits } = whole(server, action, answer).hits;
  return {
    total: total.value,
    hits: hits.map(({ _id: id, _score, _source: source = {} }) => ({ id, score: _score ?? 0, source })),
    buckets: counts.map((_, i) => bucketsOf(answer.aggregations?.[i])),
  };
}

function sortOf(mappings: Mapping, { order }: Query): (object | string)[] {
  const ties = TIE_BREAKERS.flatMap((path): object | object[] =>
    place(mappings, { path, type: 'term' })?.field === path ? { [path]: { unmapped_type: 'keyword' } } : [],
  );
  if (!order) return ['_score', ...ties];
  const { field, nested } = requirePlace(mappings, order.column);
  const how = {
    order: order.isDescending ? 'desc' : 'asc',
    unmapped_type: 'keyword',
    nested: nested && { path: nested },
  };
  return [{ [field]: how }, ...ties];
}

function aggregationOf(mappings: Mapping, count: Count, { conditions }: Query): object {
  const { column, limit, prefix, period, sample } = count;
  const { field, type, nested } = requirePlace(mappings, column);
  const others = conditions.filter((condition) => condition.field !== count.field);
  const siblings = others.filter((condition) => scopeOf(mappings, condition) === nested);
  const values = period
    ? { date_histogram: { field, calendar_interval: period.unit, min_doc_count: 1, format: 'epoch_millis' } }
    : {
        terms: {
          field,
          size: limit,
          format: type === 'long' ? '0' : undefined,
          // Quoted in Lucene's syntax, which is safe for an IRI: it has no quote.
          include: prefix === undefined ? undefined : `"${prefix}".*`,
          order: [{ [nested ? 'inner' : '_count']: 'desc' }, { _key: 'asc' }],
        },
      };
  const chain = [
    { filter: { bool: { filter: filtersOf(mappings, others) } } },
    ...(nested
      ? [{ nested: { path: nested } }, { filter: { bool: { filter: siblings.map((one) => clauseOf(mappings, one)) } } }]
      : []),
    values,
    ...(nested ? [{ reverse_nested: {} }] : []),
    ...(sample ? [{ top_hits: { size: 1, sort: ['_doc'], _source: sample } }] : []),
  ];
  return chain.reduceRight((inner: object, outer) => ({ ...outer, aggs: { inner } }));
}

function bucketsOf(aggregated: Aggregated | undefined): Bucket[] {
  if (!aggregated?.buckets) return aggregated ? bucketsOf(aggregated.inner) : [];
  return aggregated.buckets.map(({ key, key_as_string, doc_count, inner }) => ({
    value: Number.isSafeInteger(key) || !/^-?\d+$/.test(key_as_string ?? '') ? key : (key_as_string as string),
    count: inner?.doc_count ?? doc_count,
    sample: (inner?.inner ?? inner)?.hits?.hits[0]?._source,
  }));
}
