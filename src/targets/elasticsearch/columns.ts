import { badRequest } from '../../errors.js';
import { groupBy } from '../../util/collections.js';
import type { Column, Value } from '../columns/column.js';
import { isDerived, notYetDerived } from '../columns/derived.js';
import type { Condition, Range } from '../query.js';
import { BOOKKEEPING } from '../seal.js';
import { dynamicOf, isClosed, joinPath, type Mapping, propertyOf } from './fields.js';
import { NUMBER_RANGES } from './slots.js';

const TYPES: Record<Column['type'], RegExp> = {
  term: /^(keyword|constant_keyword|wildcard)$/,
  number: /^(long|integer|short|byte|unsigned_long|double|(half_|scaled_)?float)$/,
  date: /^date(_nanos)?$/,
  boolean: /^boolean$/,
};

/** A column in a live mapping. */
export interface Placed {
  field: string;
  type?: string;
  /** The innermost object of type `nested` that holds it. */
  nested?: string;
}

/** Nothing if the mapping has no field of its type for it. One that the server will map at its first value is empty. */
export function place(root: Mapping, { path, type }: Column): Placed | undefined {
  let [mapping, here, dynamic] = [root, '', dynamicOf(root, 'true')];
  let nested: string | undefined;
  for (const key of path.split('.')) {
    const inner = propertyOf(mapping, key);
    if (!inner)
      return isClosed(dynamic) || mapping.enabled === false || path.startsWith(BOOKKEEPING)
        ? undefined
        : { field: path, nested };
    [mapping, here, dynamic] = [inner, joinPath(here, key), dynamicOf(inner, dynamic)];
    if (inner.type === 'nested') nested = here;
  }
  const [name, found] =
    [['', mapping] as const, ...Object.entries(mapping.fields ?? {})].find(([, one]) =>
      TYPES[type].test(one.type ?? ''),
    ) ?? [];
  return name === undefined ? undefined : { field: name ? `${path}.${name}` : path, type: found?.type, nested };
}

export function requirePlace(root: Mapping, column: Column): Placed {
  const placed = place(root, column);
  if (placed) return placed;
  if (isDerived(column)) throw notYetDerived();
  throw badRequest(
    `The index has no ${column.type === 'term' ? 'keyword' : column.type} field for ${column.path}.`,
    'Name the field under `fields:`, with `facet: true` or with the `as` that suits its mapping, and a language under `languages:`. If they are there, run index-all.',
  );
}

/** The filters for some conditions. Those within one nested object share a query. */
export function filtersOf(root: Mapping, conditions: Condition[]): object[] {
  return [...groupBy(conditions, (condition) => scopeOf(root, condition))].flatMap(([path, group]) => {
    const filter = group.map((condition) => clauseOf(root, condition));
    return path ? [{ nested: { path, query: { bool: { filter } } } }] : filter;
  });
}

export function scopeOf(root: Mapping, { columns }: Condition): string | undefined {
  return requirePlace(root, columns[0] as Column).nested;
}

export function clauseOf(root: Mapping, { columns, values, ranges, prefix }: Condition): object {
  const should = columns.flatMap((column): object[] => {
    const { field, type = '' } = requirePlace(root, column);
    // The server refuses a number that its field could not hold.
    const [least, most] = NUMBER_RANGES[type] ?? [-Infinity, Infinity];
    const fits = (value: Value): boolean => typeof value === 'string' || (value >= least && value <= most);
    const terms = values.filter(fits).map((value) => written(value, column));
    const bound = (end: Range['from']): unknown => (end === undefined || !fits(end) ? undefined : written(end, column));
    const format = column.type === 'date' ? 'epoch_millis' : undefined;
    return [
      ...(terms.length > 0 ? [{ terms: { [field]: terms } }] : []),
      ...ranges
        .filter(({ from = least, to = most }) => from <= most && to >= least)
        .map(({ from, to }) => ({ range: { [field]: { gte: bound(from), lte: bound(to), format } } })),
      ...(prefix === undefined ? [] : [{ prefix: { [field]: prefix } }]),
    ];
  });
  return should.length > 0 ? { bool: { should } } : { match_none: {} };
}

/** A large number goes as its digits: JSON would round it, or write an exponent. */
function written(value: Value, { type }: Column): unknown {
  if (type === 'boolean') return Boolean(value);
  return type === 'date' || typeof value === 'bigint' ? String(BigInt(value)) : value;
}
