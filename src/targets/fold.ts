const NOT_ASCII = /[^\0-\x7f]/;
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters that Unicode does not take apart, as the `asciifolding` filter of search servers spells them. */
const SPELLINGS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ħ: 'h',
  ı: 'i',
  ŋ: 'n',
  ŧ: 't',
  ə: 'a',
  ς: 'σ',
};
const SPELLED = new RegExp(`[${Object.keys(SPELLINGS).join('')}]`, 'g');
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]/gu;

/** In lower case and without accents. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const bare = text.normalize('NFKD').toLowerCase().replace(ACCENTS, '').normalize('NFC');
  return bare.replace(SPELLED, (letter) => SPELLINGS[letter] ?? letter);
}

/** Folds, and makes a word of each character of the scripts that have no spaces, so that any part of a run is found. */
export function foldAndSpace(text: string): string {
  return NOT_ASCII.test(text) ? fold(text).replace(UNSPACED, ' $& ') : text.toLowerCase();
}

export function tokensOf(text: string): string[] {
  return foldAndSpace(text).match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}
