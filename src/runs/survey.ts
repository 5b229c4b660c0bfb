import type { Entity } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import type { Listed, Reader } from '../targets/target.js';
import { chunks } from '../util/collections.js';
import { ownTurn, readAhead } from '../util/concurrency.js';
import { countStored, type Removals } from './guards.js';
import type { IndexJob } from './job.js';
import type { KeySet } from './key-set.js';
import type { Run } from './run.js';

/** Lists beside those of the entities, none of which has a line break in its name. */
export const LEAVING = '\nleaving';
export const FOREIGN = '\nforeign';

/** Saving more would keep the service from answering. */
const KEYS_AT_ONCE = 5000;

export interface Survey {
  /** By the entity that wrote them. */
  removals: Map<string, Removals>;
  live: number;
  /** Documents that we neither wrote nor select. */
  foreign: number;
}

/**
 * Puts each selected key in the list of its owner and counts it. With `live`, it holds the stored documents against
 * the selection, and asks the store again about each one that the selection lacks: that joins its owner's list if
 * paging missed it, and otherwise `LEAVING` or `FOREIGN`.
 */
export async function takeStock(
  run: Run,
  job: IndexJob,
  keys: KeySet,
  live?: Reader,
  { limit = Infinity, notesHashes = false } = {},
): Promise<Survey> {
  const { tally } = run;
  for (const entity of job.plan.entities) {
    const skipped = await run.step(() => run.timings.during('select', () => selectKeys(run, entity, keys)));
    if (skipped === 0 || !job.scope.includes(entity)) continue;
    tally.count(entity.name, 'skipped', skipped);
    const message = 'The select gives a blank node or a literal, which cannot be indexed.';
    tally.warn(entity.name, { code: 'not_an_iri', message }, undefined, skipped);
  }
  const survey = await run.step(() =>
    run.timings.during('survey', () => surveyLive(run, job, keys, live, notesHashes)),
  );
  for (const { name } of job.scope) {
    const size = Math.min(keys.size(name), limit);
    if (size === 0)
      tally.warn(name, { code: 'nothing_selected', message: 'The select gives no URI that this entity owns.' });
    tally.count(name, 'selected', size);
  }
  return survey;
}

/** Gives the number of selected values that are no keys. */
async function selectKeys(run: Run, entity: Entity, keys: KeySet): Promise<number> {
  let skipped = 0;
  for await (const page of readAhead(entity.selection.pages())) {
    run.signal.throwIfAborted();
    for (const some of chunks(page.keys, KEYS_AT_ONCE)) {
      keys.put(entity.name, some);
      await ownTurn();
    }
    skipped += page.skipped;
  }
  return skipped;
}

async function surveyLive(
  run: Run,
  { plan, scope }: IndexJob,
  keys: KeySet,
  live: Reader | undefined,
  notesHashes: boolean,
): Promise<Survey> {
  const survey: Survey = { removals: new Map(), live: 0, foreign: 0 };
  const isInScope = (name: string): boolean =>
    scope.length === plan.entities.length || scope.some((entity) => entity.name === name);
  for await (const stamps of live ? readAhead(live.scan()) : []) {
    run.signal.throwIfAborted();
    // After an outage the survey starts again, and finds its own lists.
    const owners = new Map(
      [...keys.listsOf(stamps.map(({ key }) => key))].filter(([, list]) => list !== LEAVING && list !== FOREIGN),
    );
    const doubtful = stamps.filter(({ key, entity }) => !owners.has(key) && (!entity || isInScope(entity)));
    for (const [key, owner] of await findOwners(
      plan,
      doubtful.map(({ key }) => key),
    )) {
      keys.put(owner.name, [key]);
      owners.set(key, owner.name);
    }

    const [leaving, foreign]: [string[], string[]] = [[], []];
    for (const { key, entity } of stamps) {
      const owner = owners.get(key);
      if (!entity && owner === undefined) foreign.push(key);
      if (!entity || !isInScope(entity)) continue;
      countStored(survey.removals, entity, owner === undefined);
      // A document that passed to an entity outside this run must not stay as its old owner wrote it.
      if (owner === undefined || !isInScope(owner)) leaving.push(key);
    }
    if (notesHashes) keys.noteHashes(stamps);
    keys.put(LEAVING, leaving);
    keys.put(FOREIGN, foreign);
    survey.live += stamps.length;
    survey.foreign += foreign.length;
  }
  return survey;
}

/**
 * Without a selection at hand, asks the store about each stored document, or those that `among` knows, and gives what
 * the removal guard needs.
 */
export async function reviewStored(
  plan: IndexPlan,
  reader: Reader | undefined,
  onPage: (stamps: Listed[], owners: Map<string, Entity>) => void,
  among?: (keys: string[]) => Map<string, unknown>,
): Promise<Removals[]> {
  const groups = new Map<string, Removals>();
  const whole = { of: plan.index.name, live: 0, removed: 0, emptied: 0 };
  for await (const stamps of reader?.scan() ?? []) {
    const keys = stamps.map(({ key }) => key);
    const asked = new Set(among?.(keys).keys() ?? keys);
    const owners = await findOwners(plan, [...asked]);
    for (const { key, entity } of stamps) if (entity) countStored(groups, entity, asked.has(key) && !owners.has(key));
    whole.live += stamps.length;
    whole.removed += asked.size - owners.size;
    onPage(stamps, owners);
  }
  return [...groups.values(), whole];
}
