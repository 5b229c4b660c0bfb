import { NamedNode } from 'n3';
import { interned } from '../../util/text.js';

const SLOTS = 1024;
/** Predicates and classes come this often in any answer that matters. */
const HITS_TO_INTERN = 32;

/** Compares four bytes at a time, from the end, where IRIs differ. */
export function sameBytes(a: DataView, atA: number, b: DataView, atB: number, length: number): boolean {
  let left = length;
  for (; left >= 4; left -= 4) if (a.getInt32(atA + left - 4, true) !== b.getInt32(atB + left - 4, true)) return false;
  for (; left > 0; left--) if (a.getUint8(atA + left - 1) !== b.getUint8(atB + left - 1)) return false;
  return true;
}

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Gives one term for the many times that an answer repeats an IRI, without decoding it again. Each lookup by that
 * term then finds its hash ready, and for frequent ones compares pointers.
 */
export class IriCache {
  private readonly view: DataView;
  /** Where each slot's IRI first stood, and how long it is. */
  private readonly starts = new Int32Array(SLOTS);
  private readonly lengths = new Int32Array(SLOTS);
  private readonly hits = new Int32Array(SLOTS);
  private readonly terms: (NamedNode | undefined)[] = new Array(SLOTS).fill(undefined);

  /** `decode` turns the text as it stands in the answer into the IRI. */
  constructor(
    private readonly bytes: Buffer,
    private readonly decode: (text: string) => string,
  ) {
    this.view = viewOf(bytes);
  }

  at(start: number, end: number): NamedNode {
    const { view } = this;
    const length = end - start;
    let hash = length;
    for (let at = end - 4; at >= start && at >= end - 16; at -= 4)
      hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
    const slot = hash >>> 22;
    let term = this.terms[slot];
    if (!term || this.lengths[slot] !== length || !sameBytes(view, this.starts[slot] as number, view, start, length)) {
      term = new NamedNode(this.decode(this.bytes.toString(undefined, start, end)));
      this.starts[slot] = start;
      this.lengths[slot] = length;
      this.hits[slot] = 0;
      this.terms[slot] = term;
    } else if (++(this.hits[slot] as number) === HITS_TO_INTERN) {
      term = new NamedNode(interned(term.id));
      this.terms[slot] = term;
    }
    return term;
  }
}
