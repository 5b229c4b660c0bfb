import type { Row } from '../../rdf/terms.js';
import {
  type Ast,
  asSubquery,
  bind,
  contains,
  group,
  print,
  projection,
  resultVariables,
  selectLike,
  values,
  variable,
  variablesIn,
} from '../syntax.js';
import { branchesOf, MAX_BRANCHES } from './branches.js';
import { type Form, KEY, mentionsUri, RESERVED, slice } from './form.js';

const GAP = `${RESERVED}gap`;

/** Each URI's own query as a subquery in one UNION. Slower than VALUES, and right for any query. */
export function unionForm(query: Ast.QuerySelect): Form {
  const { order, limitOffset } = query.solutionModifiers;
  const names = resultVariables(query);

  // A subquery's order is lost, so it is repeated outside, over extra columns where the projection lacks the values.
  const extra: Ast.PatternBind[] = [];
  const outerOrder = order && {
    ...order,
    orderDefs: order.orderDefs.map((def) => {
      if (worksOutside(def.expression, names)) return def;
      const column = bind(def.expression, `${RESERVED}order${extra.length}`);
      extra.push(column);
      return { ...def, expression: column.variable };
    }),
  };
  // Extra columns make more rows distinct, so DISTINCT and the LIMIT after it must then be applied here.
  const isFinishedHere = extra.length > 0 && query.distinct;
  const isSliced = limitOffset && !isFinishedHere;
  const columns = [...projection(query), ...extra];
  const inner: Ast.QuerySelect = {
    ...asSubquery(query),
    variables: columns.length > 0 ? columns : [variable(`${RESERVED}none`)],
    solutionModifiers: { ...query.solutionModifiers, ...(!isSliced && { order: undefined, limitOffset: undefined }) },
  };
  const branches = branchesOf(inner);

  const gap = group(values([GAP], []));
  const outer = print(selectLike(query, [KEY, ...names].map(variable), gap, { order: outerOrder }));
  const [head, tail] = outer.split(new RegExp(`VALUES \\?${GAP} \\{\\s*\\}`));
  return {
    name: 'union',
    maxKeys: MAX_BRANCHES,
    maxRows: Number.POSITIVE_INFINITY,
    query: (uris) => head + branches(uris) + tail,
    // Virtuoso can lose the LIMIT of a subquery that holds another.
    finish: (rows) =>
      isFinishedHere ? slice(distinctRows(rows, names), limitOffset) : rows.slice(0, limitOffset?.limit),
  };
}

function worksOutside(expression: Ast.Expression, projected: string[]): boolean {
  return (
    variablesIn(expression).every((name) => projected.includes(name)) &&
    !mentionsUri(expression) &&
    !contains(expression, ({ subType }) => subType === 'aggregate' || subType === 'patternOperation')
  );
}

function distinctRows(rows: Row[], names: string[]): Row[] {
  // A map keeps each key at the position of its first row.
  return [...new Map(rows.map((row) => [JSON.stringify(names.map((name) => row[name]?.id)), row])).values()];
}
