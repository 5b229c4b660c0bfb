/*
 * What a query about one URI reads. If a change alters its result, then among the changed triples that it matches, in
 * the old data or the new, one is nearest to the URI. The route to that triple is whole in the store as it is now. So
 * walking the routes backwards from each changed triple finds every URI concerned, even where links are gone.
 */

export type Position = 'subject' | 'predicate' | 'object' | 'graph';

/** A named graph whose name the query leaves open. */
export const ANY_GRAPH = '';

/** A way across one pattern, from the term in one position to that in another. */
export interface Step {
  from: Position;
  to: Position;
  /** An IRI or a path, as SPARQL. Missing for any predicate. */
  verb?: string;
  /** An IRI or `ANY_GRAPH`. Missing for the default graph. */
  graph?: string;
  /** The path has `*`, `+` or `?`. */
  repeats?: boolean;
  /** Of a plain path with `+`, the path without it. */
  once?: string;
}

/** From the URI to a term. The empty route stays at the URI. */
export type Route = readonly Step[];

/** Some triples that a query may match. The IRIs that it demands are given; any term fits elsewhere. */
export interface Edge {
  subject?: string;
  predicate?: string;
  object?: string;
  graph?: string;
  /** The position that `routes` lead to. Without one, a triple may concern any URI. */
  near?: Position;
  routes: Route[];
  /** The loss of such a triple cannot add a result. */
  isMonotone: boolean;
  /** It matters only whether the near term is in the graph at all. */
  isPresence?: boolean;
}

/** Thrown, with the reason, for a query of which nobody can tell what it reads. */
export class Opaque extends Error {}

/** Unions and optional steps in a row multiply. */
const MOST_ROUTES = 200;

export function distinctRoutes(routes: Route[]): Route[] {
  return [...new Map(routes.map((route) => [JSON.stringify(route), route])).values()];
}

export function boundedRoutes(routes: Route[]): Route[] {
  const kept = distinctRoutes(routes);
  if (kept.length > MOST_ROUTES) throw new Opaque(`it has over ${MOST_ROUTES} routes to one variable`);
  return kept;
}

/** A step as a pattern, with a term for some positions. `suffix` sets its other variables apart. */
export function printStep({ verb, graph }: Step, terms: Partial<Record<Position, string>>, suffix: string): string {
  const triple = `${terms.subject ?? `?s${suffix}`} ${terms.predicate ?? verb ?? `?p${suffix}`} ${terms.object ?? `?o${suffix}`} .`;
  if (graph === undefined) return triple;
  return `GRAPH ${terms.graph ?? (graph === ANY_GRAPH ? `?g${suffix}` : `<${graph}>`)} { ${triple} }`;
}

/** One pattern for each step of a route, from `start` to `end`. */
export function printRoute(route: Route, start: string, end: string): string[] {
  const node = (i: number): string => (i === 0 ? start : i === route.length ? end : `?n${i}`);
  return route.map((step, i) => printStep(step, { [step.from]: node(i), [step.to]: node(i + 1) }, String(i)));
}

/** The routes to the subjects of an edge's triples, where these are found from another position. */
export function routesToFarSubject({ near = 'subject', routes, predicate, graph }: Edge): Route[] {
  const step: Step = { from: near, to: 'subject', verb: predicate && `<${predicate}>`, graph };
  return near === 'subject' ? [] : routes.map((route) => [...route, step]);
}
