import { OrchestratorError } from '../../errors.js';
import { groupBy } from '../../util/collections.js';
import type { Column } from '../columns/column.js';
import type { Condition, Range } from '../query.js';
import { BOOKKEEPING } from '../seal.js';
import { dynamicOf, isClosed, joinPath, type Mapping, propertyOf } from './fields.js';

const TYPES: Record<Column['type'], RegExp> = {
  term: /^(keyword|constant_keyword|wildcard)$/,
  number: /^(long|integer|short|byte|unsigned_long|double|(half_|scaled_)?float)$/,
  date: /^date(_nanos)?$/,
  boolean: /^boolean$/,
};

/** A column in a live mapping. */
export interface Placed {
  field: string;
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
  const [name] =
    [['', mapping] as const, ...Object.entries(mapping.fields ?? {})].find(([, one]) =>
      TYPES[type].test(one.type ?? ''),
    ) ?? [];
  return name === undefined ? undefined : { field: name ? `${path}.${name}` : path, nested };
}

export function requirePlace(root: Mapping, column: Column): Placed {
  const placed = place(root, column);
  if (placed) return placed;
  throw new OrchestratorError(
    'request_invalid',
    `The index has no ${column.type === 'term' ? 'keyword' : column.type} field for ${column.path}.`,
    'Name the field under `fields:`, with `facet: true` or with the `as` that suits its mapping, and run index-all.',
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
    const { field } = requirePlace(root, column);
    return [
      ...(values.length > 0 ? [{ terms: { [field]: column.type === 'boolean' ? values.map(Boolean) : values } }] : []),
      ...ranges.map((range) => rangeOf(field, column, range)),
      ...(prefix === undefined ? [] : [{ prefix: { [field]: prefix } }]),
    ];
  });
  return should.length > 0 ? { bool: { should } } : { match_none: {} };
}

function rangeOf(field: string, { type }: Column, { from, to }: Range): object {
  if (type !== 'date') return { range: { [field]: { gte: from, lte: to } } };
  // As text, since JSON writes a large number with an exponent.
  const millis = (instant?: number): string | undefined =>
    instant === undefined ? undefined : String(BigInt(instant));
  return { range: { [field]: { gte: millis(from), lte: millis(to), format: 'epoch_millis' } } };
}
