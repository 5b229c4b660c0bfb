import type { IndexPlan } from '../pipeline/index-plan.js';
import { compileBlueprint } from '../targets/elasticsearch/blueprint.js';
import type { JsonObject } from '../util/json.js';

/** The body of the request that would create an index on a search server, whichever target is configured. */
export function mappingOf({ definition }: IndexPlan): JsonObject {
  const { settings, mappings } = compileBlueprint(definition);
  return { settings, mappings: mappings as JsonObject };
}
