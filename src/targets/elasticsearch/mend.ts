import { jsonOf, type SealedDocument } from '../../documents/document.js';
import { type SearchServer, typeOf } from '../../elasticsearch/client.js';
import { BOOKKEEPING, DERIVED, seal, unseal } from '../seal.js';
import { pathOf, readIndices } from './api.js';
import type { BulkItem } from './bulk.js';
import { type Mapping, nestAt, SCALAR_MAPPINGS } from './fields.js';
import { fit, type Objections } from './fit.js';
import { compileSlots } from './slots.js';

const MAPPING_ERROR =
  /^(?:mapper|document)_(?:parsing_)?exception$|^(?:strict_dynamic_mapping|illegal_argument|illegal_state)_exception$/;
const BLAMED_FIELD = /failed to parse field \[(.+?)\] of type|immense term in field=\\"(.+?)\\"/;
const FIELD_LIMIT = /Limit of total fields/;
/** Two values, of this document or of two that raced, asked for different types. The next try meets the winner. */
const TYPE_CLASH = /cannot be changed from type|can't merge a non object mapping/i;
const MAX_CLASHES = 3;

/** A document on its way into the index. */
export interface Delivery {
  readonly original: SealedDocument;
  /** What was last sent, or is to be sent next. */
  current: SealedDocument;
  result: BulkItem;
  objections: Objections;
  /** How often it has met a `TYPE_CLASH`. */
  clashes: number;
}

export function isMappingRejection({ result }: Delivery): boolean {
  return result.status >= 400 && MAPPING_ERROR.test(typeOf(result) ?? '');
}

/**
 * Fits rejected documents to the live mapping, which knows what `seal` cannot: the types that the first values chose,
 * and whether room is left. Returns those that are worth sending again.
 * Each keeps its hash, because its draft is the same.
 */
export async function mend(
  server: SearchServer,
  index: string,
  user: Mapping,
  rejected: Delivery[],
): Promise<Delivery[]> {
  const [live] = await readIndices(server, index);
  if (!live) return [];
  const slots = compileSlots(live.mappings, live.settings, user);
  const mixed = new Set<string>();
  const mended = rejected.filter((delivery) => {
    const { original, current, objections } = delivery;
    const error = JSON.stringify(delivery.result.error);
    const [, parsed, immense] = BLAMED_FIELD.exec(error) ?? [];
    objections.blamed.push(...[parsed, immense].filter((field) => field !== undefined));
    const isClash = TYPE_CLASH.test(error);
    if (isClash) delivery.clashes++;
    objections.addsNoFields ||= FIELD_LIMIT.test(error) || delivery.clashes >= MAX_CLASHES;
    const source = JSON.parse(jsonOf(original));
    const draft = { ...original, body: unseal(original.id, source).body };
    const fitted = fit(draft.body, slots, objections);
    for (const path of fitted.mixed) mixed.add(path);
    delivery.current = seal(draft, { ...fitted, derived: source[BOOKKEEPING][DERIVED] }, { hash: original.hash });
    return jsonOf(delivery.current) !== jsonOf(current) || isClash;
  });
  for (const path of mixed) {
    // Text takes every scalar. Should another writer map the field first, the next round finds that in the mapping.
    const body = nestAt(path, SCALAR_MAPPINGS.text);
    await server.request({ method: 'PUT', path: pathOf(index, '/_mapping'), body });
  }
  return mended;
}
