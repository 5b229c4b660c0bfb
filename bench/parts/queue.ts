import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { faultyProxy } from '../../test/chaos/proxy.js';
import { startValkey } from '../../test/servers/valkey.js';
import { deleteIndices, request } from '../../test/support/search.js';
import { catalogConfig, INDEX, prepareCatalog } from '../catalog/prepare.js';
import { FACTOR } from '../catalog/rebuilds.js';
import { deriveConfiguration } from '../configuration.js';
import { number, type Row, times } from '../format.js';
import type { Lab } from '../lab.js';
import { type Setting, startNode } from '../measure.js';
import { cpuSeconds } from '../proc.js';
import type { Outcome } from '../results.js';
import { highestPeak, type Run, rateColumns, rebuild, repeat } from '../runs.js';
import { medianOf } from '../statistics.js';

/** With these, four workers stay well under what two cores can do, so that the store's latency is the limit. */
const SLOW = { latencyMs: 500, batchSize: 20 };

interface SharedRun extends Run {
  workerCpu: number;
  queueCpu: number;
  /** The most that Valkey held, beyond what it does when empty. */
  queueMegabytes: number;
}

async function checkedRebuild(lab: Lab, setting: Setting, config: string, count: number): Promise<Run> {
  const url = setting.search?.url;
  await deleteIndices(url, INDEX);
  const run = await rebuild(lab, setting, config, count);
  const found = (await request(url, 'GET', `/${INDEX}/_count`)).count;
  if (found !== count) throw new Error(`${INDEX} has ${found} of ${count}`);
  return run;
}

/** A rebuild that the command leads, with a new Valkey and new workers. */
async function sharedRebuild(
  lab: Lab,
  setting: Setting,
  count: number,
  workers: number,
  batchSize?: number,
): Promise<SharedRun> {
  const valkey = await startValkey();
  const redis = new Redis(valkey.url);
  const config = deriveConfiguration(catalogConfig(lab), join(lab.folder, `${randomUUID()}.yaml`), (whole) => {
    whole.queue = { url: valkey.url };
    whole.indexing.orchestrator.batch_size = batchSize;
  });
  const started = Array.from({ length: workers }, () =>
    startNode([lab.options.cli, 'worker', '--config', config], setting),
  );
  const held = async (name: string) =>
    Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(await redis.info('memory'))?.[1]) / 1e6;
  try {
    const empty = await held('used_memory');
    await Promise.all(started.map(({ child, ended }) => Promise.race([once(child.stdout, 'data'), ended])));
    const spent = () => started.reduce((sum, { child }) => sum + cpuSeconds(child.pid), 0);
    const before = spent();
    const run = await checkedRebuild(lab, setting, config, count);
    const workerCpu = spent() - before;
    if (workerCpu < run.cpu / 2) throw new Error('The command did the batches itself');
    return {
      ...run,
      workerCpu,
      queueCpu: cpuSeconds(valkey.pid),
      queueMegabytes: (await held('used_memory_peak')) - empty,
    };
  } finally {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
    redis.disconnect();
    await valkey.stop();
  }
}

function rowOf(what: string, runs: (Run | SharedRun)[], base: Run[]): Row {
  const shared = runs as SharedRun[];
  return {
    Rebuild: what,
    ...rateColumns(runs),
    Ratio: runs === base ? '' : times(medianOf(runs, 'rate') / medianOf(base, 'rate')),
    'Command MB': number(highestPeak(runs)),
    'Valkey MB': number(Math.max(...shared.map(({ queueMegabytes }) => queueMegabytes)), 1),
    'CPU s: command': number(medianOf(runs, 'cpu'), 1),
    'CPU s: workers': number(medianOf(shared, 'workerCpu'), 1),
    'CPU s: Valkey': number(medianOf(shared, 'queueCpu'), 1),
    'CPU s: store': number(medianOf(runs, 'storeCpu'), 1),
    'CPU s: search': number(medianOf(runs, 'searchCpu'), 1),
  };
}

export async function queue(lab: Lab): Promise<Outcome> {
  const { count, rounds } = lab.options;
  const setting = await prepareCatalog(lab, 'oxigraph');
  const [alone, shared]: Run[][] = [[], []];
  await repeat(rounds, async () => {
    alone.push(await checkedRebuild(lab, setting, catalogConfig(lab), count));
    shared.push(await sharedRebuild(lab, setting, count, 1));
  });

  const proxy = await faultyProxy(setting.store.url, () => 'stall', SLOW.latencyMs);
  const slow = { ...setting, store: { ...setting.store, url: proxy.url } };
  const one = [await sharedRebuild(lab, slow, count, 1, SLOW.batchSize)];
  const four = [await sharedRebuild(lab, slow, count, 4, SLOW.batchSize)];
  await proxy.close();

  const large = [await sharedRebuild(lab, await prepareCatalog(lab, 'oxigraph', count * FACTOR), count * FACTOR, 1)];
  const rows = [
    rowOf('One process', alone, alone),
    rowOf('One worker', shared, alone),
    rowOf('One worker, ten times the size', large, shared),
    rowOf('Slow store, one worker', one, one),
    rowOf('Slow store, four workers', four, one),
  ];
  const note = `Whole \`index-all --reset\` commands from Oxigraph into OpenSearch, each with a new Valkey and new workers.
The first two rows are medians of ${rounds} alternating rounds. The slow store answers ${SLOW.latencyMs} ms late, to batches of ${SLOW.batchSize}.`;
  return { rows, note, figures: rows };
}
