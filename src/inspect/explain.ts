import type { Explanation, IndexExplanation } from '../api.js';
import { documentId } from '../documents/document.js';
import type { Entity } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import { fieldChanges } from '../runs/compare.js';
import type { History } from '../runs/history.js';
import { timeOfVersion } from '../runs/lease.js';
import { unseal } from '../targets/seal.js';
import { buildOne } from './preview.js';

/** How one URI stands in some indices. It writes nothing. */
export async function explain(plans: IndexPlan[], history: History, uri: string): Promise<Explanation> {
  return { uri, indices: await Promise.all(plans.map((plan) => explainIn(plan, history, uri))) };
}

async function explainIn(plan: IndexPlan, history: History, uri: string): Promise<IndexExplanation> {
  const { index, entities } = plan;
  const id = documentId(uri);
  const [owners, live] = await Promise.all([findOwners(plan, [uri]), index.live()]);
  const owner = owners.get(uri);
  const [stored, version] = live
    ? await Promise.all([live.read([id]).then((all) => all.get(id)), live.versionOf(id)])
    : [];
  const built = owner && (await buildOne(plan, owner, uri, true));
  const fresh = built?.document ? unseal(id, built.document) : undefined;
  const differences = fresh && stored ? fieldChanges(fresh.body, stored.body) : [];
  const isCurrent = differences.length === 0 && fresh?.hash === stored?.hash;
  const ifStored = owner
    ? !fresh
      ? 'unknown'
      : isCurrent
        ? 'current'
        : 'stale'
    : stored?.entity
      ? 'orphaned'
      : 'foreign';
  const reasonOf = async ({ name, selection }: Entity): Promise<[string, string]> => [
    name,
    await selection.whyNot(uri),
  ];
  return {
    index: index.name,
    selected: owner !== undefined,
    entity: owner?.name,
    whyNot: owner ? undefined : Object.fromEntries(await Promise.all(entities.map(reasonOf))),
    state: stored ? ifStored : owner ? 'missing' : 'absent',
    writtenAt: stored?.entity && version !== undefined ? timeOfVersion(version) : undefined,
    lastError: await history.lastFailure(
      uri,
      entities.map(({ name }) => name),
    ),
    error: built?.error,
    live: stored?.body,
    differences,
    leftOut: owner && fresh ? await owner.omitted(uri) : [],
    warnings: built?.warnings.filter(({ code }) => code !== 'left_out') ?? [],
  };
}
