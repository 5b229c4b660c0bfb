import { fold } from '../fold.js';

const KEY_LENGTH = 100;
/** Latin, Greek and Cyrillic. Other scripts sort by code point. */
const RANGES = [
  [0x61, 0x7a],
  [0xdf, 0x24f],
  [0x370, 0x52f],
  [0x1e00, 0x1eff],
] as const;
/** What some languages count as one letter. The collator tells which. */
const DIGRAPHS = 'dzs aa ch cs dd dh dz dž ff gj gy għ lj ll ly ng nj ny ph rh rr sh sz th ty xh zh zs'.split(' ');
const ANCHOR = /^[a-zα-ωа-я]$/;
/** Sorts after every letter. */
const AFTER = '\uffee';
/** In these, I is not the capital of i. */
const HAS_OWN_CASES = /^(tr|az)\b/;
const JOINER = '\u034f';

/**
 * Makes keys that sort bytewise as texts do in a language, whatever their case and punctuation, and numbers by value.
 * `Intl` gives no keys and a server has no collation without a plugin, so this learns the alphabet from comparisons.
 * A letter of its own, such as the Swedish å, is spelled as the plain letter before it and a rank.
 */
export function sortKeyMaker(tag: string): (text: string) => string {
  const locales = [...(tag.match(/^[a-z]{2,3}\b/) ?? []), 'en'];
  const { compare } = new Intl.Collator(locales, { sensitivity: 'base' });
  const letters = RANGES.flatMap(([from, to]) =>
    Array.from({ length: to - from + 1 }, (_, i) => String.fromCharCode(from + i)),
  );
  const digraphs = DIGRAPHS.filter((pair) => compare(pair, [...pair].join(JOINER)) !== 0);
  const isOwn = (letter: string): boolean => fold(letter) === letter || compare(letter, fold(letter)) !== 0;
  const alphabet = [...letters.filter((letter) => /\p{Ll}/u.test(letter) && isOwn(letter)), ...digraphs].sort(compare);

  const spellings = new Map<string, string>();
  let [anchor, rank, previous] = ['', 0, ''];
  for (const letter of alphabet) {
    if (previous === '' || compare(previous, letter) !== 0) {
      [anchor, rank] = ANCHOR.test(letter) && letter > anchor ? [letter, 0] : [anchor, rank + 1];
    }
    spellings.set(letter, rank === 0 ? anchor : anchor + AFTER + String.fromCharCode(0x100 + rank));
    previous = letter;
  }
  // Most letters are spelled as themselves, and need no call.
  const plain = [...spellings].flatMap(([letter, spelling]) => (letter === spelling ? letter : [])).join('');
  const unit = new RegExp([...digraphs, '\\d+', `[^ ${plain}]`].join('|'), 'gu');
  const spell = (part: string): string => {
    if (!/^\d/.test(part))
      return spellings.get(part) ?? [...fold(part)].map((one) => spellings.get(one) ?? one).join('');
    const digits = part.replace(/^0+/, '');
    return String(digits.length).padStart(3, '0') + digits;
  };
  const lower = (text: string): string =>
    HAS_OWN_CASES.test(tag) ? text.toLocaleLowerCase(locales) : text.toLowerCase();
  return (text) =>
    lower(text.slice(0, KEY_LENGTH).normalize('NFC'))
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
      .trim()
      .replace(unit, spell);
}
