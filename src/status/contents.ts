import type { IndexPlan } from '../pipeline/index-plan.js';
import type { IndexStatus } from './api.js';

/** What the target holds under one name. */
export interface Contents extends Pick<IndexStatus, 'generations'> {
  /** By entity. */
  documents: Map<string, number>;
}

export async function contentsOf({ index, entities }: IndexPlan): Promise<Contents> {
  const generations = (await index.generations()).map(({ state, generation }) => [state, generation.name]);
  const counts = entities.map(async ({ name }): Promise<[string, number]> => {
    const { total } = await index.search({ entity: name, words: [], conditions: [], counts: [], offset: 0, limit: 0 });
    return [name, total];
  });
  return { generations: Object.fromEntries(generations), documents: new Map(await Promise.all(counts)) };
}
