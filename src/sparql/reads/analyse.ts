import { PLACEHOLDER } from '../../templates/template.js';
import { isUri, nameOf, triplesOf } from '../local/patterns.js';
import { type Ast, isAggregated, projection, variable } from '../syntax.js';
import { boundedRoutes, type Edge, Opaque } from './edge.js';
import { AT_URI, edgesOf, type Known, learn, namesOf, type Quad, type Reach, reachedBy } from './triples.js';

/** Each level of nesting is gone through more than once. */
const MOST_VISITS = 200_000;

interface Context {
  graph?: Ast.Term;
  isMonotone: boolean;
}

/** The edges of a SELECT about the placeholder or, with `key`, about each value of that variable. Throws `Opaque`. */
export function edgesOfSelect(query: Ast.QuerySelect, key?: string): Edge[] {
  const analysis = new Analysis();
  analysis.visit(query, new Map(key === undefined ? [] : [[key, AT_URI]]), { isMonotone: true });
  return analysis.edges;
}

/**
 * `known` always holds variables whose reach limits the solutions that matter. That passes into whatever is joined.
 * Into OPTIONAL, MINUS and EXISTS it passes only for variables that are surely bound by then.
 */
class Analysis {
  readonly edges: Edge[] = [];
  private visits = 0;

  visit(pattern: Ast.Pattern, known: Known, context: Context): void {
    switch (pattern.subType) {
      case 'bgp':
        for (const quad of quadsOf(pattern, context)) this.edges.push(...edgesOf(quad, known, context.isMonotone));
        return;
      case 'union':
        for (const branch of pattern.patterns) this.visit(branch, known, context);
        return;
      case 'select':
        this.visitSelect(pattern, known, context);
        return;
      case 'service':
        throw new Opaque('it has a SERVICE');
      case 'graph':
        // Without a triple of its own, it matches a graph for having any.
        if (!pattern.patterns.some(alwaysMatchesTriple)) {
          const any = variable('');
          const quad = { ...pattern, type: 'triple', subject: any, predicate: any, object: any, graph: pattern.name };
          this.edges.push(...edgesOf(quad as unknown as Quad, known, context.isMonotone));
        }
        this.visitGroup(pattern.patterns, known, { ...context, graph: pattern.name });
        return;
      default:
        if ('patterns' in pattern) this.visitGroup(pattern.patterns, known, context);
    }
  }

  private visitGroup(patterns: Ast.Pattern[], outer: Known, context: Context): Known {
    const known = this.settle(patterns, outer, context);
    const doubtful = { ...context, isMonotone: false };
    for (const [i, pattern] of patterns.entries()) {
      const after = (some: Ast.Pattern[]): Known => only(known, surelyBound(some, context));
      if (pattern.subType === 'filter') {
        const isBare = pattern.expression.subType === 'patternOperation' && pattern.expression.operator === 'exists';
        this.visitExists(pattern.expression, after(patterns), isBare ? context : doubtful);
      } else if (pattern.subType === 'bind')
        this.visitExists(pattern.expression, after(patterns.slice(0, i)), doubtful);
      else if (pattern.subType === 'optional' || pattern.subType === 'minus')
        this.visit(pattern, after(patterns.slice(0, i)), doubtful);
      else this.visit(pattern, known, context);
    }
    return only(known, surelyBound(patterns, context));
  }

  private visitSelect(query: Ast.QuerySelect, outer: Known, context: Context): void {
    const isPlain = !isAggregated(query) && !query.solutionModifiers.limitOffset;
    const inner = { ...inSubquery(context), isMonotone: context.isMonotone && isPlain };
    const patterns = query.values && !isAggregated(query) ? [query.where, query.values] : query.where.patterns;
    const known = this.visitGroup(patterns, passedInto(query, outer), inner);
    const expressions = [query.variables, query.solutionModifiers];
    this.visitExists(expressions, isAggregated(query) ? new Map() : known, { ...inner, isMonotone: false });
  }

  private visitExists(tree: unknown, known: Known, context: Context): void {
    if (typeof tree !== 'object' || tree === null) return;
    const node = tree as Ast.Expression;
    if (node.subType === 'patternOperation') this.visit(node.args, known, context);
    else for (const child of Object.values(tree)) this.visitExists(child, known, context);
  }

  /** Adds the reach of each variable that the patterns of a group surely bind. */
  private settle(patterns: Ast.Pattern[], outer: Known, context: Context): Known {
    const known = new Map(outer);
    for (let isNews = true; isNews; ) {
      isNews = false;
      for (const [i, pattern] of patterns.entries()) {
        for (const [name, reach] of this.reachedIn(pattern, known, context, patterns.slice(0, i)))
          isNews = learn(known, name, reach) || isNews;
      }
      if (patterns.length === 1 && patterns[0]?.subType !== 'bgp') break;
    }
    return known;
  }

