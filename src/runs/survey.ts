import type { Entity } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import { isIri } from '../rdf/iri.js';
import type { Generation } from '../targets/target.js';
import { getOrAdd } from '../util/collections.js';
import type { Removals } from './guards.js';
import type { KeySet } from './key-set.js';
import type { Run } from './run.js';

/** The list of the keys to look at again after the writes. No entity has this name. */
export const LEAVING = '';

/** Puts each selected key in the list of its owner. */
export async function selectKeys(run: Run, plan: IndexPlan, scope: Entity[], keys: KeySet): Promise<void> {
  for (const entity of plan.entities) {
    for await (const page of entity.selection.pages()) {
      run.signal.throwIfAborted();
      keys.put(entity.name, page.keys);
      if (page.skipped === 0 || !scope.includes(entity)) continue;
      run.count(entity.name, 'skipped', page.skipped);
      const message = 'The select gives a blank node or a literal, which cannot be indexed.';
      run.warn(entity.name, { code: 'not_an_iri', message }, undefined, page.skipped);
    }
  }
}

export interface Survey {
  /** By the entity that wrote them. */
  removals: Map<string, Removals>;
  live: number;
  /** Documents that we neither wrote nor select. */
  foreign: number;
}

/**
 * Holds the live documents against the selection. The store is asked again about each one that the selection lacks:
 * it joins its owner's list if paging missed it, and `LEAVING` if not.
 */
export async function surveyLive(
  run: Run,
  plan: IndexPlan,
  scope: Entity[],
  keys: KeySet,
  live: Generation,
): Promise<Survey> {
  const survey: Survey = { removals: new Map(), live: 0, foreign: 0 };
  const isInScope = (name: string): boolean =>
    scope.length === plan.entities.length || scope.some((entity) => entity.name === name);
  for await (const stamps of live.scan()) {
    run.signal.throwIfAborted();
    const lists = keys.listsOf(stamps.map(({ key }) => key));
    const doubtful = stamps.filter(
      ({ key, entity }) => !lists.has(key) && (!entity || isInScope(entity)) && isIri(key),
    );
    for (const [key, owner] of await findOwners(
      plan,
      doubtful.map(({ key }) => key),
    )) {
      keys.put(owner.name, [key]);
      lists.set(key, owner.name);
    }

    const leaving: string[] = [];
    for (const { key, entity } of stamps) {
      survey.live++;
      const owner = lists.get(key);
      if (!entity && owner === undefined) survey.foreign++;
      if (!entity || !isInScope(entity)) continue;
      const removals = getOrAdd(survey.removals, entity, () => ({
        of: `the entity ${entity}`,
        live: 0,
        removed: 0,
        emptied: 0,
      }));
      removals.live++;
      if (owner === undefined && isIri(key)) removals.removed++;
      // A document that passed to an entity outside this run must not stay as its old owner wrote it.
      if (owner === undefined ? isIri(key) : !isInScope(owner)) leaving.push(key);
    }
    keys.put(LEAVING, leaving);
  }
  return survey;
}
