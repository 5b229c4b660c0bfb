import { PLACEHOLDER } from '../../templates/template.js';
import { type Ast, print, rewrite } from '../syntax.js';
import { KEY, RESERVED, withUri } from './form.js';

/** Stores compile a UNION recursively, and run out of stack or of patience with many more branches. */
export const MAX_BRANCHES = 50;
/** Becomes the branch's number in blank node labels, which may not recur in two patterns of a query. */
const BRANCH = `${RESERVED}branch`;

/** Gives the text of a UNION with the subquery once for each URI, and `KEY` bound to that URI. */
export function branchesOf(subquery: Ast.QuerySelect): (uris: string[]) => string {
  const labelled = rewrite(subquery, (node) =>
    node.subType === 'blankNode' ? { ...node, label: `e_${node.label}_${BRANCH}` } : node,
  );
  const branch = `{ { ${print(labelled)} } BIND(<${PLACEHOLDER}> AS ?${KEY}) }`;
  return (uris) => uris.map((uri, i) => withUri(branch.replaceAll(BRANCH, `${i}`), uri)).join('\nUNION\n');
}
