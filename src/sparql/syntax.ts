import { Generator } from '@traqula/generator-sparql-1-1';
import { Parser } from '@traqula/parser-sparql-1-1';
import type * as Ast from '@traqula/rules-sparql-1-1';
import { distinct } from '../util/collections.js';
import { excerpt, lineAt } from '../util/text.js';
import { maskQuoted } from './graphs.js';

export type { Ast };
export interface ParseFailure {
  reason: string;
  line: number;
  /** The prefix that is not declared, if that is the reason. */
  prefix?: string;
}

const loc = { sourceLocationType: 'autoGenerate' } as const;
const generator = new Generator();
let parser: Parser | undefined;

/** A syntax tree with full IRIs for prefixed names, and plain triples for `[ … ]` and `( … )`. */
export function parseQuery(text: string): Ast.SparqlQuery | ParseFailure {
  parser ??= new Parser({ lexerConfig: { positionTracking: 'onlyStart' } });
  let query: Ast.SparqlQuery;
  try {
    query = parser.parse(text);
  } catch (error) {
    return describeFailure(text, (error as Error).message);
  }
  if (query.type !== 'query') return query;
  const prefixes = new Map(
    query.context.flatMap((def) => (def.subType === 'prefix' ? [[def.key, def.value.value]] : [])),
  );
  const context = query.context.filter(({ subType }) => subType === 'base');
  return rewrite({ ...query, context }, (node) => {
    if (node.subType === 'bgp') return { ...node, triples: node.triples.flatMap(plainTriples) };
    if (node.subType !== 'namedNode' || !('prefix' in node) || node.prefix === undefined) return node;
    return iri(prefixes.get(node.prefix) + node.value.replace(/\\(.)/g, '$1'));
  });
}

function plainTriples(node: Ast.GraphNode | Ast.TripleNesting): Ast.TripleNesting[] {
  if (node.type === 'term') return [];
  if (node.type === 'tripleCollection') return node.triples.flatMap(plainTriples);
  const term = (end: Ast.GraphNode): Ast.Term => (end.type === 'term' ? end : end.identifier);
  const { subject, object } = node;
  return [{ ...node, subject: term(subject), object: term(object) }, ...plainTriples(subject), ...plainTriples(object)];
}

function describeFailure(text: string, message: string): ParseFailure {
  const line = /^Parse error on line (\d+)/.exec(message)?.[1];
  const found = /but found:? (?:--> )?'(.*)'|Redundant input.*found: (.*)/.exec(message);
  if (found) {
    const token = found[1] ?? found[2];
    const reason = token ? `unexpected ${excerpt(token, 40)}` : 'the query ends too early';
    return { reason, line: Number(line) || lineAt(text, text.trimEnd().length) };
  }
  const offset = /at offset: (\d+)/.exec(message)?.[1];
  const prefix = /^Unknown prefix: (.*)/.exec(message)?.[1];
  if (prefix !== undefined) {
    const use = [...maskQuoted(text).matchAll(/([\p{L}\p{N}_.-]*):/gu)].find(([, name]) => name === prefix);
    return { reason: `the prefix "${prefix}:" is not declared`, line: lineAt(text, use?.index ?? 0), prefix };
  }
  const position = offset ?? text.search(/\b(SELECT|CONSTRUCT)\b/i);
  return {
    reason: excerpt(message.replace(/ at offset.*/s, ''), 120),
    line: lineAt(text, Math.max(0, Number(position))),
  };
}

export function print(query: Ast.Query): string {
  return generator.generate(query);
}

export type AstNode = Extract<Ast.Sparql11Nodes, { subType: string }>;

/** Copies a tree from the leaves up, passing each node through `change`. */
export function rewrite<T>(tree: T, change: (node: AstNode) => object): T {
  if (Array.isArray(tree)) return tree.map((child) => rewrite(child, change)) as T;
  if (typeof tree !== 'object' || tree === null) return tree;
  const copy = Object.fromEntries(Object.entries(tree).map(([key, child]) => [key, rewrite(child, change)]));
  return (typeof copy.subType === 'string' ? change(copy as AstNode) : copy) as T;
}

export function contains(tree: unknown, test: (node: AstNode) => boolean): boolean {
  if (typeof tree !== 'object' || tree === null) return false;
  return ('subType' in tree && test(tree as AstNode)) || Object.values(tree).some((child) => contains(child, test));
}