  private reachedIn(pattern: Ast.Pattern, known: Known, context: Context, before: Ast.Pattern[]): [string, Reach][] {
    if (++this.visits > MOST_VISITS) throw new Opaque('it is nested too deeply');
    const inGroup = (patterns: Ast.Pattern[], outer: Known, inner: Context): Known =>
      only(this.settle(patterns, outer, inner), surelyBound(patterns, inner));
    switch (pattern.subType) {
      case 'bgp':
        return quadsOf(pattern, context).flatMap((quad) => reachedBy(quad, known));
      case 'group':
        return [...inGroup(pattern.patterns, known, context)];
      case 'graph':
        return [...inGroup(pattern.patterns, known, { ...context, graph: pattern.name })];
      case 'select':
        return [
          ...only(inGroup(pattern.where.patterns, passedInto(pattern, known), inSubquery(context)), passedBy(pattern)),
        ];
      case 'union': {
        const branches = pattern.patterns.map((branch) => inGroup(branch.patterns, known, context));
        return [...(branches[0]?.keys() ?? [])].flatMap((name): [string, Reach][] => {
          const all = branches.flatMap((branch) => branch.get(name) ?? []);
          if (all.length < branches.length) return [];
          const routes = boundedRoutes(all.flatMap((one) => one.routes));
          return [[name, { routes, depth: Math.max(...all.map(({ depth }) => depth)) }]];
        });
      }
      default: {
        if (pattern.subType !== 'bind' || !isAliasAfter(pattern, before, context))
          return boundToUri(pattern).map((name) => [name, AT_URI]);
        const both = [pattern.variable.value, nameOf(pattern.expression) ?? ''];
        return [...only(known, both).values()].flatMap((reach) => both.map((name): [string, Reach] => [name, reach]));
      }
    }
  }
}

const quadsOf = (bgp: Ast.PatternBgp, { graph }: Context): Quad[] =>
  triplesOf(bgp).map((triple) => ({ ...triple, graph }));
const only = (known: Known, names: string[]): Known => new Map([...known].filter(([name]) => names.includes(name)));

/** The variable of a GRAPH is another than that of the same name in a subquery. */
function inSubquery(context: Context): Context {
  return context.graph?.subType === 'variable'
    ? { ...context, graph: variable(`${context.graph.value} outside`) }
    : context;
}

/** The variables that are the same inside a subquery and outside. */
function passedBy(query: Ast.QuerySelect): string[] {
  const names = (items: (Ast.Expression | object)[]): string[] =>
    items.flatMap((item) => ('subType' in item && item.subType === 'variable' ? item.value : []));
  const grouped = names(query.solutionModifiers.group?.groupings ?? []);
  return names(projection(query)).filter((name) => !isAggregated(query) || grouped.includes(name));
}

/** Under LIMIT or OFFSET, any row may push out another. */
function passedInto(query: Ast.QuerySelect, known: Known): Known {
  if (query.solutionModifiers.limitOffset) return new Map();
  const passed = only(known, passedBy(query));
  for (const item of isAggregated(query) ? [] : projection(query)) {
    const reach = item.type === 'pattern' && known.get(item.variable.value);
    if (reach && item.expression.subType === 'variable') learn(passed, item.expression.value, reach);
  }
  return passed;
}

function alwaysMatchesTriple(pattern: Ast.Pattern): boolean {
  if (pattern.subType === 'bgp') return triplesOf(pattern).some(({ predicate }) => predicate.type === 'term');
  if (pattern.subType === 'union') return pattern.patterns.every(alwaysMatchesTriple);
  return pattern.subType === 'group' && pattern.patterns.some(alwaysMatchesTriple);
}

function isAliasAfter({ expression }: Ast.PatternBind, before: Ast.Pattern[], context: Context): boolean {
  return expression.subType === 'variable' && surelyBound(before, context).includes(expression.value);
}

/** The variables that every solution of some patterns binds. */
function surelyBound(patterns: Ast.Pattern[], context: Context): string[] {
  const names: string[] = [];
  const of = (pattern: Ast.Pattern): string[] => {
    switch (pattern.subType) {
      case 'bgp':
        return quadsOf(pattern, context).flatMap(namesOf);
      case 'group':
        return surelyBound(pattern.patterns, context);
      case 'graph':
        return surelyBound(pattern.patterns, { ...context, graph: pattern.name });
      case 'select':
        return surelyBound(pattern.where.patterns, inSubquery(context)).filter((name) =>
          passedBy(pattern).includes(name),
        );
      case 'union':
        return pattern.patterns.map(of).reduce((all, some) => all.filter((name) => some.includes(name)));
      default: {
        const isAlias = pattern.subType === 'bind' && names.includes(nameOf(pattern.expression) ?? '');
        return isAlias ? [pattern.variable.value] : boundToUri(pattern);
      }
    }
  };
  for (const pattern of patterns) names.push(...of(pattern));
  return names;
}

/** The variables that a BIND, VALUES or FILTER leaves no other value than the URI. */
function boundToUri(pattern: Ast.Pattern): string[] {
  if (pattern.subType === 'bind') return standsForUri(pattern.expression) ? [pattern.variable.value] : [];
  if (pattern.subType === 'filter') return equatedWithUri(pattern.expression);
  if (pattern.subType !== 'values') return [];
  const isAlwaysUri = (name: string): boolean => pattern.values.every((row) => row[name] && isUri(row[name]));
  return pattern.variables.map(({ value }) => value).filter(isAlwaysUri);
}

function standsForUri(expression: Ast.Expression): boolean {
  if (expression.subType !== 'operation' || !['iri', 'uri'].includes(expression.operator)) return isUri(expression);
  const [text] = expression.args;
  return text?.subType === 'literal' && text.value === PLACEHOLDER;
}

function equatedWithUri(expression: Ast.Expression): string[] {
  if (expression.subType !== 'operation') return [];
  const { operator, args } = expression;
  if (operator === '&&') return args.flatMap(equatedWithUri);
  if (!['=', 'sameterm', 'in'].includes(operator) || args.length !== 2 || !args.some(standsForUri)) return [];
  return args.flatMap((side) => nameOf(side) ?? []);
}
