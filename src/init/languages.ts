import { compareText, groupBy } from '../util/collections.js';
import type { Sample } from './sample.js';

const MOST_LANGUAGES = 6;
/** Of the texts of the most frequent language. */
const LEAST_SHARE = 0.05;
/** Undetermined, several, uncoded and no language. */
const NO_READERS = ['und', 'mul', 'mis', 'zxx'];

/** The languages that a sample is written in, the most frequent first. */
export function languagesOf({ graph }: Sample): string[] {
  const tags = graph.triples
    .map(({ object }) => (object.termType === 'Literal' ? object.language.replace(/-.*/, '') : ''))
    .filter((tag) => /^[a-z]{2,3}$/.test(tag) && !NO_READERS.includes(tag));
  const counts = [...groupBy(tags, (tag) => tag)]
    .map(([tag, { length }]) => ({ tag, length }))
    .sort((a, b) => b.length - a.length || compareText(a.tag, b.tag));
  return counts
    .filter(({ length }) => length >= LEAST_SHARE * (counts[0]?.length ?? 0))
    .slice(0, MOST_LANGUAGES)
    .map(({ tag }) => tag);
}
