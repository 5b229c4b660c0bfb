import type { Preview } from '../api.js';
import { jsonOf } from '../documents/document.js';
import { Timings } from '../documents/timings.js';
import type { TracedQuery } from '../documents/trace.js';
import { type Built, type Entity, Failed } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';

/** Builds one document and writes nothing. Without an entity, it is that of the first owner of the URI. */
export async function preview(plans: IndexPlan[], uri: string, named?: Entity): Promise<Preview> {
  const timings = new Timings();
  for (const plan of plans) {
    const owner = (await timings.during('select', () => findOwners(plan, [uri]))).get(uri);
    if (named) {
      const selected = owner === named || (await named.selection.among([uri])).has(uri);
      const result = await buildOne(plan, named, uri, selected, timings);
      if (owner && owner !== named) {
        result.warnings.push({
          code: 'not_owner',
          message: `The index gets the document of ${owner.name}, which owns this URI.`,
        });
      }
      return result;
    }
    if (owner) return buildOne(plan, owner, uri, true, timings);
  }
  const [plan] = plans;
  const [only, other] = plans.flatMap(({ entities }) => entities);
  if (plan && only && !other) return buildOne(plan, only, uri, false, timings);
  const warning = { code: 'not_selected', message: 'No entity selects this URI. Name one to see what it would build.' };
  return { selected: false, document: null, queries: [], timings: timings.toJSON(), warnings: [warning] };
}

export async function buildOne(
  { index }: IndexPlan,
  entity: Entity,
  uri: string,
  selected: boolean,
  timings = new Timings(),
): Promise<Preview> {
  const { name, text } = entity.selection.query;
  const queries: TracedQuery[] = [{ name, query: text }];
  const built = (await entity.build([uri], timings, (query) => queries.push(query)))[0] as Built | Failed;
  const common = { selected, entity: entity.name };
  if (built instanceof Failed)
    return {
      ...common,
      document: null,
      queries,
      timings: timings.toJSON(),

      warnings: [],
      error: built.error.toJSON(),
    };
  const { parts, warnings } = timings.of('seal', () => index.seal(built.draft));
  const leftOut = [...built.leftOut].map((predicate) => ({
    code: 'left_out',
    message: `No shape allows <${predicate}>.`,
  }));
  return {
    ...common,
    document: JSON.parse(jsonOf({ parts })),
    queries,
    timings: timings.toJSON(),
    warnings: [...built.warnings, ...warnings, ...leftOut],
  };
}
