import type { Row } from '../../rdf/terms.js';
import { PLACEHOLDER } from '../../templates/template.js';
import {
  type Ast,
  asSubquery,
  bind,
  contains,
  group,
  print,
  projection,
  resultVariables,
  rewrite,
  selectLike,
  values,
  variable,
  variablesIn,
} from '../syntax.js';
import { type Form, KEY, mentionsUri, RESERVED, slice, withUri } from './form.js';

/** Stores compile a UNION recursively, and run out of stack or of patience with many more branches. */
const MAX_KEYS = 50;
/** Becomes the branch's number in blank node labels, which may not recur in two patterns of a query. */
const BRANCH = `${RESERVED}branch`;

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
  const labelled = rewrite(inner, (node) =>
    node.subType === 'blankNode' ? { ...node, label: `e_${node.label}_${BRANCH}` } : node,
  );
  const branch = `{ { ${print(labelled)} } BIND(<${PLACEHOLDER}> AS ?${KEY}) }`;

  const gap = group(values([BRANCH], []));
  const outer = print(selectLike(query, [KEY, ...names].map(variable), gap, { order: outerOrder }));
  const [head, tail] = outer.split(new RegExp(`VALUES \\?${BRANCH} \\{\\s*\\}`));
  return {
    name: 'union',
    maxKeys: MAX_KEYS,
    maxRows: Number.POSITIVE_INFINITY,
    query: (uris) =>
      head + uris.map((uri, i) => withUri(branch.replaceAll(BRANCH, `${i}`), uri)).join('\nUNION\n') + tail,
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
