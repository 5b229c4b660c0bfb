import { foldAndSpace, tokensOf } from '../fold.js';

/**
 * Text comes folded, since SQLite strips accents from Latin letters only. Marks count as letters, or the vowel signs of
 * Indic scripts would split their words.
 */
export const TOKENIZER = `unicode61 remove_diacritics 0 categories 'L* N* Co M*'`;

export function matchExpression(words: string[], unfinished?: string): string {
  const whole = words.flatMap((word) => (word === unfinished ? [] : phrase(word))).join(' ');
  return [whole, unfinished && beginning(unfinished)].filter(Boolean).join(' AND ');
}

/** Quoted, so that nothing is read as FTS5 syntax. */
function phrase(word: string): string {
  return `"${foldAndSpace(word).replaceAll('"', '""')}"`;
}

function beginning(word: string): string {
  const head = tokensOf(word);
  const start = `${phrase(head.pop() as string)}*`;
  // The first branch only ranks neighbours higher.
  return head.length > 0 ? `(${phrase(word)}* OR ${phrase(head.join(' '))} ${start})` : start;
}
