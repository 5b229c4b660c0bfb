import { FACTOR, rebuilds } from '../catalog/rebuilds.js';
import { times } from '../format.js';
import type { Lab } from '../lab.js';
import type { Outcome } from '../results.js';
import { highestPeak, rateColumns, usageColumns } from '../runs.js';
import { medianOf } from '../statistics.js';
import { labelledConfig } from './fields.js';

export async function scale(lab: Lab): Promise<Outcome> {
  const { count, rounds } = lab.options;
  const small = await rebuilds(lab, count, rounds);
  const large = await rebuilds(lab, count * FACTOR, 1);
  const labelled = await rebuilds(lab, count * FACTOR, 1, labelledConfig(lab));
  const rows = [small, large, labelled].map((runs) => ({
    Fields: runs === labelled ? 'labels and ancestors' : '',
    ...rateColumns(runs),
    'Rate to the first': times(medianOf(runs, 'rate') / medianOf(small, 'rate')),
    'Memory to the first': times(highestPeak(runs) / highestPeak(small)),
    ...usageColumns(runs),
  }));
  const note = `Whole \`index-all --reset\` commands, from Oxigraph into OpenSearch without an earlier index.
The first row is the median of ${rounds}, the others one run.`;
  return { rows, note, figures: { small, large, labelled } };
}
