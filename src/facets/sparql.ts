import { type Scalar, sortedScalars } from '../documents/values.js';
import { OrchestratorError } from '../errors.js';
import { datatypeOf, familyOf, toBoolean, toNumber } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import type { Coverage } from '../sparql/local/coverage.js';
import { LocalQuery } from '../sparql/local/local-query.js';
import { compileLocalSelect } from '../sparql/local/select.js';
import { compileSelect, type QueryOptions } from '../sparql/queries.js';
import { requireUri, type Template } from '../templates/template.js';
import { distinct, getOrAdd } from '../util/collections.js';
import type { Facet, FacetValue } from './facet.js';

export interface SparqlFacetOptions extends QueryOptions {
  array?: boolean;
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
    const line = template.example.split('\n').findIndex((text) => text.includes(`?${unnamed}`)) + 1;
    throw new OrchestratorError(
      'query_invalid',
      unnamed ? `?${unnamed} does not name a field.` : 'The query selects no variable.',
      'Select variables such as ?title or ?title_en, with single underscores between the parts.',
      { file: name, line: line || 1 },
    );
  }
  const blank = {
    code: 'blank_node',
    message: `${name} gives a blank node, which has no stable name and is left out.`,
  };
  const select = options.batch && options.coverage && compileLocalSelect(template, options.coverage);
  const local = select ? new LocalQuery(template, select, batched) : undefined;

  return {
    name,
    outputs: variables.map((variable) => ({ path: pathOf(variable), schema: { type: 'scalar' } })),
    get batching() {
      return (local ?? batched).batching;
    },
    async run(keys, { collected, trace, warn }) {
      const answers = await (local ? local.run(keys, collected(), trace) : batched.run(keys, trace));
      return answers.map((solutions, position) => {
        if (solutions instanceof OrchestratorError) return solutions;
        const result: FacetValue[] = [];
        for (const variable of solutions.variables) {
          const found: Scalar[] = [];
          for (const row of solutions.rows) {
            const term = Object.hasOwn(row, variable) ? row[variable] : undefined;
            if (term?.termType === 'BlankNode') warn(position, blank);
            else if (term) found.push(toJson(term));
          }
          const values = isOrdered ? distinct(found) : sortedScalars(found);
          const path = pathOf(variable);
          if (values.length > 1 || (options.array ?? path[0]?.endsWith('s'))) result.push([path, values]);
          else if (values[0] !== undefined) result.push([path, values[0]]);
        }
        return result;
      });
    },
  };
}

function toJson(term: Term): Scalar {
  if (term.termType !== 'Literal') return term.value;
  return (familyOf(datatypeOf(term)) === 'boolean' ? toBoolean(term.value) : toNumber(term)) ?? term.value;
}
