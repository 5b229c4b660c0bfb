/*
 * A document's sources are the resources whose triples went into it. Once a link is gone, only they tell which
 * documents a resource was part of. Each is stored as a short hash: a collision costs a needless look, no more.
 */

/** Stands for sources that are unknown, or too many to keep. */
export const ANY_SOURCE = 0;

/** FNV-1a, cut to what V8 keeps as a small integer. Stored documents rely on it. */
export function sourceOf(iri: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < iri.length; i++) hash = Math.imul(hash ^ iri.charCodeAt(i), 0x01000193);
  return (hash ^ (hash >>> 30)) & 0x3fffffff || 1;
}
