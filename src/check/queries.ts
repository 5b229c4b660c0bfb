/* What can be told of an entity's queries by reading them. */
import type { CheckedEntity } from '../api.js';
import type { Place } from '../errors.js';
import type { Facet } from '../facets/facet.js';
import { maskQuoted } from '../sparql/graphs.js';
import { parseQuery, variablesIn } from '../sparql/syntax.js';
import { placeAt, type Template } from '../templates/template.js';
import { suggest } from '../util/text.js';
import type { Findings } from './findings.js';

const UNSTEADY = /(?<![\w?$:-])(NOW|RAND|UUID|STRUUID)\s*\(/gi;
const ARBITRARY = /(?<![\w?$:-])(SAMPLE|GROUP_CONCAT)\s*\(/gi;
const SLICE = /(?<![\w?$:-])(LIMIT|OFFSET)\s+\d+(\s+(LIMIT|OFFSET)\s+\d+)?/gi;
const MAY_DIFFER = 'so the result may differ from one run to the next.';

export function checkTemplate(template: Template, findings: Findings): void {
  checkDeterminism(template, findings);
  checkVariables(template, findings);
}

/** Reads the text and not the tree, so that it also covers queries in a store's own dialect. */
function checkDeterminism(template: Template, findings: Findings): void {
  const text = maskQuoted(template.example);
  const warn = (code: string, offset: number, message: string, remedy: string): void =>
    findings.warn(code, { message, remedy, place: placeAt(template, offset) });
  for (const { 1: name = '', index } of text.matchAll(UNSTEADY)) {
    const message = `${name.toUpperCase()}() changes the result without a change in the store, and nothing reports that.`;
    const remedy = /now/i.test(name)
      ? 'Index the date itself and compare it in the search, or give the entity a `schedule`.'
      : 'Derive the value from the data, as with MD5(STR(?x)), or every run writes every document again.';
    warn('unsteady_query', index, message, remedy);
  }
  for (const { 1: name = '', index } of text.matchAll(ARBITRARY)) {
    if (/sample/i.test(name))
      warn('no_single_answer', index, `SAMPLE takes any one value, ${MAY_DIFFER}`, 'Use MIN or MAX.');
    else {
      const remedy = 'Select the values themselves: a facet makes a sorted array of them.';
      warn('no_single_answer', index, `GROUP_CONCAT joins its values in any order, ${MAY_DIFFER}`, remedy);
    }
  }
  for (const { 1: name = '', index } of text.matchAll(SLICE)) {
    if (/\bORDER\s+BY\b/i.test(text.slice(text.lastIndexOf('}', index), index))) continue;
    const message = `${name.toUpperCase()} without ORDER BY takes any rows, ${MAY_DIFFER}`;
    warn('no_single_answer', index, message, 'Put an ORDER BY before it.');
  }
}

/** SPARQL allows a query to give a variable that it never binds, so a misspelt one is silent. */
function checkVariables(template: Template, findings: Findings): void {
  const query = parseQuery(template.example);
  if ('reason' in query || query.type !== 'query' || template.computesWithUri) return;
  const given =
    query.subType === 'construct'
      ? query.template
      : query.subType === 'select' && query.variables.filter(({ type }) => type === 'term');
  const bound = variablesIn([query.where, query.values, query.solutionModifiers.group]);
  for (const name of variablesIn(given).filter((one) => !bound.includes(one))) {
    findings.warn('unbound_variable', {
      message: `?${name} is in no pattern of the query, and never has a value.`,
      remedy: `Correct or remove it. ${suggest(name, bound, 'variables of its patterns')}`,
      place: placeOfVariable(template, name),
    });
  }
}

function placeOfVariable(template: Template, variable: string): Place {
  const all = [...maskQuoted(template.example).matchAll(/[?$]([\p{L}\p{N}_]+)/gu)];
  return placeAt(template, all.find(([, name]) => name === variable)?.index ?? 0);
}

export function pluralsOf({ query, plurals = [] }: Facet): CheckedEntity['plurals'] {
  return query ? plurals.map((variable) => ({ variable, ...placeOfVariable(query.template, variable) })) : [];
}
