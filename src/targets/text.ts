import { OrchestratorError } from '../errors.js';
import { distinct } from '../util/collections.js';
import type { Json } from '../util/json.js';

/** Leaves each word a few of the 1,024 clauses that a search server allows in one query. */
const MAX_WORDS = 200;

/** Adds every string in a value, but those under the skipped keys. */
export function collectStrings(value: Json | undefined, into: Set<string>, skipped?: ReadonlySet<string>): void {
  if (typeof value === 'string') into.add(value);
  else if (Array.isArray(value)) for (const item of value) collectStrings(item, into, skipped);
  else if (typeof value === 'object' && value !== null) {
    for (const key in value) if (!skipped?.has(key)) collectStrings(value[key], into, skipped);
  }
}

/** What stands between spaces, if it has a letter or a digit: no index holds bare punctuation. */
export function wordsOf(text: string): string[] {
  const words = distinct(text.split(/[\s\p{Cc}]+/u).filter((word) => /[\p{L}\p{N}]/u.test(word)));
  if (words.length <= MAX_WORDS) return words;
  throw new OrchestratorError(
    'request_invalid',
    `The search has ${words.length} different words`,
    `Search for at most ${MAX_WORDS}.`,
  );
}
