import { storedPredicate } from '../local/patterns.js';
import { type Ast, canBeEmpty, hasModifier } from '../syntax.js';
import { boundedRoutes, type Edge, Opaque, type Route } from './edge.js';

/** One walk along a path: in which graph, and whether from its subject to its object. */
export interface Walk {
  graph: string | undefined;
  isForward: boolean;
}

export function predicateOf(term: Ast.TermIri): string {
  const iri = storedPredicate(term);
  if (iri) return iri;
  throw new Opaque('it has a predicate that the store computes, that is relative, or that is made from the URI');
}

export function printPath(path: Ast.Path): string {
  if (path.type === 'term') return `<${predicateOf(path)}>`;
  const items = (path.items as Ast.Path[]).map(printPath);
  if (path.subType === '/' || path.subType === '|') return `(${items.join(path.subType)})`;
  if (path.subType === '!') return `(!${printNegated(path)})`;
  return path.subType === '^' ? `(^${items[0]})` : `(${items[0]}${path.subType})`;
}

function negatedItems(path: Ast.PathNegated): Ast.Path[] {
  const [only] = path.items;
  return only.subType === '|' ? only.items : [only];
}

/** Its grammar allows no inner brackets. */
function printNegated(path: Ast.PathNegated): string {
  const items = negatedItems(path).map((item) =>
    item.type === 'term' ? printPath(item) : `^${printPath(item.items[0] as Ast.Path)}`,
  );
  return `(${items.join('|')})`;
}

const reversed = (walk: Walk): Walk => ({ ...walk, isForward: !walk.isForward });
const inOrder = (items: Ast.Path[], { isForward }: Walk): Ast.Path[] => (isForward ? items : items.toReversed());
const repeated = (path: Ast.PathModified): Ast.Path => ({ ...path, subType: '+' });

/** The routes that go on along a path. Staying put is a route of its own, since stores disagree on empty paths. */
export function extend(routes: Route[], path: Ast.Path, walk: Walk): Route[] {
  if (path.subType === '^') return extend(routes, path.items[0], reversed(walk));
  if (path.subType === '/') return inOrder(path.items, walk).reduce((some, item) => extend(some, item, walk), routes);
  if (path.subType === '*' || path.subType === '?')
    return boundedRoutes([...routes, ...extend(routes, path.subType === '*' ? repeated(path) : path.items[0], walk)]);
  const [from, to] = walk.isForward ? (['subject', 'object'] as const) : (['object', 'subject'] as const);
  const repeats = hasModifier(path) || undefined;
  const once = path.subType === '+' && !hasModifier(path.items[0]) ? printPath(path.items[0]) : undefined;
  const longer = routes.map((route) => [
    ...route,
    { from, to, verb: printPath(path), graph: walk.graph, repeats, once },
  ]);
  return canBeEmpty(path) ? boundedRoutes([...routes, ...longer]) : longer;
}

export type Link = Pick<Edge, 'near' | 'predicate' | 'routes'>;

/** Each single link of a path, with the routes that lead up to it. */
export function linksOf(routes: Route[], path: Ast.Path, walk: Walk): Link[] {
  const link = ({ isForward }: Walk, predicate?: string): Link => ({
    near: isForward ? 'subject' : 'object',
    predicate,
    routes,
  });
  if (path.type === 'term') return [link(walk, predicateOf(path))];
  switch (path.subType) {
    case '!':
      return negatedItems(path).map((item) => link(item.type === 'term' ? walk : reversed(walk)));
    case '^':
      return linksOf(routes, path.items[0], reversed(walk));
    case '|':
    case '?':
      return path.items.flatMap((item) => linksOf(routes, item, walk));
    case '/': {
      let before = routes;
      return inOrder(path.items, walk).flatMap((item) => {
        const links = linksOf(before, item, walk);
        before = extend(before, item, walk);
        return links;
      });
    }
    default:
      return linksOf(boundedRoutes([...routes, ...extend(routes, repeated(path), walk)]), path.items[0], walk);
  }
}
