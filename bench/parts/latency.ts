import { updateData } from '../../test/servers/load.js';
import { request } from '../../test/support/search.js';
import { spreadDataset } from '../catalog/expected.js';
import { prepareCatalog } from '../catalog/prepare.js';
import { number, progress } from '../format.js';
import type { Lab } from '../lab.js';
import { settle } from '../measure.js';
import type { Outcome } from '../results.js';
import { repeat, yardstick } from '../runs.js';
import { latencyColumns, milliseconds, sampleDuring } from '../samples.js';
import { indexAllIn, withService } from '../service.js';

const WARM_CALLS = 50;
const CALLS = 200;
const UPDATE_PAUSE_MS = 50;
const HEALTH_PAUSE_MS = 20;

export async function latency(lab: Lab): Promise<Outcome> {
  const { count } = lab.options;
  const setting = await prepareCatalog(lab, 'oxigraph');
  // A refresh for each document is work that the passes in bulk have not warmed.
  await yardstick(setting, 'serial', Math.min(count, CALLS));

  const figures = await withService(lab, setting, async ({ url }) => {
    let edits = 0;
    /** The dataset is changed first, so that the call has something to write. */
    async function indexOne(): Promise<number> {
      const uri = spreadDataset(++edits, count);
      const keyword = `<${uri}> <http://www.w3.org/ns/dcat#keyword> "edit ${edits}"@en`;
      await updateData('oxigraph', setting.store.url, `INSERT DATA { ${keyword} }`);
      return milliseconds(async () => {
        const { counts } = await request(url, 'POST', '/index-one', { uri });
        if (counts.written !== 1) throw new Error(`index-one of a changed dataset counted ${JSON.stringify(counts)}`);
      });
    }

    progress('timing index-one');
    await indexAllIn(url, false);
    lab.forget('oxigraph');
    await repeat(Math.min(count, WARM_CALLS), indexOne);
    await settle(setting);
    const idle = await repeat(Math.min(count, CALLS), indexOne);
    const rebuild = indexAllIn(url, true);
    const [busy, health] = await Promise.all([
      sampleDuring(rebuild, UPDATE_PAUSE_MS, indexOne),
      sampleDuring(rebuild, HEALTH_PAUSE_MS, () => milliseconds(() => request(url, 'GET', '/health'))),
    ]);
    return { idle, busy, health };
  });
  const serial = 1000 / (await yardstick(setting, 'serial', Math.min(count, CALLS))).rate;

  const row = (name: string, samples: number[]) => ({ Request: name, ...latencyColumns(samples) });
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
