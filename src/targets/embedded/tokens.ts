import { foldAndSpace } from '../fold.js';

/**
 * Text comes folded, since SQLite strips accents from Latin letters only. Marks count as letters, or the vowel signs of
 * Indic scripts would split their words.
 */
export const TOKENIZER = `unicode61 remove_diacritics 0 categories 'L* N* Co M*'`;

/** Each word is a quoted phrase, so that none is read as FTS5 syntax. */
export function matchExpression(words: string[]): string {
  return words.map((word) => `"${foldAndSpace(word).replaceAll('"', '""')}"`).join(' ');
}
