import { deleteIndices, request } from '../../test/support/search.js';
import { catalogConfig, INDEX, prepareCatalog } from '../catalog/prepare.js';
import { times } from '../format.js';
import type { Lab } from '../lab.js';
import type { Outcome } from '../results.js';
import { highestPeak, type Run, rateColumns, rebuild, repeat, usageColumns } from '../runs.js';
import { medianOf } from '../statistics.js';

const FACTOR = 10;

async function rebuilds(lab: Lab, count: number, rounds: number): Promise<Run[]> {
  const setting = await prepareCatalog(lab, 'oxigraph', count);
  return repeat(rounds, async () => {
    // The large run has no earlier index to replace, so the small ones get none either.
    await deleteIndices(setting.search.url, INDEX);
    const run = await rebuild(lab, setting, catalogConfig(lab), count);
    const found = (await request(setting.search.url, 'GET', `/${INDEX}/_count`)).count;
    if (found !== count) throw new Error(`${INDEX} has ${found} of ${count}`);
    return run;
  });
}

export async function scale(lab: Lab): Promise<Outcome> {
  const { count, rounds } = lab.options;
  const small = await rebuilds(lab, count, rounds);
  const large = await rebuilds(lab, count * FACTOR, 1);
  const rows = [small, large].map((runs) => ({
    ...rateColumns(runs),
    'Rate to the first': times(medianOf(runs, 'rate') / medianOf(small, 'rate')),
    'Memory to the first': times(highestPeak(runs) / highestPeak(small)),
    ...usageColumns(runs),
  }));
  const note = `Whole \`index-all --reset\` commands, from Oxigraph into OpenSearch without an earlier index.
The first row is the median of ${rounds}, the second one run.`;
  return { rows, note, figures: { small, large } };
}
