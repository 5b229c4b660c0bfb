import { LanguageMap, NO_LANGUAGE } from '../documents/languages.js';
import type { Batching } from '../documents/trace.js';
import { type Scalar, sortedScalars, trimmed } from '../documents/values.js';
import { OrchestratorError, type Outcome } from '../errors.js';
import { datatypeOf, familyOf, toBoolean, toNumber } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import type { Solutions } from '../sparql/formats/solutions.js';
import type { Coverage } from '../sparql/local/coverage.js';
import { compileLocalSelect, type LocalSelect } from '../sparql/local/select.js';
import { compileSelect, type QueryOptions } from '../sparql/queries.js';
import { placeAt, requireUri, type Template } from '../templates/template.js';
import { distinct, getOrAdd } from '../util/collections.js';
import { type Facet, type FacetContext, type FacetValue, valueAt } from './facet.js';

export interface SparqlFacetOptions extends QueryOptions {
  array?: boolean;
  /** Makes each variable a language map, whose tags are filed under these languages. */
  byLanguage?: string[];
  /** What the entity's CONSTRUCT fetches from the same store and graphs. */
  coverage?: Coverage;
}

/** Each variable of a SELECT is a field: `?a_b` nests as `a.b`. */
export async function sparqlFacet(template: Template, options: SparqlFacetOptions): Promise<Facet> {
  // A facet may be the same for all documents, but not one that takes ?uri to be bound.
  if (/[?$]uri\b/.test(template.example)) requireUri(template);
  const { batched, variables, isOrdered } = await compileSelect(template, options);
  const name = template.file;
  const paths = new Map<string, string[]>();
  const pathOf = (variable: string): string[] => getOrAdd(paths, variable, () => variable.split('_'));
  const unnamed = variables.find((variable) => pathOf(variable).includes(''));
  if (unnamed !== undefined || variables.length === 0) {
    throw new OrchestratorError(
      'query_invalid',
      unnamed ? `?${unnamed} does not name a field.` : 'The query selects no variable.',
      'Select variables such as ?title or ?title_en, with single underscores between the parts.',
      placeAt(template, template.example.indexOf(`?${unnamed}`)),
    );
  }
  const blank = {
    code: 'blank_node',
    message: `${name} gives a blank node, which has no stable name and is left out.`,
  };
  const local = options.batch && options.coverage && compileLocalSelect(template, options.coverage);
  const asLocal: Batching = { name, form: 'local' };
  const { byLanguage } = options;
  const arrange = <T extends Scalar>(values: T[]): T[] => (isOrdered ? distinct(values) : sortedScalars(values));

  function toValues(solutions: Outcome<Solutions>, position: number, { warn }: FacetContext): Outcome<FacetValue[]> {
    if (solutions instanceof OrchestratorError) return solutions;
    const result: FacetValue[] = [];
    for (const variable of solutions.variables) {
      const path = pathOf(variable);
      const isArray = options.array ?? isPlural(path);
      const found: Scalar[] = [];
      const map = byLanguage && new LanguageMap();
      for (const row of solutions.rows) {
        const term = Object.hasOwn(row, variable) ? row[variable] : undefined;
        if (term?.termType === 'BlankNode') warn(position, blank);
        else if (term && map) map.add((term.termType === 'Literal' && term.language) || NO_LANGUAGE, term.value);
        else if (term) found.push(toJson(term));
      }
      const values = arrange(found);
      if (map) result.push(...valueAt(path, map.toJson(byLanguage, !isArray, arrange)));
      else if (values.length > 1 || isArray) result.push([path, values]);
      else if (values[0] !== undefined) result.push([path, values[0]]);
    }
    return trimmed(result);
  }

  /** From each key's graph, and from the store for the keys where that decides nothing. */
  async function runLocally(select: LocalSelect, keys: string[], context: FacetContext): ReturnType<Facet['run']> {
    for (const key of context.trace ? keys : []) context.trace?.({ ...asLocal, query: template.render(key) });
    const answers: Outcome<FacetValue[]>[] = new Array(keys.length);
    context.onGraph((position, graph) => {
      const solutions = select(keys[position] as string, graph);
      if (solutions) answers[position] = toValues(solutions, position, context);
    });
    const open: number[] = [];
    for (const [position, data] of (await context.collected()).entries()) {
      if (data instanceof OrchestratorError) answers[position] = data;
      else if (!answers[position]) open.push(position);
    }
    const asked = open.length > 0 ? await batched.run(open.map((position) => keys[position] as string)) : [];
    for (const [i, position] of open.entries())
      answers[position] = toValues(asked[i] as Outcome<Solutions>, position, context);
    return answers;
  }

  return {
    name,
    outputs: variables.map((variable) => ({
      path: pathOf(variable),
      schema: byLanguage ? { type: 'language_map', languages: [] } : { type: 'scalar' },
    })),
    plurals: options.array === undefined ? variables.filter((variable) => isPlural(pathOf(variable))) : [],
    query: { template, store: options.store, coverage: options.coverage },
    get batching() {
      return local ? asLocal : batched.batching;
    },
    async run(keys, context) {
      if (local) return runLocally(local, keys, context);
      return (await batched.run(keys, context.trace)).map((one, position) => toValues(one, position, context));
    },
  };
}

function isPlural([first = '']: string[]): boolean {
  return first.endsWith('s');
}

function toJson(term: Term): Scalar {
  if (term.termType !== 'Literal') return term.value;
  return (familyOf(datatypeOf(term)) === 'boolean' ? toBoolean(term.value) : toNumber(term)) ?? term.value;
}
