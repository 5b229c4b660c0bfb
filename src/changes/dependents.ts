import type { IndexPlan } from '../pipeline/index-plan.js';
import type { Addition } from './queue.js';
import { passItem } from './waiting.js';

/** The work for the entities that read the documents of some others: those of some keys, or all. */
export function dependentWork(plans: IndexPlan[], changed: string[], keys?: string[]): Addition[] {
  return plans.flatMap(({ index: { name: index }, entities }) => {
    // Within one index the same key would set itself off again.
    const isOwn = entities.some(({ name }) => changed.includes(name));
    return entities
      .filter(({ dependencies }) => dependencies.entities.some((name) => changed.includes(name)))
      .map(
        ({ name, dependencies }): Addition =>
          keys && dependencies.isByKey && !isOwn
            ? { index, lane: 'direct', texts: keys }
            : { index, lane: 'pass', texts: [passItem(name)] },
      );
  });
}
