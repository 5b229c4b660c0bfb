import { deleteIndices, request } from '../../test/support/search.js';
import type { Lab } from '../lab.js';
import { type Run, rebuild, repeat } from '../runs.js';
import { catalogConfig, INDEX, prepareCatalog } from './prepare.js';

/** How many times the usual count the large catalog has. */
export const FACTOR = 10;

export async function rebuilds(lab: Lab, count: number, rounds: number, config = catalogConfig(lab)): Promise<Run[]> {
  const setting = await prepareCatalog(lab, 'oxigraph', count);
  return repeat(rounds, async () => {
    // The large run has no earlier index to replace, so the small ones get none either.
    await deleteIndices(setting.search.url, INDEX);
    const run = await rebuild(lab, setting, config, count);
    const found = (await request(setting.search.url, 'GET', `/${INDEX}/_count`)).count;
    if (found !== count) throw new Error(`${INDEX} has ${found} of ${count}`);
    return run;
  });
}
