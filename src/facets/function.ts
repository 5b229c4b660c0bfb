import pLimit from 'p-limit';
import { messageOf, OrchestratorError, type Outcome } from '../errors.js';
import type { JsonObject } from '../util/json.js';
import { excerpt } from '../util/text.js';
import { type Facet, type FacetValue, valueAt } from './facet.js';
import type { FacetFunction } from './signature.js';

const CALLS_IN_FLIGHT = 16;

export function functionFacet(name: string, entity: string, compute: FacetFunction, timeoutMs = 60_000): Facet {
  const path = name.split('.');
  const limit = pLimit(CALLS_IN_FLIGHT);

  async function call(uri: string, node: JsonObject): Promise<Outcome<FacetValue[]>> {
    let timer: NodeJS.Timeout | undefined;
    try {
      const late = new Promise((_, reject) => {
        timer = setTimeout(() => reject(new Error(`no result in ${timeoutMs} ms (\`timeout\`)`)), timeoutMs);
      });
      const value = await Promise.race([compute(uri, { entity, document: structuredClone(node) }), late]);
      return valueAt(path, JSON.parse(JSON.stringify(value) ?? 'null'));
    } catch (error) {
      const message = `The function of the facet "${name}" failed: ${excerpt(messageOf(error))}`;
      const remedy = 'Correct the function, or make the facet `optional`.';
      return new OrchestratorError('facet_failed', message, remedy).with({ cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    name,
    outputs: [{ path, schema: { type: 'json' } }],
    async run(keys, { collected }) {
      const calls = (await collected()).map((shaped, position) =>
        shaped instanceof OrchestratorError ? [] : limit(call, keys[position] as string, shaped.node),
      );
      return Promise.all(calls);
    },
  };
}
