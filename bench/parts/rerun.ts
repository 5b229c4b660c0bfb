import { join } from 'node:path';
import { countWrites } from '../catalog/check.js';
import { catalogConfig, prepareCatalog } from '../catalog/prepare.js';
import { deriveConfiguration } from '../configuration.js';
import { number, times } from '../format.js';
import type { Lab } from '../lab.js';
import { measure } from '../measure.js';
import type { Outcome } from '../results.js';
import { indexAll, type Run, rateColumns, rebuild, repeat, usageColumns } from '../runs.js';
import { medianOf } from '../statistics.js';

const HELP_RUNS = 9;

export async function rerun(lab: Lab): Promise<Outcome> {
  const { count, rounds, cli } = lab.options;
  const setting = await prepareCatalog(lab, 'oxigraph');
  const config = catalogConfig(lab);
  const validating = deriveConfiguration(config, join(lab.folder, 'validating.yaml'), (_, entity) => {
    entity.validate = 'warn';
  });

  const rebuilt: Run[] = [];
  const unchanged: Run[] = [];
  const validated: Run[] = [];
  await repeat(rounds, async () => {
    validated.push(await rebuild(lab, setting, validating, count));
    rebuilt.push(await rebuild(lab, setting, config, count));
    const before = await countWrites(setting.search.url);
    const run = await indexAll(lab, setting, config);
    if ((await countWrites(setting.search.url)) !== before) throw new Error('An unchanged rerun wrote to the index');
    const { counts } = run.report;
    if (counts.unchanged !== count || counts.written > 0 || counts.deleted > 0)
      throw new Error(`An unchanged rerun counted ${JSON.stringify(counts)}`);
    unchanged.push(run);
  });
  const help = await repeat(HELP_RUNS, async () => (await measure([cli, '--help'], { cwd: lab.folder })).usage);

  const row = (name: string, runs: Run[]) => ({
    Run: name,
    Seconds: number(medianOf(runs, 'seconds'), 2),
    ...rateColumns(runs),
    'Rate to the rebuild': times(medianOf(runs, 'rate') / medianOf(rebuilt, 'rate')),
    ...usageColumns(runs),
  });
  return {
    rows: [
      row('Rebuild', rebuilt),
      row('Unchanged rerun', unchanged),
      row('Rebuild with `validate: warn`', validated),
      { Run: '`--help`', Seconds: number(medianOf(help, 'seconds'), 2) },
    ],
    note: `Whole commands, from Oxigraph into OpenSearch; medians of ${rounds} rounds. The reruns wrote nothing.`,
    figures: { rebuilt, unchanged, validated, help },
  };
}
