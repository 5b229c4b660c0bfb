import { distance } from 'fastest-levenshtein';

/** From this length on, two wrong letters still leave little doubt. */
const LONG_WORD = 8;

const lettersOf = (word: string): string => [...word].sort().join('');

/** Whether a word is another but for its case, one letter, two swapped letters, or two letters of a long one. */
export function isSlipOf(written: string, meant: string): boolean {
  const [a, b] = [written.toLowerCase(), meant.toLowerCase()];
  const edits = distance(a, b);
  return edits <= 1 || (edits === 2 && (b.length >= LONG_WORD || lettersOf(a) === lettersOf(b)));
}
