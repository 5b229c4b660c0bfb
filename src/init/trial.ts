import { resolve } from 'node:path';
import type { Environment } from '../config/environment.js';
import { loadConfig } from '../config/load.js';
import { Timings } from '../documents/timings.js';
import { compilePlans } from '../pipeline/compile.js';
import type { Store } from '../sparql/store.js';
import { EmbeddedTarget } from '../targets/embedded/target.js';

/**
 * Compiles a configuration, and builds the document of one key for each entity, in their order. Throws if it does not
 * compile, and gives a sentence for each document that fails. `store` is its default store, already loaded.
 */
export async function tryConfig(
  file: string,
  environment: Environment,
  store: Store,
  keys: string[],
): Promise<string[]> {
  const loaded = loadConfig(file, environment);
  // It opens its file only when it is read or written.
  const target = new EmbeddedTarget(resolve(loaded.config.state_dir));
  try {
    const plans = await compilePlans(target, { loaded, functions: {}, store: () => ({ store, pageSize: Infinity }) });
    const failures: string[] = [];
    for (const [i, entity] of plans.flatMap(({ entities }) => entities).entries()) {
      const [built] = await entity.build(keys.slice(i, i + 1), new Timings());
      if (built && 'error' in built)
        failures.push(`A trial of ${keys[i]} failed: ${built.error.message} ${built.error.remedy}`);
    }
    return failures;
  } finally {
    await target.close();
  }
}
