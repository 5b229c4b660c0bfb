import type { Graph } from '../../rdf/graph.js';
import type { Term } from '../../rdf/terms.js';

/** One solution. Each variable has a slot, and the URI has `ROOT`. */
export type Slots = (Term | undefined)[];

export const ROOT = 0;

/** The state of one evaluation, for one URI. */
export interface Frame {
  readonly graph: Graph;
  /** The solution in the making. */
  readonly slots: Slots;
  readonly solutions: Slots[];
  /** How many more triples may be matched. */
  budget: number;
  /** Stores could answer differently, or it is too much work for this thread. */
  isUndecided: boolean;
}

/** Is called for each solution so far. It leaves the slots as it found them. */
export type Run = (frame: Frame) => void;

/** A compiled pattern, which still needs to know what follows it. */
export type Link = (next: Run) => Run;
