import { asSelect } from './batch/construct.js';
import { RESERVED } from './batch/form.js';
import { asSubquery, canBeSubquery, group, parseQuery, print, selectLike, variable } from './syntax.js';

export const TOTAL = `${RESERVED}total`;

/** A query whose one row has the number of solutions of a SELECT or CONSTRUCT in `TOTAL`, if there is such a query. */
export function countQuery(text: string): string | undefined {
  const tree = parseQuery(text);
  if ('reason' in tree || tree.type !== 'query') return undefined;
  const select = tree.subType === 'construct' ? asSelect(tree) : tree;
  // REDUCED lets the store keep another number of duplicates each time.
  if (select.subType !== 'select' || select.reduced || !canBeSubquery(select)) return undefined;
  const outer = print(selectLike(select, [variable(TOTAL)], group(asSubquery(select))));
  return outer.replace(`?${TOTAL}`, `(COUNT(*) AS ?${TOTAL})`);
}
