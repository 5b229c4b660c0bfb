import type { FacetCount, SearchResult } from '../api.js';
import { compareValues, jsonAt, toValue, type Value } from '../targets/columns/column.js';
import { taggedTexts, textsFor } from '../targets/columns/derived.js';
import { nodesOf } from '../targets/columns/tree.js';
import { nameOfPeriod } from '../targets/dates.js';
import type { Bucket } from '../targets/query.js';
import { getOrAdd } from '../util/collections.js';
import type { Part, PlannedCount } from './plan.js';

/** Adds up the counts of some indices, and gives each value its label. */
export function facetsOf(parts: Part[], limit: number): SearchResult['facets'] {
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
      for (const given of part.answer.buckets[i] ?? []) {
        const bucket =
          count.of.type === 'term' ? given : { ...given, value: toValue(String(given.value), 'number') ?? 0 };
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
  if (of.type === 'boolean') return { value: Boolean(value), count };
  if (of.type === 'number') return { value: typeof value === 'bigint' ? String(value) : value, count };
  const term = String(value).slice(prefix?.length ?? 0);
  if (!of.hasLabel) return { value: term, count };
  const node = nodesOf(jsonAt(sample ?? {}, of.path)).find((one) => one['@id'] === term);
  const [label = term] = textsFor(taggedTexts(node?.label ?? null), part.language, part.index.schema.languages);
  return { value: term, label, count };
}
