import { execFileSync } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { deleteIndices, request } from '../../test/support/search.js';
import { progress } from '../format.js';
import type { Lab } from '../lab.js';
import type { Setting } from '../measure.js';
import type { HttpStore } from '../options.js';
import { rebuild, repeat, yardstick } from '../runs.js';

export const INDEX = 'datacat.data';
const VIEWS = 'datacat.views';
/** Even, since a document takes two lines. */
const BULK_LINES = 40_000;

export const catalogConfig = (lab: Lab) => join(lab.options.workloads, 'catalog/config.yaml');

export function catalogFiles(lab: Lab, count: number): { triples: string; views: string } {
  return lab.once(`catalog of ${count}`, () => {
    const folder = join(lab.folder, `catalog-${count}`);
    progress(`generating ${count} datasets`);
    execFileSync(process.execPath, [join(import.meta.dirname, 'generate.mjs'), String(count), folder]);
    return { triples: join(folder, 'catalog.nt'), views: join(folder, 'views.ndjson') };
  });
}

/** Also deletes the index of an earlier catalog, which may have had another size. */
async function loadViews(url: string, file: string): Promise<void> {
  for (const prefix of [INDEX, VIEWS]) await deleteIndices(url, prefix);
  await request(url, 'PUT', `/${VIEWS}`, { mappings: { properties: { popularity: { type: 'double' } } } });
  const lines: string[] = [];
  const flush = async () => {
    const { errors } = await request(url, 'POST', `/${VIEWS}/_bulk?filter_path=errors`, lines.splice(0).join(''));
    if (errors) throw new Error(`${VIEWS} refused a document`);
  };
  for await (const line of createInterface({ input: createReadStream(file) })) {
    if (lines.push(`${line}\n`) === BULK_LINES) await flush();
  }
  if (lines.length > 0) await flush();
  await request(url, 'POST', `/${VIEWS}/_refresh`);
}

/** OpenSearch takes many passes to reach its speed, so it gets them once, from the first store that is asked for. */
async function warm(lab: Lab, setting: Setting, name: HttpStore): Promise<void> {
  const { count, warm: passes } = lab.options;
  if (passes === 0) return;
  progress(`warming ${name}`);
  const ours = () => rebuild(lab, setting, catalogConfig(lab), count);
  const first = await lab.once('warm opensearch', async () => {
    await repeat(passes, (i) => (i % 2 === 0 ? ours() : yardstick(setting, 'batched', count)));
    return name;
  });
  if (first === name) return;
  await ours();
  await yardstick(setting, 'batched', Math.ceil(count / 2));
}

/** Has a store and OpenSearch hold a catalog of `count` datasets. With the usual count, they are warmed too. */
export async function prepareCatalog(lab: Lab, name: HttpStore, count = lab.options.count): Promise<Required<Setting>> {
  const [search, store] = await Promise.all([
    lab.server('opensearch'),
    lab.server(name).then(() => lab.storeWith(name, catalogFiles(lab, count).triples)),
  ]);
  const { views } = catalogFiles(lab, count);
  await lab.fill(VIEWS, views, () => loadViews(search.url, views));
  const setting = { cwd: lab.folder, env: { WORKLOADS_DIR: lab.options.workloads }, store, search };
  if (count === lab.options.count) await lab.once(`warm ${name}`, () => warm(lab, setting, name));
  return setting;
}
