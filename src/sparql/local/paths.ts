import type { Term } from '../../rdf/terms.js';
import type { Ast } from '../syntax.js';
import { type Coverage, MOST_ROUTES, type Route } from './coverage.js';
import type { Frame } from './frame.js';
import { NotLocal, storedPredicate } from './patterns.js';

export interface Walk {
  /** The routes to its ends. */
  routes: Route[];
  /** Each end, as often as the path leads to it. */
  ends(frame: Frame, start: Term): readonly Term[];
}

/** Compiles a path that starts at the end of some routes, if every step of it is covered. */
export function compilePath(path: Ast.Path | Ast.TermVariable, from: Route[], covers: Coverage): Walk {
  if (from.length > MOST_ROUTES) throw new NotLocal();
  if (path.subType === '|') {
    const walks = path.items.map((item) => compilePath(item, from, covers));
    return {
      routes: walks.flatMap(({ routes }) => routes),
      ends(frame, start) {
        const found: Term[] = [];
        for (const walk of walks) for (const end of walk.ends(frame, start)) found.push(end);
        return found;
      },
    };
  }
  if (path.subType === '/') {
    const stay: Walk = { routes: from, ends: (_, start) => [start] };
    return path.items.reduce((first, item) => sequence(first, compilePath(item, first.routes, covers)), stay);
  }
  const predicate = storedPredicate(path);
  if (predicate === undefined || !from.every((route) => covers(route, predicate))) throw new NotLocal();
  return {
    routes: from.map((route) => [...route, predicate]),
    ends(frame, start) {
      const found = frame.graph.objects(start, predicate);
      frame.budget -= found.length;
      if (frame.budget < 0) frame.isUndecided = true;
      return frame.isUndecided ? [] : found;
    },
  };
}

function sequence(first: Walk, second: Walk): Walk {
  return {
    routes: second.routes,
    ends(frame, start) {
      const found: Term[] = [];
      for (const middle of first.ends(frame, start)) for (const end of second.ends(frame, middle)) found.push(end);
      return found;
    },
  };
}
