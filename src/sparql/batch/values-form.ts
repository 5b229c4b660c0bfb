import { DataFactory } from 'n3';
import type { Row } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { PLACEHOLDER } from '../../templates/template.js';
import { type Ast, isAggregated, limit, print, projection } from '../syntax.js';
import { atLeastTwo, type Form, slice, withUri } from './form.js';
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
  // Each row of a VALUES is printed on a line of its own.
  const lines = print(keyed).split('\n');
  return {
    name: 'values',
    maxKeys: MAX_KEYS,
    maxRows: limitOffset ? MAX_ROWS_BEFORE_LIMIT : Number.POSITIVE_INFINITY,
    query: (uris) =>
      lines
        .map((line) =>
          line.includes(PLACEHOLDER)
            ? atLeastTwo(uris)
                .map((uri) => withUri(line.trim(), uri))
                .join(' ')
            : line,
        )
        .join('\n'),
    finish: (rows) => slice(rows.length > 0 ? rows : noMatch, limitOffset),
  };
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
