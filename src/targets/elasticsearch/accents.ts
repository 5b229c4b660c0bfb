import type { JsonObject } from '../../util/json.js';
import { fold } from '../fold.js';

const DEFAULT_ANALYZER = 'index.analysis.analyzer.default';
/** Marks that stand alone, Greek and Cyrillic. Without a plugin, a server folds only whole Latin letters. */
const BEYOND_LATIN = /[\u0300-\u052f\u1f00-\u1fff]/;
const NONE: string[] = [];

/** Adds a default analyzer that ignores accents, unless the user has chosen one. No mapping needs to name it. */
export function withFolding(settings: JsonObject): JsonObject {
  if (Object.keys(settings).some((key) => key.startsWith(`${DEFAULT_ANALYZER}.`))) return settings;
  return {
    [`${DEFAULT_ANALYZER}.type`]: 'custom',
    [`${DEFAULT_ANALYZER}.tokenizer`]: 'standard',
    [`${DEFAULT_ANALYZER}.filter`]: ['lowercase', 'asciifolding'],
    ...settings,
  };
}

/** The words of a text whose accents that analyzer would keep, without them. */
export function unaccentedWords(text: string): string[] {
  if (!BEYOND_LATIN.test(text)) return NONE;
  return text
    .split(/\s+/)
    .flatMap((word) => (BEYOND_LATIN.test(word) && fold(word) !== word.toLowerCase() ? fold(word) : []));
}
