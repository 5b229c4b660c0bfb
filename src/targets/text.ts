import { OrchestratorError } from '../errors.js';
import { distinct } from '../util/collections.js';
import type { Json } from '../util/json.js';
import { foldAndSpace, tokensOf } from './fold.js';

/** Leaves each word a few of the 1,024 clauses that a search server allows in one query. */
const MAX_WORDS = 200;
/** A search server refuses a prefix of more than 1,000 bytes. */
const MAX_PREFIX_LENGTH = 250;
const SPACES = /[\s\p{Cc}]+/u;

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
  const words = distinct(text.split(SPACES).filter((word) => /[\p{L}\p{N}]/u.test(word)));
  if (words.length <= MAX_WORDS) return words;
  throw new OrchestratorError(
    'request_invalid',
    `The search has ${words.length} different words`,
    `Search for at most ${MAX_WORDS}.`,
  );
}

/** The word that somebody may still be typing, if taking it as a beginning could find more. */
export function unfinishedWordOf(text: string): string | undefined {
  const before = text.split(SPACES);
  const word = before.pop() as string;
  const last = tokensOf(word).at(-1);
  if (!last || word.length > MAX_PREFIX_LENGTH || before.includes(word) || wordsOf(word).length === 0) return undefined;
  // Any part of a run without spaces is found as it is.
  return foldAndSpace(last).includes(' ') ? undefined : word;
}
