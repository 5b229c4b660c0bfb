import { PLACEHOLDER } from '../templates/template.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';

/** Queries that match the same documents as a filter as they do at the top of a search. */
const LEAVES = ['ids', 'term', 'terms', 'match', 'match_phrase', 'match_all', 'prefix', 'range', 'exists'];
const OCCURRENCES = ['must', 'filter', 'should', 'must_not'];

/** The name and the value of an object's only entry. */
export function onlyEntry(value: Json | undefined): [string, Json] | [] {
  const [entry, second] = isObject(value) ? Object.entries(value) : [];
  return entry && !second ? entry : [];
}

function clausesOf(query: JsonObject, occurrences: string[]): Json[] {
  return occurrences.flatMap((name) => query[name] ?? []);
}

/** How many leaves a query has, or `Infinity` if it may mean something else as a filter. */
export function countLeaves(query: Json | undefined): number {
  const [kind = '', body] = onlyEntry(query);
  if (!isObject(body)) return Infinity;
  if (kind === 'constant_score') return countLeaves(body.filter);
  if (kind === 'nested') return body.inner_hits ? Infinity : countLeaves(body.query) + 1;
  if (kind === 'bool') return clausesOf(body, OCCURRENCES).reduce<number>((sum, one) => sum + countLeaves(one), 1);
  // A `terms` that looks its values up in another index fails or not key by key.
  if (kind === 'terms' && Object.values(body).some(isObject)) return Infinity;
  return LEAVES.includes(kind) ? 1 : Infinity;
}

/** A function from a key to a value's JSON text with that key for `PLACEHOLDER`. */
export function textFor(value: Json): (key: string) => string {
  const parts = JSON.stringify(value).split(PLACEHOLDER);
  return (key) => parts.join(JSON.stringify(key).slice(1, -1));
}

/** The text of one query that matches at least what the queries of all the keys do. */
export function unionOf(query: Json): (keys: string[]) => string {
  const { opening, items, closing } = requiredTerms(query) ?? {
    opening: '{"bool":{"should":[',
    items: [query],
    closing: ']}}',
  };
  const texts = items.map(textFor);
  return (keys) => opening + texts.map((text) => keys.map(text).join()).join() + closing;
}

interface TermList {
  opening: string;
  items: Json[];
  closing: string;
}

/** Values that depend on the URI and of which every match has one. Their lists merge into a single clause. */
function requiredTerms(query: Json): TermList | undefined {
  const [kind, body] = onlyEntry(query);
  if (!isObject(body)) return undefined;
  if (kind === 'bool' || kind === 'constant_score') {
    return clausesOf(body, ['must', 'filter']).map(requiredTerms).find(Boolean);
  }
  const [field = '', given = null] = onlyEntry(body);
  const [option, inner = null] = onlyEntry(given);
  const items = [kind === 'term' && option === 'value' ? inner : given].flat();
  const isPerKey = items.every((item) => typeof item === 'string') && items.some((item) => item.includes(PLACEHOLDER));
  if (!isPerKey || field.includes(PLACEHOLDER)) return undefined;
  if (kind === 'ids') return { opening: '{"ids":{"values":[', items, closing: ']}}' };
  const opening = `{"terms":{${JSON.stringify(field)}:[`;
  return kind === 'term' || kind === 'terms' ? { opening, items, closing: ']}}' } : undefined;
}
