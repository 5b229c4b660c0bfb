import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import type { Run } from './run.js';
import type { Updates } from './updates.js';
import { Writer } from './writer.js';

/** Makes one index agree with the store about one legal IRI, searchable on return. */
export function indexOne(run: Run, plan: IndexPlan, updates: Updates, uri: string): Promise<void> {
  return updates.apply(uri, async () => {
    const owners = await findOwners(plan, [uri]);
    // A removal needs no mapping, so it goes through even where the index awaits a reset.
    const generation = await (owners.size > 0 ? plan.index.open() : plan.index.live());
    if (!generation) return;
    await new Writer(run, plan, { generation }).sync([uri], owners);
    await generation.refresh();
  });
}
