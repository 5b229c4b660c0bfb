import { OrchestratorError } from '../errors.js';
import type { Term, Triple } from '../rdf/terms.js';

export const MAX_CHANGE_BYTES = 32 * 2 ** 20;

export interface ChangedQuad extends Triple {
  /** Missing for the default graph. */
  graph?: Term;
  isAdded: boolean;
}

/** What one message says has changed, in whichever format it came. Blank node labels hold within it. */
export interface Change {
  uris: string[];
  graphs: string[];
  /** In the order of their effect. */
  quads: ChangedQuad[];
}

/** `position` is a line and column, or a path into JSON. */
export function malformed(position: string, cause: string, remedy: string): OrchestratorError {
  return new OrchestratorError('change_invalid', `At ${position}: ${cause}. Nothing of this change was taken.`, remedy);
}
