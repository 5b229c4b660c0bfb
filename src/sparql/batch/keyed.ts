import { PLACEHOLDER } from '../../templates/template.js';
import { type Ast, canBeEmpty, group, iri, isAggregated, projection, values, variable } from '../syntax.js';
import { KEY, mentionsUri } from './form.js';

/*
 * Turns a pattern P about one URI into a *keyed* pattern: one whose solutions are, for each URI u of the batch, those
 * of P(u) with KEY bound to u. Joins, unions, left joins, filters and groupings of keyed patterns work within each
 * URI, because solutions with different keys never combine. A part that does not mention the URI is the same for
 * all, and stays as it is. The placeholder remains only in the rows of VALUES, which are later repeated for each URI.
 */

/** Thrown, with the reason, for a query whose keyed form might give other results. */
export class Unprovable extends Error {}

const key = variable(KEY);
const isUri = (node: { subType: string; value?: unknown }): boolean =>
  node.subType === 'namedNode' && node.value === PLACEHOLDER;

/** Keys a SELECT, leaving LIMIT, OFFSET and the row of an empty aggregate to the caller. */
export function keySelect(query: Ast.QuerySelect): Ast.QuerySelect {
  if (mentionsUri(query.values)) throw new Unprovable('the URI stands in a trailing VALUES');
  const { group: grouping, having, order } = query.solutionModifiers;
  const groupings = (grouping?.groupings ?? []).map((item) =>
    'variable' in item ? { ...item, value: keyExpression(item.value) } : keyExpression(item),
  );
  const projected = projection(query).map((item) =>
    item.type === 'term' ? item : { ...item, expression: keyExpression(item.expression) },
  );
  return {
    ...query,
    variables: [key, ...projected],
    where: group(...keyGroup(query.where.patterns)),
    solutionModifiers: {
      group: isAggregated(query)
        ? { type: 'solutionModifier', subType: 'group', groupings: [key, ...groupings], loc: query.loc }
        : undefined,
      having: having && { ...having, having: having.having.map(keyExpression) },
      order: order && {
        ...order,
        orderDefs: order.orderDefs.map((def) => ({ ...def, expression: keyExpression(def.expression) })),
      },
    },
  };
}

function keyGroup(patterns: Ast.Pattern[]): Ast.Pattern[] {
  const [first, ...rest] = patterns;
  if (first?.subType === 'bind' && isUri(first.expression)) {
    const name = first.variable.value;
    return keyGroup([values([name], [{ [name]: iri(PLACEHOLDER) }]), ...rest]);
  }
  const keyed = patterns.map((pattern) => (mentionsUri(pattern) ? keyElement(pattern) : pattern));
  // A filter sees the whole group. Of the others, the first that uses the key must bring it or find it bound.
  const user = patterns.find((pattern) => pattern.subType !== 'filter' && mentionsUri(pattern));
  if (user && !['bgp', 'bind', 'optional'].includes(user.subType)) return keyed;
  const others = keyed.map((pattern) => (pattern.subType === 'select' ? group(pattern) : pattern));
  return [values([KEY], [{ [KEY]: iri(PLACEHOLDER) }]), ...others];
}

function keyElement(pattern: Ast.Pattern): Ast.Pattern {
  switch (pattern.subType) {
    case 'bgp':
      return keyTriples(pattern);
    case 'filter':
    case 'bind':
      return { ...pattern, expression: keyExpression(pattern.expression) };
    case 'graph':
      if (mentionsUri(pattern.name)) throw new Unprovable('the URI names a graph');
      return { ...pattern, patterns: keyGroup(pattern.patterns) };
    case 'group':
    case 'optional':
      return { ...pattern, patterns: keyGroup(pattern.patterns) };
    case 'union':
      return { ...pattern, patterns: pattern.patterns.map((branch) => group(...keyGroup(branch.patterns))) };
    case 'values':
      for (const row of pattern.values) for (const term of Object.values(row)) if (term) keyTerm(term);
      return values(
        [KEY, ...pattern.variables.map(({ value }) => value)],
        pattern.values.map((row) => ({ [KEY]: iri(PLACEHOLDER), ...row })),
      );
    case 'select':
      if (pattern.solutionModifiers.limitOffset) throw new Unprovable('a subquery has LIMIT or OFFSET');
      if (isAggregated(pattern) && !pattern.solutionModifiers.group) {
        throw new Unprovable('a subquery aggregates without GROUP BY, so it has a row even for no match');
      }
      return keySelect(pattern);
    case 'minus':
      // The key would be a shared variable, and MINUS removes nothing between solutions that share none.
      throw new Unprovable('the URI stands in MINUS');
    case 'service':
      throw new Unprovable('the URI stands in SERVICE');
  }
}

function keyTriples(bgp: Ast.PatternBgp): Ast.PatternBgp {
  const triples = (bgp.triples as Ast.TripleNesting[]).map((triple) => {
    const { subject, predicate, object } = triple;
    if (mentionsUri(triple) && canBeEmpty(predicate)) throw new Unprovable('a path from the URI may have length zero');
    return { ...triple, subject: keyTerm(subject), predicate: keyTerm(predicate), object: keyTerm(object) };
  });
  return { ...bgp, triples };
}

function keyTerm<T extends { subType: string }>(term: T): T | Ast.TermVariable {
  if (isUri(term)) return key;
  if (mentionsUri(term)) throw new Unprovable('the URI stands inside a string, a path or a longer IRI');
  return term;
}

function keyExpression(expression: Ast.Expression): Ast.Expression {
  if (!mentionsUri(expression)) return expression;
  if (expression.type === 'term') return keyTerm(expression);
  if (expression.subType === 'patternOperation') {
    // Stores differ in how far the outer bindings reach into anything deeper.
    const { patterns } = expression.args;
    if (patterns.some(({ subType }) => subType !== 'bgp' && subType !== 'filter')) {
      throw new Unprovable('the URI stands in an EXISTS that has more than triples and filters');
    }
    return { ...expression, args: group(...patterns.map(keyElement)) };
  }
  if (expression.subType === 'aggregate') {
    return { ...expression, expression: [keyExpression(expression.expression[0] as Ast.Expression)] };
  }
  if (expression.subType === 'functionCall' && mentionsUri(expression.function)) {
    throw new Unprovable('the URI names a function');
  }
  return { ...expression, args: expression.args.map(keyExpression) };
}
