/** Marks count as letters, or the vowel signs of Indic scripts would split their words. */
export const TOKENIZER = `unicode61 remove_diacritics 0 categories 'L* N* Co M*'`;

const NOT_ASCII = /[^\0-\x7f]/;
const ACCENTS = /[\u0300-\u036f]/g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]/gu;

/**
 * Prepares text and queries alike. SQLite strips accents from Latin letters only, and takes a run of Chinese for one
 * token; with a token for each character, a phrase finds any part of the run.
 */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  return text.normalize('NFKD').toLowerCase().replace(ACCENTS, '').normalize('NFC').replace(UNSPACED, ' $& ');
}

/** Each word is a quoted phrase, so that none is read as FTS5 syntax. */
export function matchExpression(words: string[]): string {
  return words.map((word) => `"${fold(word).replaceAll('"', '""')}"`).join(' ');
}
