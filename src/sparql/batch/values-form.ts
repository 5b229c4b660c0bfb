import { DataFactory } from 'n3';
import type { Row } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { PLACEHOLDER } from '../../templates/template.js';
import {
  type Ast,
  iri,
  isAggregated,
  limit,
  group as patternGroup,
  print,
  projection,
  union,
  values,
} from '../syntax.js';
import { atLeastTwo, END, type Form, IS_END, KEY, slice } from './form.js';
import { keySelect, Unprovable } from './keyed.js';

/** Virtuoso refuses longer VALUES at about four times this. */
const MAX_KEYS = 1000;
/** LIMIT is applied here for each URI, so the store sends what it would have dropped. Virtuoso sorts no more. */
const MAX_ROWS_BEFORE_LIMIT = 10_000;
const ZERO = DataFactory.literal('0', DataFactory.namedNode(`${XSD}integer`));

/** One query, with the URIs in a VALUES in each group that uses them. Throws `Unprovable`. */
export function valuesForm(query: Ast.QuerySelect): Form {
  const { limitOffset, group } = query.solutionModifiers;
  const noMatch = isAggregated(query) && !group ? [emptyAggregates(query)] : [];
  const keyed = keySelect(query);
  if (limitOffset) keyed.solutionModifiers.limitOffset = limit(MAX_ROWS_BEFORE_LIMIT);
  const isPlain =
    !Object.values(keyed.solutionModifiers).some(Boolean) &&
    !keyed.values &&
    keyed.variables.every(({ type }) => type === 'term');
  const lastRow = patternGroup(values([KEY, IS_END], [{ [KEY]: iri(END), [IS_END]: iri(END) }]));
  return {
    name: 'values',
    maxKeys: MAX_KEYS,
    maxRows: limitOffset ? MAX_ROWS_BEFORE_LIMIT : Number.POSITIVE_INFINITY,
    query: forUris(keyed),
    endedQuery: isPlain ? forUris({ ...keyed, where: patternGroup(union(keyed.where, lastRow)) }) : undefined,
    finish: (rows) => slice(rows.length > 0 ? rows : noMatch, limitOffset),
  };
}

function forUris(keyed: Ast.QuerySelect): (uris: string[]) => string {
  // Each row of a VALUES is printed on a line of its own.
  const lines = print(keyed)
    .split('\n')
    .map((line) => line.trim().split(PLACEHOLDER));
  return (uris) =>
    lines
      .map((parts) =>
        parts.length === 1
          ? parts[0]
          : atLeastTwo(uris)
              .map((uri) => parts.join(uri))
              .join(' '),
      )
      .join('\n');
}

/** The row that aggregates give over no match, which `GROUP BY` the key loses. Stores agree only on these four. */
function emptyAggregates(query: Ast.QuerySelect): Row {
  if (query.solutionModifiers.having || query.values) throw new Unprovable('HAVING or VALUES follows an aggregate');
  const row: Row = Object.create(null);
  for (const item of projection(query)) {
    const isAggregate = item.type === 'pattern' && item.expression.subType === 'aggregate';
    const name = isAggregate ? (item.expression as Ast.ExpressionAggregate).aggregation.toLowerCase() : '';
    if (isAggregate && name === 'count') row[item.variable.value] = ZERO;
    else if (!['min', 'max', 'sample'].includes(name))
      throw new Unprovable('only the store knows its row for no match');
  }
  return row;
}
