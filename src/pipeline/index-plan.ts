import { OrchestratorError } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import type { FieldModel } from '../shapes/model.js';
import type { Index, IndexDefinition } from '../targets/target.js';
import { suggest } from '../util/text.js';
import type { Entity } from './entity.js';

/** An index and the entities that write to it, in the order of the configuration. */
export interface IndexPlan {
  definition: IndexDefinition;
  index: Index;
  entities: Entity[];
  model: FieldModel;
}

/** The index of an entity, or every index. */
export function findEntity(plans: IndexPlan[], name: string | undefined): { plans: IndexPlan[]; entity?: Entity } {
  if (name === undefined) return { plans };
  for (const plan of plans) {
    const entity = plan.entities.find((one) => one.name === name);
    if (entity) return { plans: [plan], entity };
  }
  const names = plans.flatMap(({ entities }) => entities.map((one) => one.name));
  const message = `There is no entity ${JSON.stringify(name.slice(0, 100))}.`;
  throw new OrchestratorError('entity_unknown', message, suggest(name, names, 'entities'));
}

/** Asks the store who owns each of some keys now: the last listed entity that selects it. */
export async function findOwners({ entities }: IndexPlan, keys: string[]): Promise<Map<string, Entity>> {
  const owners = new Map<string, Entity>();
  for (const entity of entities.toReversed()) {
    const open = keys.filter((key) => !owners.has(key) && isIri(key));
    if (open.length === 0) break;
    const selected = await entity.selection.among(open);
    for (const key of open) if (selected.has(key)) owners.set(key, entity);
  }
  return owners;
}
