import { NamedNode } from 'n3';
import { interned } from '../../util/text.js';

const SLOTS = 1024;
/** Predicates and classes come this often in any answer that matters. */
const HITS_TO_INTERN = 32;

/**
 * Gives one term for the many times that an answer repeats an IRI, without cutting it out of the text again. Each
 * lookup by that term then finds its hash ready, and for frequent ones compares pointers.
 */
export class IriCache {
  /** Where each slot's IRI first stood, and how long it is. */
  private readonly starts = new Int32Array(SLOTS);
  private readonly lengths = new Int32Array(SLOTS);
  private readonly terms: (NamedNode | undefined)[] = new Array(SLOTS).fill(undefined);
  private readonly hits = new Uint32Array(SLOTS);

  /** `decode` turns the text as it stands in the body into the IRI. */
  constructor(
    private readonly body: string,
    private readonly decode: (text: string) => string,
  ) {}

  at(start: number, end: number): NamedNode {
    const { body } = this;
    // IRIs differ at their ends.
    let hash = end - start;
    for (let i = Math.max(start, end - 12); i < end; i++) hash = (Math.imul(hash, 31) + body.charCodeAt(i)) | 0;
    const slot = (hash ^ (hash >>> 10)) & (SLOTS - 1);
    const length = end - start;
    const first = this.starts[slot] as number;
    let term = this.terms[slot];
    let same = this.lengths[slot] === length ? 0 : -1;
    while (same >= 0 && same < length && body.charCodeAt(first + same) === body.charCodeAt(start + same)) same++;
    if (term === undefined || same !== length) {
      term = new NamedNode(this.decode(body.slice(start, end)));
      this.starts[slot] = start;
      this.lengths[slot] = length;
      this.hits[slot] = 0;
    } else if (++(this.hits[slot] as number) === HITS_TO_INTERN) term = new NamedNode(interned(term.id));
    this.terms[slot] = term;
    return term;
  }
}
