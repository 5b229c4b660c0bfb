import { PLACEHOLDER } from '../../templates/template.js';
import { type Ast, type AstNode, contains, group, iri, isAggregated, projection, values, variable } from '../syntax.js';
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
const equatesUri = (node: AstNode): boolean =>
  node.subType === 'operation' && ['=', 'in', 'sameterm'].includes(node.operator) && node.args.some(isUri);
const isUnsureExists = (node: AstNode): boolean =>
  node.subType === 'patternOperation' &&
  contains(node.args, ({ subType }) => subType === 'select' || subType === 'minus');

/** Keys a SELECT, leaving LIMIT, OFFSET and the row of an empty aggregate to the caller. */
export function keySelect(query: Ast.QuerySelect): Ast.QuerySelect {
  if (mentionsUri(query.values)) throw new Unprovable('the URI stands in a trailing VALUES');
  // What it sees of the outer bindings depends on the store's plan, which the key changes.
  if (contains(query, isUnsureExists)) throw new Unprovable('an EXISTS has a subquery or MINUS');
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
      // Stores turn such a filter into a look-up only for a constant, and with the key Virtuoso may drop it.
      if (contains(pattern.expression, equatesUri)) throw new Unprovable('a FILTER equates something with the URI');
      return { ...pattern, expression: keyExpression(pattern.expression) };
    case 'bind':
      return { ...pattern, expression: keyExpression(pattern.expression) };
    case 'graph':
      if (mentionsUri(pattern.name)) throw new Unprovable('the URI names a graph');
      // Oxigraph forgets the graph of a VALUES, and only triples bring it back.
      if (!startsWithTriples(pattern)) throw new Unprovable('a GRAPH with the URI does not start with triples');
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

function startsWithTriples(pattern: Ast.Pattern | undefined): boolean {
  if (pattern?.subType === 'union') return pattern.patterns.every(startsWithTriples);
  if (pattern?.subType === 'group' || pattern?.subType === 'graph') return startsWithTriples(pattern.patterns[0]);
  return pattern?.subType === 'bgp';
}

function keyTriples(bgp: Ast.PatternBgp): Ast.PatternBgp {
  const triples = (bgp.triples as Ast.TripleNesting[]).map((triple) => {
    const { subject, predicate, object } = triple;
    // A path of length zero matches any constant, but a variable only if it is in the data. And Virtuoso cannot
    // start a repetition from VALUES: it refuses, or gives other rows.
    if ((isUri(subject) && repeatsAt(predicate, 0)) || (isUri(object) && repeatsAt(predicate, -1))) {
      throw new Unprovable('a path has *, + or ? on its step from the URI');
    }
    return { ...triple, subject: keyTerm(subject), predicate: keyTerm(predicate), object: keyTerm(object) };
  });
  return { ...bgp, triples };
}

/** Whether the first (0) or the last (-1) step of a path has a modifier. */
function repeatsAt(path: Ast.Path | Ast.TermVariable | undefined, end: 0 | -1): boolean {
  if (!path || path.type === 'term' || path.subType === '!') return false;
  if (path.subType === '/') return repeatsAt(path.items.at(end), end);
  if (path.subType === '^') return repeatsAt(path.items[0], end === 0 ? -1 : 0);
  return path.subType !== '|' || path.items.some((item) => repeatsAt(item, end));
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
