import { fixedIri, isUri, nameOf } from '../local/patterns.js';
import { type Ast, canBeEmpty } from '../syntax.js';
import { ANY_GRAPH, type Edge, type Position, type Route } from './edge.js';
import { extend, linksOf, predicateOf, printPath } from './paths.js';

/** How a variable's values are reached from the URI. `depth` grows with each pattern, so no route rests on itself. */
export interface Reach {
  routes: Route[];
  depth: number;
}
export type Known = Map<string, Reach>;

export const AT_URI: Reach = { routes: [[]], depth: 0 };

/** A triple pattern, with the name of the GRAPH around it. */
export interface Quad extends Ast.TripleNesting {
  graph?: Ast.Term;
}

/** Among equally near ends, the first is the cheapest to follow. */
const POSITIONS: Position[] = ['subject', 'object', 'graph', 'predicate'];

export function namesOf(quad: Quad): string[] {
  return POSITIONS.flatMap((position) => (quad[position] && nameOf(quad[position])) ?? []);
}

export function learn(known: Known, name: string, reach: Reach): boolean {
  const isNews = reach.depth < (known.get(name)?.depth ?? Infinity);
  if (isNews) known.set(name, reach);
  return isNews;
}

function nearEnd(quad: Quad, known: Known): { near: Position; reach: Reach } | undefined {
  const ends = POSITIONS.flatMap((near) => {
    const part = quad[near];
    const reach = part && (isUri(part) ? AT_URI : known.get(nameOf(part) ?? ''));
    return reach ? [{ near, reach }] : [];
  });
  return ends.sort((a, b) => a.reach.depth - b.reach.depth)[0];
}

const graphOf = ({ graph }: Quad): string | undefined => graph && (fixedIri(graph) ?? ANY_GRAPH);

/** The pattern's predicate, unless any may fit. */
function pathOf({ predicate }: Quad): Ast.Path | undefined {
  return predicate.subType === 'variable' || isUri(predicate) ? undefined : predicate;
}

/** The reach that a pattern gives to its variables. */
export function reachedBy(quad: Quad, known: Known): [string, Reach][] {
  const end = nearEnd(quad, known);
  if (!end) return [];
  const { near, reach } = end;
  const [path, graph] = [pathOf(quad), graphOf(quad)];
  return POSITIONS.flatMap((to): [string, Reach][] => {
    const name = quad[to] && nameOf(quad[to]);
    if (name === undefined || (known.get(name)?.depth ?? Infinity) <= reach.depth + 1) return [];
    // An empty path matches without a triple, so it does not tie a graph to a node.
    if (path && canBeEmpty(path) && [near, to].includes('graph')) return [];
    const routes =
      path && near !== 'graph' && to !== 'graph'
        ? extend(reach.routes, path, { graph, isForward: near === 'subject' })
        : reach.routes.map((route) => [...route, { from: near, to, verb: path && printPath(path), graph }]);
    return [[name, { routes, depth: reach.depth + 1 }]];
  });
}

export function edgesOf(quad: Quad, known: Known, isMonotone: boolean): Edge[] {
  const { near, reach } = nearEnd(quad, known) ?? {};
  const [path, graph] = [pathOf(quad), graphOf(quad)];
  const common = { near, routes: reach?.routes ?? [], graph, isMonotone };
  if (!path || path.type === 'term') {
    const [subject, object] = [fixedIri(quad.subject), fixedIri(quad.object)];
    return [{ ...common, subject, object, predicate: path && predicateOf(path) }];
  }
  const links = linksOf(common.routes, path, { graph, isForward: near !== 'object' });
  if (near === undefined || near === 'graph') {
    return canBeEmpty(path) ? [common] : links.map(({ predicate }) => ({ ...common, predicate }));
  }
  // For an empty path a store may ask that the node be in the graph, which a step in the same graph has shown.
  const unproven = common.routes.filter((route) => {
    const last = route.at(-1);
    return !last || last.graph !== graph || graph === ANY_GRAPH || last.to === 'graph' || last.to === 'predicate';
  });
  const presence = (canBeEmpty(path) && unproven.length > 0 ? (['subject', 'object'] as const) : []).map(
    (position): Edge => ({ ...common, near: position, routes: unproven, isPresence: true }),
  );
  return [...links.map((link) => ({ ...common, ...link })), ...presence];
}
