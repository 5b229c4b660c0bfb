import { hasCode, OrchestratorError } from '../errors.js';
import { getOrAdd } from '../util/collections.js';
import type { Result } from './tally.js';

export const MOST_REMOVALS_UNASKED = 100;
const MOST_REFUSALS_IN_A_ROW = 500;
const MOST_FAILURES = 0.01;

/** Of the live documents of one entity or index, how many a run would take away. */
export interface Removals {
  /** As messages name it. */
  of: string;
  live: number;
  removed: number;
  /** Those that would be left without data. */
  emptied: number;
}

/** Counts one stored document for the entity that wrote it. */
export function countStored(groups: Map<string, Removals>, entity: string, isRemoved: boolean): void {
  const removals = getOrAdd(groups, entity, () => ({ of: `the entity ${entity}`, live: 0, removed: 0, emptied: 0 }));
  removals.live++;
  if (isRemoved) removals.removed++;
}

/** A selection that shrinks this much is more often a store that lost its data than a catalogue that did. */
export function checkRemovals(groups: Removals[]): void {
  for (const { of, live, emptied, ...group } of groups) {
    const removed = group.removed + emptied;
    const isAll = removed > 0 && removed === live;
    if (!isAll && (removed <= live / 2 || removed <= MOST_REMOVALS_UNASKED)) continue;
    throw new OrchestratorError(
      'removal_refused',
      `${isAll ? 'All' : `${removed} of the`} ${live} documents of ${of} are no longer selected or have no data, so none was removed or emptied.`,
      'Check the store, the select and the CONSTRUCT. If they should go, run again with --force.',
    );
  }
}

export function checkFailures(index: string, failed: number, selected: number): void {
  if (failed <= selected * MOST_FAILURES) return;
  throw new OrchestratorError(
    'too_many_failures',
    `${failed} of ${selected} documents failed, which is over ${MOST_FAILURES * 100}%, so ${index} was not replaced.`,
    'Mend the failures and retry this run, which builds only them. Or accept them with --force.',
  );
}

/** Stops a run whose store refuses everything, where isolating each key would take days and find nothing. */
export class StoreWatch {
  private inARow = 0;

  check(results: Result[]): void {
    for (const { outcome } of results) {
      const refusal =
        typeof outcome === 'object' && hasCode(outcome.error, 'store_refused', 'answer_cut') && outcome.error;
      this.inARow = refusal ? this.inARow + 1 : 0;
      if (!refusal || this.inARow < MOST_REFUSALS_IN_A_ROW) continue;
      const message = `The store failed ${this.inARow} documents in a row. The last: ${refusal.message}`;
      throw new OrchestratorError('too_many_failures', message, `${refusal.remedy} Then retry this run.`);
    }
  }
}
