import type { EntityInfo, FacetInfo } from '../api.js';
import type { IndexSchema } from '../documents/schema.js';
import { Planner } from './plan.js';
import { parseSearch } from './request.js';

export type Choices = Pick<EntityInfo, 'languages' | 'facets' | 'sorts'>;

/** What a search form can offer for an index. It comes from the plan of an empty search, so all of it works. */
export function choicesOf(schema: IndexSchema): Choices {
  const planner = new Planner(schema, parseSearch({}));
  const counted = new Map(planner.query()?.counts.map(({ field, of }) => [field, of]));
  const facets = [...counted].map(([field, { isTree, type }]): FacetInfo => ({ field, type: isTree ? 'tree' : type }));
  return { languages: [...schema.languages], facets, sorts: planner.sortable };
}
