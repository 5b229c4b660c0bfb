/* How the command line and the console put a preview and an explanation. */
import type { IndexExplanation } from '../api.js';
import type { Batching, OmittedTriple } from '../documents/trace.js';
import type { Json } from '../util/json.js';

export const STATES: Record<IndexExplanation['state'], string> = {
  current: 'The live document is up to date.',
  stale: 'The live document is out of date; index-one would write it again.',
  missing: 'The index has no document for it.',
  unknown: 'The index keeps its last good document.',
  orphaned: 'The index still has its document; index-one would remove it.',
  foreign: 'The index has a document with this id that another program wrote.',
  absent: 'The index has no document for it, as it should be.',
};

export const REASONS: Record<OmittedTriple['reason'], string> = {
  not_in_shape: 'Left out, since the shape does not have the property:',
  dropped: 'Left out by `fields:`:',
  no_shape: 'Left out, since the subject has no shape here or lies past `max_depth`:',
};

export const formatBatching = ({ form, reason }: Partial<Batching>): string =>
  `${form === 'single' ? 'one URI at a time' : `batched as ${form}`}${reason ? `: ${reason}` : ''}`;

/** Those of the values of a `FieldChange` that its other side does not have. */
export function lacking(values: Json[], others: Json[]): Json[] {
  const known = new Set(others);
  return values.filter((value) => !known.has(value));
}
