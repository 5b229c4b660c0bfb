import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { updateData } from '../../test/servers/load.js';
import { request } from '../../test/support/search.js';
import { datasetUri } from '../catalog/expected.js';
import { catalogConfig, prepareCatalog } from '../catalog/prepare.js';
import { number, progress } from '../format.js';
import type { Lab } from '../lab.js';
import { type Setting, settle, startNode } from '../measure.js';
import type { Outcome } from '../results.js';
import { repeat, yardstick } from '../runs.js';
import { median, percentile } from '../statistics.js';

const WARM_CALLS = 50;
const CALLS = 200;
const UPDATE_PAUSE_MS = 50;
const HEALTH_PAUSE_MS = 20;
/** A prime, so that successive updates are spread over the catalog. */
const STRIDE = 7919;

async function withService<Value>(lab: Lab, setting: Setting, use: (url: string) => Promise<Value>): Promise<Value> {
  const { child, ended } = startNode(
    [lab.options.cli, 'serve', '--port', '0', '--config', catalogConfig(lab)],
    setting,
  );
  const log = text(child.stderr);
  try {
    const url = await new Promise<string>((resolve, reject) => {
      let printed = '';
      child.stdout.on('data', (chunk) => {
        printed += chunk;
        const match = /(http:\S+)\s/.exec(printed);
        if (match) resolve(match[1]);
      });
      log.then((errors) => reject(new Error(`serve ended: ${errors}`)), reject);
    });
    return await use(url);
  } finally {
    child.kill();
    await ended;
  }
}

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Takes samples, with pauses between them, until `work` ends. */
async function sampleDuring(work: Promise<unknown>, pauseMs: number, sample: () => Promise<number>) {
  const ended = work.then(() => true);
  const samples: number[] = [];
  do samples.push(await sample());
  while (!(await Promise.race([ended, sleep(pauseMs, false)])));
  return samples;
}

export async function latency(lab: Lab): Promise<Outcome> {
  const { count } = lab.options;
  const setting = await prepareCatalog(lab, 'oxigraph');
  // A refresh for each document is work that the passes in bulk have not warmed.
  await yardstick(setting, 'serial', Math.min(count, CALLS));

  const figures = await withService(lab, setting, async (url) => {
    let edits = 0;
    /** The dataset is changed first, so that the call has something to write. */
    async function indexOne(): Promise<number> {
      const uri = datasetUri((++edits * STRIDE) % count);
      const keyword = `<${uri}> <http://www.w3.org/ns/dcat#keyword> "edit ${edits}"@en`;
      await updateData('oxigraph', setting.store.url, `INSERT DATA { ${keyword} }`);
      return milliseconds(async () => {
        const { counts } = await request(url, 'POST', '/index-one', { uri });
        if (counts.written !== 1) throw new Error(`index-one of a changed dataset counted ${JSON.stringify(counts)}`);
      });
    }
    async function indexAll(query: string): Promise<void> {
      const { status, error } = await request(url, 'POST', `/index-all?wait=true&${query}`, {});
      if (status !== 'succeeded') throw new Error(`index-all ended as ${status}: ${error?.message}`);
    }

    progress('timing index-one');
    await indexAll('reset=false');
    lab.forget('oxigraph');
    await repeat(Math.min(count, WARM_CALLS), indexOne);
    await settle(setting);
    const idle = await repeat(Math.min(count, CALLS), indexOne);
    const rebuild = indexAll('reset=true');
    const [busy, health] = await Promise.all([
      sampleDuring(rebuild, UPDATE_PAUSE_MS, indexOne),
      sampleDuring(rebuild, HEALTH_PAUSE_MS, () => milliseconds(() => request(url, 'GET', '/health'))),
    ]);
    return { idle, busy, health };
  });
  const serial = 1000 / (await yardstick(setting, 'serial', Math.min(count, CALLS))).rate;

  const row = (name: string, samples: number[]) => ({
    Request: name,
    Calls: number(samples.length),
    'Median ms': number(median(samples), 1),
    '95th percentile': number(percentile(samples, 95), 1),
    Slowest: number(Math.max(...samples), 1),
  });
  return {
    rows: [
      row('`POST /index-one`, idle', figures.idle),
      row('`POST /index-one`, during a rebuild', figures.busy),
      row('`GET /health`, during a rebuild', figures.health),
    ],
    note: `The serial script spent a mean of ${number(serial, 1)} ms on a document, with the servers otherwise idle.
Each index-one followed a change in Oxigraph and wrote its document. The rebuild had ${number(count)} datasets.`,
    figures: { ...figures, serial },
  };
}
