import { tokensOf } from '../../targets/fold.js';

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
/** A server matches inflected forms, which as a rule differ in no more than their last letters. */
const [SHORTEST_STEM, LONGEST_ENDING] = [4, 2];
const CONTEXT_BEFORE = 60;

export type Span = [start: number, end: number];

function isInflection(token: string, word: string): boolean {
  const stem = Math.max(SHORTEST_STEM, Math.max(token.length, word.length) - LONGEST_ENDING);
  return Math.min(token.length, word.length) >= stem && !/\d/.test(word) && token.startsWith(word.slice(0, stem));
}

/** Finds the words of a search in texts, whatever their case and accents. The last may be unfinished. */
export class Matcher {
  private readonly words: string[];
  private readonly unfinished: string | undefined;

  constructor(q: string) {
    this.words = tokensOf(q);
    this.unfinished = /\s$/.test(q) ? undefined : this.words.at(-1);
  }

  /** How many of the words a text has. */
  count(text: string): number {
    const tokens = this.words.length > 0 ? tokensOf(text) : [];
    return this.words.filter((word) => tokens.some((token) => this.fits(token, word))).length;
  }

  spans(text: string): Span[] {
    const spans: Span[] = [];
    for (const { 0: run, index } of this.words.length > 0 ? text.matchAll(WORD) : []) {
      let start = index;
      // In scripts without spaces, each character is a word.
      for (const piece of tokensOf(run).length > 1 ? (run.match(/[\p{sc=Latin}\d]+|./gu) ?? []) : [run]) {
        if (this.count(piece) > 0) spans.push([start, start + piece.length]);
        start += piece.length;
      }
    }
    return spans;
  }

  /** About `length` characters of a text, around its first match. */
  excerpt(text: string, length: number): string {
    if (text.length <= length) return text;
    const [first = 0, firstEnd = 0] = this.spans(text)[0] ?? [];
    const start = firstEnd < length - CONTEXT_BEFORE ? 0 : Math.max(0, first - CONTEXT_BEFORE);
    const cut = text.slice(start, start + length);
    const begun = start > 0 ? `…${cut.replace(/^\S{0,20}\s/, '')}` : cut;
    return start + length < text.length ? `${begun.replace(/\s\S{0,20}$/, '')}…` : begun;
  }

  private fits(token: string, word: string): boolean {
    return token === word || (word === this.unfinished && token.startsWith(word)) || isInflection(token, word);
  }
}
