import { ANY_SOURCE, sourceOf } from '../documents/sources.js';
import { hasCode, OrchestratorError } from '../errors.js';
import type { BatchedQuery } from '../sparql/batch/batched-query.js';
import type { Solutions } from '../sparql/formats/solutions.js';
import { compileSelect, type QueryOptions } from '../sparql/queries.js';
import { distinctRoutes, type Edge, printRoute, type Route, routesToFarSubject } from '../sparql/reads/edge.js';
import { fixedTemplate, PLACEHOLDER } from '../templates/template.js';
import { byDataset, type EntityQuery } from './entity-query.js';

const MOST_SOURCES = 1000;

/** Asks the store for the sources that a document's own graph may not show. Each result has a list for each key. */
export interface Tracer {
  /** A link to the URI's side may go while the document is built, and only its other end may be named as changed. */
  before(keys: string[]): Promise<number[][]>;
  after(keys: string[]): Promise<number[][]>;
}

export async function compileTracer(queries: EntityQuery[], options: Omit<QueryOptions, 'store'>): Promise<Tracer> {
  const compile = async (routesOf: (edge: Edge, query: EntityQuery) => Route[]): Promise<Tracer['after']> => {
    const traces: BatchedQuery<Solutions>[] = [];
    for (const some of byDataset(queries)) {
      const routes = distinctRoutes(some.flatMap((query) => query.edges.flatMap((edge) => routesOf(edge, query))));
      if (routes.length === 0) continue;
      const [{ store, dataset }] = some;
      const branches = routes.map((route) => `{ ${printRoute(route, `<${PLACEHOLDER}>`, '?source').join(' ')} }`);
      const example = `SELECT DISTINCT ?source ${dataset} WHERE { ${branches.join(' UNION ')} FILTER(isIRI(?source)) } LIMIT ${MOST_SOURCES}`;
      traces.push((await compileSelect(fixedTemplate('sources', example), { ...options, store })).batched);
    }
    return async (keys) => {
      const answers = await Promise.all(traces.map((trace) => ask(trace, keys)));
      return answers.length > 0 ? keys.map((_, position) => answers.flatMap((lists) => lists[position] ?? [])) : [];
    };
  };
  return {
    before: await compile(inverseRoutes),
    after: await compile((edge, query) => [...inverseRoutes(edge), ...unfetchedRoutes(edge, query)]),
  };
}

function inverseRoutes(edge: Edge): Route[] {
  return edge.isPresence ? [] : routesToFarSubject(edge);
}

/** To the nodes that a facet reads, and the CONSTRUCT does not. */
function unfetchedRoutes({ near, routes, predicate = '', graph }: Edge, { role, coverage }: EntityQuery): Route[] {
  if (role !== 'facet' || near !== 'subject') return [];
  return routes.filter((route) => {
    const links = route.flatMap(({ from, to, verb = '', graph: named }) =>
      from === 'subject' && to === 'object' && named === undefined && verb[0] === '<' ? verb.slice(1, -1) : [],
    );
    return route.length > 0 && !(graph === undefined && links.length === route.length && coverage?.(links, predicate));
  });
}

/** A document is worth having even if its sources are not known. */
async function ask(trace: BatchedQuery<Solutions>, keys: string[]): Promise<number[][]> {
  try {
    return (await trace.run(keys)).map((answer) =>
      answer instanceof OrchestratorError || answer.rows.length >= MOST_SOURCES
        ? [ANY_SOURCE]
        : answer.rows.flatMap(({ source }) => (source ? sourceOf(source.value) : [])),
    );
  } catch (error) {
    if (hasCode(error, 'store_unavailable')) return keys.map(() => [ANY_SOURCE]);
    throw error;
  }
}
