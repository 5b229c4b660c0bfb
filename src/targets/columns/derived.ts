import { fallBack, NO_LANGUAGE } from '../../documents/languages.js';
import type { IndexSchema } from '../../documents/schema.js';
import { sortedScalars } from '../../documents/values.js';
import { badRequest, type OrchestratorError } from '../../errors.js';
import { compareText, getOrAdd } from '../../util/collections.js';
import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { tokensOf } from '../fold.js';
import { BOOKKEEPING, DERIVED } from '../seal.js';
import { sortKeyMaker } from './collation.js';
import { type Column, jsonAt } from './column.js';
import { linksOf } from './tree.js';

/** Nobody types further into a text than this. */
const SUGGESTED_LENGTH = 500;

/** A column under `_orchestrator.search`, which is worked out here so that it is the same on every target. */
export interface Derived {
  key: string;
  column: Column;
  valuesOf(body: JsonObject): (string | number)[];
}

const columnOf = (key: string, type: Column['type'] = 'term'): Column => ({
  path: `${BOOKKEEPING}.${DERIVED}.${key}`,
  type,
});
const keyOf = (...parts: string[]): string => parts.join('/').replaceAll('.', '/');

export const sortColumn = (path: string, language: string): Column => columnOf(keyOf('sort', path, language));
export const treeColumn = (path: string): Column => columnOf(keyOf('tree', path));
export const SUGGESTED_WORDS = columnOf('suggest');
export const brevityColumn = (language: string): Column => columnOf(keyOf('suggest', 'length', language), 'number');

export function isDerived({ path }: Column): boolean {
  return path.startsWith(columnOf('').path);
}

export function notYetDerived(): OrchestratorError {
  return badRequest(
    'The live index was built before this field had `sort`, `suggest` or `ancestors`.',
    'Run index-all.',
  );
}

export function derivedColumns(schema: IndexSchema): Derived[] {
  const { declared, languages } = schema;
  const derived: Derived[] = [];
  const add = (column: Column, valuesOf: Derived['valuesOf']): unknown =>
    derived.push({ key: column.path.split('.').at(-1) as string, column, valuesOf });
  const readers = languages.length > 0 ? languages : [NO_LANGUAGE];
  const makers = new Map<string, (text: string) => string>();
  for (const [path, { sort, isTree }] of declared) {
    if (isTree) add(treeColumn(path), (body) => linksOf(jsonAt(body, path)));
    for (const language of sort ? readers : []) {
      add(sortColumn(path, language), (body) => {
        const sortKey = getOrAdd(makers, language, () => sortKeyMaker(language));
        return textsFor(textsAt(body, path, schema), language, languages)
          .map(sortKey)
          .filter(Boolean);
      });
    }
  }
  if ([...declared.values()].some(({ suggest }) => suggest)) {
    add(SUGGESTED_WORDS, (body) =>
      suggestedTexts(body, schema).flatMap(([, text]) => tokensOf(text.slice(0, SUGGESTED_LENGTH))),
    );
    for (const language of readers) {
      add(brevityColumn(language), (body) =>
        textsFor(suggestedTexts(body, schema), language, languages).map(({ length }) => length),
      );
    }
  }
  return derived;
}

export function derive(derived: Derived[], body: JsonObject): JsonObject | undefined {
  let values: JsonObject | undefined;
  for (const { key, valuesOf } of derived) {
    const own = valuesOf(body);
    if (own.length === 0) continue;
    values ??= {};
    values[key] = sortedScalars(own);
  }
  return values;
}

export type Tagged = [tag: string, text: string];

export function suggestedTexts(body: JsonObject, schema: IndexSchema): Tagged[] {
  return [...schema.declared].flatMap(([path, { suggest }]) => (suggest ? textsAt(body, path, schema) : []));
}

/** The texts of strings, value objects, language maps or labels. */
export function taggedTexts(json: Json): Tagged[] {
  if (!isObject(json)) return json === null ? [] : [[NO_LANGUAGE, String(json)]];
  if ('@value' in json) return [[String(json['@language'] ?? NO_LANGUAGE), String(json['@value'])]];
  return Object.keys(json).flatMap((tag) =>
    tag.startsWith('@') && tag !== NO_LANGUAGE
      ? []
      : jsonAt(json, tag).flatMap((text): Tagged[] => (typeof text === 'string' ? [[tag, text]] : [])),
  );
}

function textsAt(body: JsonObject, path: string, { declared }: IndexSchema): Tagged[] {
  const values = jsonAt(body, declared.get(path)?.hasLabel ? `${path}.label` : path);
  return values.flatMap((value) => (isObject(value) && '@id' in value ? [] : taggedTexts(value)));
}

/** Those in the reader's language, or in the one to fall back on. */
export function textsFor(texts: Tagged[], wanted: string, languages: readonly string[]): string[] {
  const chosen = fallBack(texts.map(([tag]) => tag).sort(compareText), wanted, languages);
  return texts.flatMap(([tag, text]) => (tag === chosen ? text : []));
}
