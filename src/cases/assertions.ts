import type { Warning } from '../documents/document.js';
import { throwAll } from '../faults.js';
import { splitIri } from '../rdf/iri.js';
import { compareText, distinct } from '../util/collections.js';
import type { Json, JsonObject } from '../util/json.js';
import type { CaseDifference } from './api.js';
import { difference, differences, isPartOf } from './differences.js';
import type { Build } from './offline.js';
import { valueAtPath } from './paths.js';
import { whyImpossible } from './possible-paths.js';
import type { Case } from './read.js';
import type { Expectation } from './schema.js';

const listOf = <T>(value: T | T[] | undefined): T[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

export function checkPaths(
  { equals = {}, contains = {}, absent = [], count = {} }: Expectation,
  document: JsonObject,
): CaseDifference[] {
  const at = (path: string): Json | undefined => valueAtPath(document, path);
  return [
    ...Object.entries(equals).flatMap(([path, expected]) => differences(path, expected, at(path))),
    ...Object.entries(contains).flatMap(([path, expected]) => {
      const values = listOf(at(path));
      const lacking = listOf(expected).filter((item) => !values.some((value) => isPartOf(item, value)));
      return lacking.map((item) => difference(path, 'does not contain a value', item, at(path)));
    }),
    ...absent.flatMap((path) =>
      listOf(at(path)).length > 0 ? difference(path, 'is not absent', undefined, at(path)) : [],
    ),
    ...Object.entries(count).flatMap(([path, expected]) => {
      const { length } = listOf(at(path));
      return length === expected ? [] : difference(path, 'has another number of values', expected, length);
    }),
  ];
}

/** Shapes are there to leave things out, so `left_out` counts only for a case that lists it. */
export function checkWarnings({ warnings: listed }: Expectation, warnings: Warning[]): CaseDifference[] {
  if (!listed) return [];
  const expected = distinct(listed).sort(compareText);
  const codes = distinct(warnings.map(({ code }) => code)).sort(compareText);
  const actual = codes.filter((code) => code !== 'left_out' || expected.includes(code));
  return expected.join() === actual.join() ? [] : [difference('(warnings)', 'are others', expected, actual)];
}

/** Gives a remedy if the entity's documents cannot have a path. */
export function impossible(path: string, { uri }: Case, { layout, stores }: Build): string | undefined {
  const isProperty = (key: string, isOfRoot: boolean): boolean =>
    [...stores.values()].some((store) =>
      store.predicates(isOfRoot ? uri : undefined).some((predicate) => splitIri(predicate).local === key),
    );
  return layout && whyImpossible(path, layout, isProperty);
}

/** Throws for the assertions that would hold whatever the configuration does. */
export function requireFallible(one: Case, build: Build): void {
  const { expect, site, uri } = one;
  if (expect.selected === false && ![...build.stores.values()].some((store) => store.mentions(uri))) {
    const message = 'the data does not mention this URI, so `selected: false` could never fail.';
    throw site.at('uri').error(message, 'Correct its spelling, or describe it in the data.');
  }
  const negative = [
    ...(expect.absent ?? []).map((path, i) => ({ path, here: site.at('expect', 'absent', i) })),
    ...Object.entries(expect.count ?? {}).flatMap(([path, count]) =>
      count === 0 ? { path, here: site.at('expect', 'count', path) } : [],
    ),
  ];
  throwAll(
    negative.flatMap(({ path, here }) => {
      const unfilled = build.facetsLeftOut.find((name) => `${path}.`.startsWith(`facets.${name}.`));
      const remedy = unfilled
        ? `Give the facet "${unfilled}" a value under \`facets\`, or remove this.`
        : impossible(path, one, build);
      return remedy ? here.error(`no document can have "${path}" here, so this could never fail.`, remedy) : [];
    }),
  );
}
