import type { Dependencies } from '../pipeline/entity.js';
import { byDataset } from '../pipeline/entity-query.js';
import { XSD_STRING } from '../rdf/vocabulary.js';
import type { Solutions } from '../sparql/formats/solutions.js';
import { withinGraphs } from '../sparql/graphs.js';
import {
  ANY_GRAPH,
  distinctRoutes,
  type Edge,
  printRoute,
  printStep,
  type Route,
  routesToFarSubject,
  type Step,
} from '../sparql/reads/edge.js';
import { keysInPages, rowsIfFew } from '../sparql/selection.js';
import type { Store } from '../sparql/store.js';
import { fixedTemplate, PLACEHOLDER } from '../templates/template.js';
import { chunks, getOrAdd, groupBy } from '../util/collections.js';
import { ANY, BLANK, type Hint, MOST_ABSENCES } from './hints.js';

const BRANCHES_IN_A_QUERY = 20;
const TERMS_IN_A_BRANCH = 200;
/** A larger answer is fetched in pages, which takes three more requests and a sort. */
const FIRST_TRY = 5000;

/** The URIs from which some queries now have a route to what some hints name. They need not be selected, or distinct. */
export async function* reach(
  dependencies: Pick<Dependencies, 'queries' | 'graphs'>,
  hints: Hint[],
): AsyncIterable<string[]> {
  for (const queries of byDataset(dependencies.queries)) {
    const [{ store: whole, dataset }] = queries;
    const store = dependencies.graphs ? withinGraphs(whole, dependencies.graphs) : whole;
    const edges = queries.flatMap((query) => query.edges);
    const linked = linkFinder(store, dataset);
    const branches = absenceBranches(edges, hints);
    for (const { route, terms } of startsOf(edges, hints))
      branches.push(...branchesFrom(route, await linked(route, terms)));
    for (const some of chunks(branches, BRANCHES_IN_A_QUERY))
      yield* keysOf(`SELECT DISTINCT ?key ${dataset} WHERE { { ${some.join(' } UNION { ')} } }`, store);
  }
}

async function* keysOf(query: string, store: Store): AsyncIterable<string[]> {
  const rows = await rowsIfFew(store, query, FIRST_TRY);
  if (rows) yield rows.flatMap(({ key }) => (key?.termType === 'NamedNode' ? key.value : []));
  else yield* keysInPages(store, fixedTemplate('look-up', query), 'key');
}

/** The routes to every node whose triples are read, but for the URI itself. */
function routesToNodes(edges: Edge[]): Route[] {
  return distinctRoutes(edges.flatMap(({ routes }) => routes).filter(({ length }) => length > 0));
}

/**
 * Gives a function that keeps of some IRIs those which a route's last link leads to. A store may scan all its data for
 * a route with a repetition, and most resources are not at the end of one.
 */
function linkFinder(store: Store, dataset: string): (route: Route, terms: string[]) => Promise<string[]> {
  const asked = new Map<string, Promise<Solutions>>();
  return async (route, terms) => {
    const last = route.at(-1) as Step;
    if (!route.some(({ repeats }) => repeats) || (last.repeats && !last.once)) return terms;
    const link = printStep({ ...last, verb: last.once ?? last.verb }, { [last.to]: '?end' }, '');
    const kept = terms.filter((term) => !term.startsWith('<'));
    for (const some of chunks(
      terms.filter((term) => term.startsWith('<')),
      TERMS_IN_A_BRANCH,
    )) {
      const query = `SELECT DISTINCT ?end ${dataset} WHERE { VALUES ?end { <${PLACEHOLDER}> ${some.join(' ')} } ${link} }`;
      for (const { end } of (await getOrAdd(asked, query, () => store.select(query))).rows)
        kept.push(`<${end?.value}>`);
    }
    return kept;
  };
}

/** Each route that some hints concern, with the terms at its end. */
function startsOf(edges: Edge[], hints: Hint[]): { route: Route; terms: string[] }[] {
  const starts = new Map<string, { route: Route; terms: Set<string> }>();
  const start = (routes: Route[], terms: string[]): void => {
    for (const route of routes.filter(({ length }) => length > 0)) {
      const known = getOrAdd(starts, JSON.stringify(route), () => ({ route, terms: new Set<string>() }));
      for (const term of terms) known.terms.add(term);
    }
  };
  // All but the last member of a hint decide its routes.
  for (const alike of groupBy(hints, (hint) => hint.slice(0, -1).join(' ')).values()) {
    const [hint, terms] = [alike[0] as Hint, alike.map((one) => one.at(-1) as string)];
    start(routesFor(hint, edges), hint[0] === 'resource' ? terms.map((iri) => `<${iri}>`) : terms);
  }
  return [...starts.values()].map(({ route, terms }) => ({ route, terms: [...terms] }));
}

function routesFor(hint: Hint, edges: Edge[]): Route[] {
  switch (hint[0]) {
    case 'resource':
      return edges.flatMap((edge) => [...edge.routes, ...routesToFarSubject(edge)]);
    case 'term': {
      const [, position, changed] = hint;
      return edges.flatMap(({ near, predicate = changed, routes }) =>
        near === position && predicate === changed ? routes : [],
      );
    }
    case 'blank with': {
      const graphs = edges.some(({ graph }) => graph !== undefined) ? [undefined, ANY_GRAPH] : [undefined];
      return routesToNodes(edges).flatMap((route) =>
        graphs.map((graph): Route => [...route, { from: 'subject', to: 'object', verb: `<${hint[1]}>`, graph }]),
      );
    }
    default:
      return [];
  }
}

/** The patterns come in the order of the way back, which is the order to run them in. */
function wayBack(route: Route, end: string): string {
  return printRoute(route, '?key', end).reverse().join(' ');
}

function branchesFrom(route: Route, terms: string[]): string[] {
  if (terms.includes(ANY)) return [wayBack(route, BLANK)];
  // Virtuoso keeps a string with its datatype apart from one without, and cannot start a repetition from VALUES.
  const spelled = terms.flatMap((term) => (term.endsWith('"') ? [term, `${term}^^<${XSD_STRING}>`] : term));
  const last = route.at(-1);
  const usable = last?.to === 'object' ? spelled : spelled.filter((term) => term.startsWith('<'));
  if (last?.repeats) return usable.map((term) => wayBack(route, term));
  return chunks(usable, TERMS_IN_A_BRANCH).map((some) =>
    some.length === 1 ? wayBack(route, some.join()) : `VALUES ?end { ${some.join(' ')} } ${wayBack(route, '?end')}`,
  );
}

function absenceBranches(edges: Edge[], hints: Hint[]): string[] {
  const patterns = hints.flatMap((hint) => (hint[0] === 'blank without' ? hint[1] : []));
  const isVague = patterns.includes(ANY) || patterns.length > MOST_ABSENCES;
  const filters = isVague ? [''] : patterns.map((pattern) => `FILTER NOT EXISTS { ${pattern} }`);
  return filters.flatMap((filter) =>
    routesToNodes(edges).map(
      (route) => `${printRoute(route, '?key', BLANK).join(' ')} FILTER(isBlank(${BLANK})) ${filter}`,
    ),
  );
}
