import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { checkDocuments, checkIndex } from '../catalog/check.js';
import { catalogConfig, catalogFiles, prepareCatalog } from '../catalog/prepare.js';
import { deriveConfiguration } from '../configuration.js';
import { progress, type Row, times } from '../format.js';
import type { Lab } from '../lab.js';
import { measure } from '../measure.js';
import { type HttpStore, STORES, type Store } from '../options.js';
import type { Outcome } from '../results.js';
import { type Run, rateColumns, rebuild, repeat, usageColumns, yardstick } from '../runs.js';
import { medianOf } from '../statistics.js';

export const INDEXERS = {
  ours: 'Index Orchestrator',
  batched: 'Batched script',
  concurrent: 'Concurrent script',
  serial: 'Serial script',
};
type Runs = Partial<Record<keyof typeof INDEXERS, Run[]>>;
export type Headline = Partial<Record<Store, Runs>>;

const SERIAL_COUNT = 150;
const CONCURRENT_COUNT = 600;
const EMBEDDED_SAMPLE = 100;

async function overHttp(lab: Lab, name: HttpStore): Promise<Runs> {
  const { count, rounds } = lab.options;
  const setting = await prepareCatalog(lab, name);
  progress(`timing ${name}`);
  const ours: Run[] = [];
  const batched: Run[] = [];
  await repeat(rounds, async () => {
    ours.push(await rebuild(lab, setting, catalogConfig(lab), count));
    batched.push(await yardstick(setting, 'batched', count));
  });
  const concurrent = [await yardstick(setting, 'concurrent', Math.min(count, CONCURRENT_COUNT))];
  const serial = [await yardstick(setting, 'serial', Math.min(count, SERIAL_COUNT))];
  await checkIndex(lab, setting.search.url);
  if (name !== 'oxigraph') await lab.stop(name);
  return { ours, batched, concurrent, serial };
}

async function embedded(lab: Lab): Promise<Runs> {
  const { count, cli } = lab.options;
  const setting = { cwd: mkdtempSync(join(lab.folder, 'embedded-')) };
  let without: string[] = [];
  const config = deriveConfiguration(catalogConfig(lab), join(setting.cwd, 'config.yaml'), (config, entity) => {
    config.sparql = { files: [catalogFiles(lab, count).triples] };
    config.elasticsearch = undefined;
    without = entity.facets.filter(({ path }) => path).map(({ name }) => name);
    entity.facets = entity.facets.filter(({ path }) => !path);
  });
  progress('timing the embedded store and index');
  const ours = [await rebuild(lab, setting, config, count)];
  const { stdout } = await measure([cli, 'search', '--json', '--limit', String(EMBEDDED_SAMPLE)], setting);
  const { total, hits } = JSON.parse(stdout);
  if (total !== count) throw new Error(`The embedded index has ${total} of ${count}`);
  checkDocuments(
    lab,
    hits.map(({ document }) => document),
    without,
  );
  return { ours };
}

function rowsOf(store: Store, all: Runs): Row[] {
  return Object.entries(all).map(([indexer, runs]) => ({
    Store: STORES[store],
    Indexer: INDEXERS[indexer],
    ...rateColumns(runs),
    'Ours to this': indexer === 'ours' ? '' : times(medianOf(all.ours ?? [], 'rate') / medianOf(runs, 'rate')),
    ...usageColumns(runs),
  }));
}

export async function headline(lab: Lab): Promise<Outcome> {
  const { stores, rounds } = lab.options;
  const figures: Headline = {};
  for (const store of stores) figures[store] = await (store === 'embedded' ? embedded(lab) : overHttp(lab, store));
  const note = [
    `Medians of ${rounds} alternating rounds into OpenSearch; a row without a spread is one run.`,
    'Ours is the whole `index-all --reset` command. A script is timed by itself, without its start.',
    'All our documents in OpenSearch were checked against the generated files.',
    ...(figures.embedded
      ? [
          'The embedded run includes loading the data, writes to the embedded index and lacks the two Elasticsearch',
          `facets; up to ${EMBEDDED_SAMPLE} of its documents were checked.`,
        ]
      : []),
  ].join('\n');
  return { rows: stores.flatMap((store) => rowsOf(store, figures[store] ?? {})), note, figures };
}
