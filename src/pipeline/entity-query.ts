import type { Coverage } from '../sparql/local/coverage.js';
import type { Reads } from '../sparql/reads/reads.js';
import type { Store } from '../sparql/store.js';
import { groupBy } from '../util/collections.js';

/** One SPARQL query of an entity, for those who ask what its documents depend on. */
export interface EntityQuery extends Reads {
  name: string;
  /** A `lookup` is not about the document's URI, but about each of its values that gets a label or ancestors. */
  role: 'select' | 'construct' | 'facet' | 'lookup';
  /** Not yet limited to the entity's graphs. */
  store: Store;
  /** What the entity's CONSTRUCT fetches of the same data. */
  coverage?: Coverage;
}

/** In groups that see the same data. */
export function byDataset(queries: EntityQuery[]): [EntityQuery, ...EntityQuery[]][] {
  return [...groupBy(queries, ({ store }) => store).values()].flatMap((some) => [
    ...groupBy(some, ({ dataset }) => dataset).values(),
  ]) as [EntityQuery, ...EntityQuery[]][];
}
