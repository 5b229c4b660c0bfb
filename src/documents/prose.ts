import { isObject, type Json } from '../util/json.js';

const TITLE_KEYS = [/^(title|\w*prefLabel|headline)$/i, /(title|label|name)$/i];
const SKIPPED_KEYS = ['@context', '@type', '@language', '_orchestrator'];
const LANGUAGE_KEY = /^(@none|[a-z]{2,3}(-[a-z\d]+)*)$/;
const IRI = /^[a-z][\w+.-]*:\S+$/i;

export interface Prose {
  /** The dotted path of its field. */
  path: string;
  text: string;
  language?: string;
}

/** The texts of a document that are meant to be read: likely titles first, and of each field the best language first. */
export function proseOf(document: Json, languages: readonly string[]): Prose[] {
  const preferred = [...languages, '@none', 'en'];
  const placeOf = (tag: Json = '@none'): number => {
    const place = preferred.findIndex((one) => tag === one || String(tag).startsWith(`${one}-`));
    return place < 0 ? preferred.length : place;
  };
  const tagOf = (value: Json): Json | undefined => (isObject(value) ? value['@language'] : undefined);
  const rankOf = (key: string): number => TITLE_KEYS.filter((title) => title.test(key)).length;

  const walk = (value: Json, path: string, tag?: Json): Prose[] => {
    const language = typeof tag === 'string' && tag !== '@none' ? tag : undefined;
    if (typeof value === 'string') return IRI.test(value) || !value.trim() ? [] : [{ path, text: value, language }];
    if (Array.isArray(value))
      return value.toSorted((a, b) => placeOf(tagOf(a)) - placeOf(tagOf(b))).flatMap((one) => walk(one, path, tag));
    if (!isObject(value)) return [];
    if (value['@value'] !== undefined) return walk(value['@value'], path, tagOf(value));
    const entries = Object.entries(value).filter(([key]) => !SKIPPED_KEYS.includes(key));
    if (path && path !== 'facets' && entries.every(([key]) => LANGUAGE_KEY.test(key)))
      return entries.sort(([a], [b]) => placeOf(a) - placeOf(b)).flatMap(([key, texts]) => walk(texts, path, key));
    return entries
      .sort(([a], [b]) => rankOf(b) - rankOf(a))
      .flatMap(([key, inner]) => walk(inner, path ? `${path}.${key}` : key));
  };
  return walk(document, '');
}
