import type { CheckedIndex } from '../api.js';
import type { Draft } from '../documents/document.js';
import type { Index } from '../targets/target.js';

const SHOWN_CONFLICTS = 3;

/** What brings an index into agreement with the configuration, and with some documents that were just built. */
export async function needsOf(
  index: Index,
  drafts: Draft[],
): Promise<Required<Pick<CheckedIndex, 'needs' | 'reason'>>> {
  const live = (await index.generations()).find(({ state }) => state === 'live');
  if (!live) return { needs: 'reindex', reason: 'it does not exist yet' };
  const conflicts = await index.conflicts();
  if (conflicts.length > 0) {
    const more = conflicts.length > SHOWN_CONFLICTS ? `; and ${conflicts.length - SHOWN_CONFLICTS} more` : '';
    return { needs: 'reset', reason: conflicts.slice(0, SHOWN_CONFLICTS).join('; ') + more };
  }
  if (live.fingerprint === undefined)
    return { needs: 'reindex', reason: 'another program made it, and its mapping can take our fields' };
  if (live.fingerprint !== index.fingerprint)
    return { needs: 'reindex', reason: 'the configuration or its files have changed since it was built' };

  const documents = drafts.map((draft) => index.seal(draft));
  const stamps = documents.length > 0 ? await live.generation.stamps(documents.map(({ id }) => id)) : undefined;
  const behind = documents.filter(({ id, entity, hash }) => {
    const stamp = stamps?.get(id);
    // The document of a URI that two entities select is that of its owner.
    return !stamp?.entity || (stamp.entity === entity && stamp.hash !== hash);
  });
  if (behind.length > 0)
    return {
      needs: 'reindex',
      reason: `${behind.length} of ${documents.length} sampled documents are missing or stale`,
    };
  const sampled = documents.length > 0 ? `, and ${documents.length} sampled documents are current` : '';
  return { needs: 'nothing', reason: `it was built from this configuration${sampled}` };
}
