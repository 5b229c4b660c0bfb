import { OrchestratorError } from '../errors.js';
import { withinGraphs } from '../sparql/graphs.js';
import type { Store } from '../sparql/store.js';
import { compareText } from '../util/collections.js';
import { irisOf, rowsOf, tryRows } from './ask.js';

/** Jena's names for its default graph and for the union of its named ones. */
export const JENA_DEFAULT = 'urn:x-arq:DefaultGraph';
export const JENA_UNION = 'urn:x-arq:UnionGraph';
const FEW_GRAPHS = 10;
/** Each is written twice into every query. */
const MOST_GRAPHS = 500;

export interface Scope {
  /** The entities' `graphs`, where the default graph does not show all the data. */
  graphs?: string[];
  note?: string;
}

const hasAny = async (store: Store, pattern: string): Promise<boolean> =>
  Boolean((await tryRows(store, `SELECT ?s { ${pattern} }`, 1))?.length);

/** Finds out whether an endpoint keeps data in named graphs that its default graph does not include. */
export async function findScope(store: Store): Promise<Scope> {
  const named = '{ SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } FILTER(isIRI(?o)) } LIMIT 100 }';
  if (!(await hasAny(store, `${named} FILTER NOT EXISTS { ?s ?p ?o }`))) return {};

  const list = (pattern: string): string => `SELECT DISTINCT ?g { GRAPH ?g { ${pattern} } }`;
  // The empty pattern spares a scan, but not every store answers it.
  const quick = await tryRows(store, list(''), MOST_GRAPHS + 1);
  const graphs = irisOf(quick?.length ? quick : await rowsOf(store, list('?s ?p ?o'), MOST_GRAPHS + 1), 'g');
  graphs.sort(compareText);
  if (graphs.length === 0) return {};
  const sees = (graph: string): Promise<boolean> => hasAny(withinGraphs(store, [graph]), '?s ?p ?o');

  const hasDefault = await hasAny(store, '?s ?p ?o');
  const canNameDefault = hasDefault && (await sees(JENA_DEFAULT));
  if (graphs.length > FEW_GRAPHS && !hasDefault && (await sees(JENA_UNION))) return { graphs: [JENA_UNION] };
  const isListable = graphs.length <= MOST_GRAPHS;
  if (isListable && canNameDefault) return { graphs: [JENA_DEFAULT, ...graphs] };
  if (await hasAny(store, '?s a ?class'))
    return { note: 'Only the default graph was sampled. To index named graphs instead, list them under `graphs`.' };
  if (isListable) return { graphs };
  throw new OrchestratorError(
    'request_invalid',
    `The data is in more than ${MOST_GRAPHS} named graphs, which the store's default graph does not include.`,
    'Make the default graph their union in the store, or add ?default-graph-uri=IRI to the URL for those to index.',
  );
}
