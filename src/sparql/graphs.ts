import { OrchestratorError, type Place } from '../errors.js';
import { SPARQL_QUOTED } from '../templates/escape.js';
import type { Store } from './store.js';

/** Without a clause of each kind, some stores let the missing kind range over all their graphs. */
const NO_GRAPH = 'urn:x-index-orchestrator:no-graph';
const FROM = /(?<![\w?$:-])FROM\s*(NAMED\b)?\s*(<_*>|[^\s<{]*:[^\s<{]*)/dgi;
const PREFIX = /\bPREFIX\s+([^\s:]*):\s*(<_*>)/dgi;
const WAY_OUT = /(?<![\w?$:.-])SERVICE(?![\w:.-])|\binput:(?:default|named)-graph/i;

/** The query with its comments and strings blanked and its IRIs filled with `_`, each at its own offset. */
export function maskQuoted(query: string): string {
  return query.replace(SPARQL_QUOTED, (token) =>
    token[0] === '<' ? `<${'_'.repeat(token.length - 2)}>` : (token[0] === '\\' ? '_' : ' ').repeat(token.length),
  );
}

/** A view of a store in which every query sees only some graphs. */
export function withinGraphs(store: Store, graphs: readonly string[]): Store {
  return {
    select: async (query, hints = {}) =>
      store.select(restrictToGraphs(query, graphs), {
        ...hints,
        ended: hints.ended && restrictToGraphs(hints.ended, graphs),
      }),
    construct: async (query) => store.construct(restrictToGraphs(query, graphs)),
    constructIfCheap: async (query) => store.constructIfCheap?.(restrictToGraphs(query, graphs)),
    get rowCap() {
      return store.rowCap;
    },
  };
}

/**
 * Writes the graphs into the query as FROM and FROM NAMED, which every store honours, unlike the protocol's
 * parameters. The query's own clauses can narrow them further. It works on the text, so that it also holds for
 * queries in a vendor's syntax.
 */
export function restrictToGraphs(query: string, graphs: readonly string[], place: Place = {}): string {
  const masked = maskQuoted(query);
  const end = startOfWhere(masked);
  // Virtuoso lets a subquery have a FROM of its own.
  const wayOut = WAY_OUT.exec(masked) ?? /(?<![\w?$:.-])FROM(?![\w:.-])/i.exec(masked.slice(end));
  if (wayOut) {
    const remedy = 'Remove it, or remove `graphs` from the entity and name the graphs in each query.';
    throw new OrchestratorError(
      'query_invalid',
      `${wayOut[0]} could read outside the entity's \`graphs\`.`,
      remedy,
      place,
    );
  }
  const original = (match: RegExpExecArray): string => query.slice(...(match.indices?.[2] ?? []));
  const prefixes = new Map([...masked.matchAll(PREFIX)].map((match) => [match[1], original(match).slice(1, -1)]));
  const own = [...masked.slice(0, end).matchAll(FROM)].map((match) => {
    const name = original(match);
    const iri =
      name[0] === '<' ? name.slice(1, -1) : name.replace(/^([^:]*):/, (_, prefix) => prefixes.get(prefix) ?? '');
    return { start: match.index, isNamed: Boolean(match[1]), iri };
  });
  const clauses = [false, true].flatMap((isNamed) => {
    const visible = graphs.filter(
      (iri) => own.length === 0 || own.some((from) => from.isNamed === isNamed && from.iri === iri),
    );
    return (visible.length > 0 ? visible : [NO_GRAPH]).map((iri) => `FROM ${isNamed ? 'NAMED ' : ''}<${iri}>`);
  });
  return `${query.slice(0, own[0]?.start ?? end)} ${clauses.join(' ')} ${query.slice(end)}`;
}

/** The offset of the WHERE clause: past the projection or the CONSTRUCT template, and past any FROM. */
function startOfWhere(masked: string): number {
  let depth = 0;
  for (const { 0: token, index } of masked.matchAll(/(?<![\w?$:-])(?:CONSTRUCT|WHERE)\s*\{|[{}()]/gi)) {
    if (depth === 0 && /^(\{|WHERE)/i.test(token)) return index;
    depth += token === '}' || token === ')' ? -1 : 1;
  }
  throw new OrchestratorError('query_invalid', 'The query has no WHERE clause to restrict to `graphs`.', 'Add one.');
}
