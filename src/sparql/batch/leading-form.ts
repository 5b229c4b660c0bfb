import { PLACEHOLDER } from '../../templates/template.js';
import { type Ast, group, iri, projection, values } from '../syntax.js';
import { branchesOf, MAX_BRANCHES } from './branches.js';
import { type Form, KEY, mentionsUri, RESERVED } from './form.js';
import { Unprovable } from './keyed.js';
import { valuesForm } from './values-form.js';

const GAP = `${RESERVED}gap`;
const PRINTED_GAP = new RegExp(`VALUES\\s*\\(\\s*\\?${KEY}\\s+\\?${GAP}\\s*\\)\\s*\\{[^}]*\\}`);

/**
 * For a query that starts with a subquery about the URI and does not mention it again. Only the subquery is repeated,
 * so a store that scans for the patterns after it does so once for a batch, not once for each URI. Throws `Unprovable`.
 */
export function leadingForm(query: Ast.QuerySelect): Form {
  const [first, ...rest] = query.where.patterns;
  const subquery = first?.subType === 'group' && first.patterns.length === 1 ? first.patterns[0] : undefined;
  const variables = projection(query);
  if (subquery?.subType !== 'select' || rest.length === 0 || mentionsUri({ ...query, where: group(...rest) })) {
    throw new Unprovable('the URI does not stand in a leading subquery alone');
  }
  const form = valuesForm({ ...query, variables, where: group(values([GAP], [{ [GAP]: iri(PLACEHOLDER) }]), ...rest) });
  const [head, tail] = form.query([PLACEHOLDER]).split(PRINTED_GAP);
  const branches = branchesOf(subquery);
  return {
    ...form,
    name: 'union',
    maxKeys: MAX_BRANCHES,
    query: (uris) => `${head}{ ${branches(uris)} }${tail}`,
    endedQuery: undefined,
  };
}