/** Every variable that occurs in a tree, in scope or not. */
export function variablesIn(tree: unknown): string[] {
  const names: string[] = [];
  contains(tree, (node) => node.subType === 'variable' && names.push(node.value) < 0);
  return distinct(names);
}

/** The variables that `SELECT *` would give (SPARQL 1.1, section 18.2.1). */
function inScope(pattern: Ast.Pattern): string[] {
  switch (pattern.subType) {
    case 'filter':
    case 'minus':
      return [];
    case 'bgp':
    case 'values':
      return variablesIn(pattern);
    case 'bind':
      return [pattern.variable.value];
    case 'select':
      return resultVariables(pattern);
    default:
      return [...variablesIn('name' in pattern && pattern.name), ...pattern.patterns.flatMap(inScope)];
  }
}

export type Projection = (Ast.TermVariable | Ast.PatternBind)[];

/** The projection with `*` spelled out. */
export function projection(query: Ast.QuerySelect): Projection {
  if (query.variables[0]?.type !== 'wildcard') return query.variables as Projection;
  return distinct([...inScope(query.where), ...variablesIn(query.values)]).map(variable);
}

export function resultVariables(query: Ast.QuerySelect): string[] {
  return projection(query).map((item) => (item.type === 'term' ? item : item.variable).value);
}

export function isAggregated({ variables, solutionModifiers }: Ast.QuerySelect): boolean {
  return (
    Boolean(solutionModifiers.group) ||
    contains([variables, solutionModifiers], ({ subType }) => subType === 'aggregate')
  );
}

/** Whether a path has `*`, `+` or `?` anywhere. */
export function hasModifier(path: Ast.Path | Ast.TermVariable): boolean {
  return contains(path, ({ subType }) => ['*', '+', '?'].includes(subType));
}

/** Whether a path can match without following any triple, which stores decide differently for constants and variables. */
export function canBeEmpty(path: Ast.Path | Ast.TermVariable): boolean {
  if (path.type === 'term' || path.subType === '!') return false;
  if (path.subType === '*' || path.subType === '?') return true;
  return path.subType === '|' ? path.items.some(canBeEmpty) : path.items.every(canBeEmpty);
}

export const variable = (value: string): Ast.TermVariable => ({ type: 'term', subType: 'variable', value, loc });
export const iri = (value: string): Ast.TermIriFull => ({ type: 'term', subType: 'namedNode', value, loc });
export const group = (...patterns: Ast.Pattern[]): Ast.PatternGroup => ({
  type: 'pattern',
  subType: 'group',
  patterns,
  loc,
});

export function union(...patterns: Ast.PatternGroup[]): Ast.PatternUnion {
  return { type: 'pattern', subType: 'union', patterns, loc };
}

export function bind(expression: Ast.Expression, name: string): Ast.PatternBind {
  return { type: 'pattern', subType: 'bind', expression, variable: variable(name), loc };
}

export function values(names: string[], rows: Ast.ValuePatternRow[]): Ast.PatternValues {
  return { type: 'pattern', subType: 'values', variables: names.map(variable), values: rows, loc };
}

export function limit(count: number): Ast.SolutionModifierLimitOffset {
  return { type: 'solutionModifier', subType: 'limitOffset', limit: count, offset: undefined, loc };
}

/** A query as it may stand inside another, which takes over its BASE and FROM. */
export function asSubquery(query: Ast.QuerySelect): Ast.QuerySelect {
  const inner = { ...query, context: [], datasets: { ...query.datasets, clauses: [] } };
  // Virtuoso finds nothing for a subquery with a trailing VALUES.
  return query.values ? { ...inner, where: group(query.where, query.values), values: undefined } : inner;
}

/** Whether `asSubquery` keeps its meaning: a VALUES that follows a grouping cannot move before it. */
export function canBeSubquery(query: Ast.QuerySelect): boolean {
  return !(query.values && isAggregated(query));
}

/** A plain SELECT over the same dataset as another query. */
export function selectLike(
  { context, datasets }: Ast.Query,
  variables: Projection,
  where: Ast.PatternGroup,
  solutionModifiers: Ast.SolutionModifiers = {},
): Ast.QuerySelect {
  return { type: 'query', subType: 'select', context, datasets, variables, where, solutionModifiers, loc };
}
