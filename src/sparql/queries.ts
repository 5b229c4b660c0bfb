import { hasCode, messageOf, OrchestratorError } from '../errors.js';
import { throwAll } from '../faults.js';
import { declarationOf } from '../rdf/namespaces.js';
import type { Triple } from '../rdf/terms.js';
import { PLACEHOLDER, placeAt, type Template } from '../templates/template.js';
import { BatchedQuery } from './batch/batched-query.js';
import { asSelect, compileConstructTemplate } from './batch/construct.js';
import { compileMerged } from './batch/merged.js';
import { type Plan, planSelect } from './batch/plan.js';
import type { Solutions } from './formats/solutions.js';
import { maskQuoted, restrictToGraphs, withinGraphs } from './graphs.js';
import type { Store } from './store.js';
import { type Ast, parseQuery, resultVariables } from './syntax.js';

export interface QueryOptions {
  store: Store;
  graphs?: readonly string[];
  batch: boolean;
}

/** A query that is known to be sound, rendered for the placeholder. */
export interface CheckedQuery<Tree> {
  text: string;
  /** Missing for a query in the store's own dialect. */
  tree?: Tree;
  variables: string[];
  /** The store as this query may see it. */
  store: Store;
}

/** Parses a template's query. One that is not SPARQL 1.1 is sound only if the store takes it. */
export async function checkQuery<Type extends 'select' | 'construct'>(
  template: Template,
  type: Type,
  { store: whole, graphs }: Omit<QueryOptions, 'batch'>,
): Promise<CheckedQuery<Extract<Ast.Query, { subType: Type }>>> {
  const { file } = template;
  const text = template.render(PLACEHOLDER);
  const store = graphs ? withinGraphs(whole, graphs) : whole;
  const parsed = parseQuery(text);
  const keyword = type.toUpperCase();
  const written = /(?<![\w?$:-])(?:SELECT|CONSTRUCT|ASK|DESCRIBE|INSERT|DELETE)(?![\w:-])/i.exec(maskQuoted(text));
  const isParsed = !('reason' in parsed);
  if (isParsed ? parsed.type !== 'query' || parsed.subType !== type : written && written[0].toUpperCase() !== keyword) {
    const place = placeAt(template, written?.index ?? 0);
    throw new OrchestratorError('query_invalid', `This is not a ${keyword} query.`, `Write a ${keyword} here.`, place);
  }
  if (isParsed) {
    if (graphs) restrictToGraphs(text, graphs, { file });
    const tree = parsed as Extract<Ast.Query, { subType: Type }>;
    return { text, tree, store, variables: type === 'select' ? resultVariables(parsed as Ast.QuerySelect) : [] };
  }
  const invalid = (remedy: string): OrchestratorError =>
    new OrchestratorError(
      'query_invalid',
      `This is not SPARQL 1.1: ${parsed.reason}.`,
      remedy,
      template.placeOf(parsed.line),
    );
  const cure =
    parsed.prefix === undefined
      ? 'Correct the query, on this line or at the end of the one before.'
      : `${declarationOf(parsed.prefix, (prefix, iri) => `PREFIX ${prefix}: <${iri}>`)}.`;
  // Only queries go to the store on trial: some stores run an update that is sent as one.
  if (!written) throw invalid(cure);
  try {
    if (type === 'select') return { text, store, variables: (await store.select(text)).variables };
    await store.construct(text);
    return { text, store, variables: [] };
  } catch (error) {
    // A fault of the store's own files or options is reported beside that of the query.
    if (hasCode(error, 'rdf_invalid', 'file_missing', 'config_invalid'))
      throwAll([error as OrchestratorError, invalid(cure)]);
    if (parsed.prefix !== undefined) throw invalid(cure);
    throw invalid(`${cure} It was also tried as the store's own dialect: ${messageOf(error)}`);
  }
}

function plan(template: Template, select: Ast.QuerySelect | undefined, batch: boolean): Plan {
  if (!batch) return { forms: [], reason: '`batch` is false' };
  if (template.computesWithUri) return { forms: [], reason: template.computesWithUri };
  return select ? planSelect(select) : { forms: [], reason: 'the query is not SPARQL 1.1' };
}

export interface SelectQuery {
  batched: BatchedQuery<Solutions>;
  variables: string[];
  isOrdered: boolean;
}

export async function compileSelect(template: Template, options: QueryOptions): Promise<SelectQuery> {
  const { text, tree, variables, store } = await checkQuery(template, 'select', options);
  const batched = new BatchedQuery(template.file, store, plan(template, tree, options.batch), {
    render: template.render,
    askOwn: (query) => store.select(query),
    fromRows: (rows) => ({ variables, rows }),
  });
  const isOrdered = tree ? Boolean(tree.solutionModifiers.order) : /\bORDER\s+BY\b[^}]*$/i.test(maskQuoted(text));
  return { batched, variables, isOrdered };
}

/** The triples of a URI may come in any order, and more than once. */
export async function compileConstruct(template: Template, options: QueryOptions): Promise<BatchedQuery<Triple[]>> {
  const { tree, store } = await checkQuery(template, 'construct', options);
  const merged = compileMerged(template);
  return new BatchedQuery(template.file, store, plan(template, tree && asSelect(tree), options.batch), {
    render: template.render,
    askOwn: (query) => store.construct(query),
    fromRows: tree ? compileConstructTemplate(tree) : () => [],
    async askMerged(uris) {
      const triples = merged && (await store.constructIfCheap?.(merged.query(uris)));
      return triples && { results: merged.split(triples, uris), size: triples.length };
    },
  });
}
