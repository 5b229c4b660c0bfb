import { digest } from '../targets/seal.js';
import type { KeySet } from './key-set.js';
import type { Result } from './tally.js';

/** A finished batch, by the ends of its keys, so that the progress of a run is far smaller than its selection. */
export interface DoneBatch {
  entity: string;
  first: string;
  last: string;
  /** The keys between them that are still to be done. */
  open: string[];
  /** Of the others. */
  digest: string;
  written: number;
  unchanged: number;
}

const digestOf = (keys: string[]): string => digest(JSON.stringify(keys));

/** `keys` are in the order of a `KeySet`. Nothing if none of them is done. */
export function doneBatch(keys: string[], results: Pick<Result, 'key' | 'entity' | 'outcome'>[]): DoneBatch[] {
  const done = results.filter(({ outcome }) => outcome === 'written' || outcome === 'unchanged');
  if (!done[0]) return [];
  const isDone = new Set(done.map(({ key }) => key));
  const written = done.filter(({ outcome }) => outcome === 'written').length;
  return [
    {
      entity: done[0].entity,
      first: keys[0] as string,
      last: keys.at(-1) as string,
      open: keys.filter((key) => !isDone.has(key)),
      digest: digestOf(keys.filter((key) => isDone.has(key))),
      written,
      unchanged: done.length - written,
    },
  ];
}

/** The keys that a batch has done, unless the selection has since gained or lost one between its ends. */
export function keysDoneBy(batch: DoneBatch, selection: KeySet): string[] | undefined {
  const { entity, first, last, open, written, unchanged } = batch;
  const between = selection.between(entity, first, last, written + unchanged + open.length + 1);
  const keys = between.filter((key) => !open.includes(key));
  return digestOf(keys) === batch.digest ? keys : undefined;
}
