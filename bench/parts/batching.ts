import { deepStrictEqual } from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { allSources, deleteIndices } from '../../test/support/search.js';
import { deriveConfiguration } from '../configuration.js';
import { number, progress, spread, times } from '../format.js';
import type { Lab } from '../lab.js';
import { generateLibrary } from '../library/generate.js';
import type { Outcome } from '../results.js';
import { indexAll, type OurRun, repeat } from '../runs.js';
import { median } from '../statistics.js';

const INDEX = 'bench-batching';
const PROBE_DOCUMENTS = 200;
const SINGLE_SECONDS = 10;

interface Workload {
  name: string;
  config: string;
  /** Writes the data and returns its file. */
  data(): string;
  /** Puts in order what a query leaves unordered. */
  normalise?(document: any): void;
}

function workloads({ folder, options }: Lab): Workload[] {
  const write = (name: string, data: string | Buffer) => {
    writeFileSync(join(folder, name), data);
    return join(folder, name);
  };
  const unpack = (path: string) =>
    write(basename(path, '.gz'), gunzipSync(readFileSync(join(options.workloads, path))));
  return [
    {
      name: 'Belgium',
      config: join(options.workloads, 'belgium/config.yaml'),
      data: () => unpack('belgium/catalog.nt.gz'),
    },
    {
      name: 'PhySH',
      config: join(import.meta.dirname, '../../test/workloads/physh/config.yaml'),
      data: () => unpack('physh/physh.ttl.gz'),
    },
    {
      name: 'Library',
      config: join(import.meta.dirname, '../library/config.yaml'),
      data: () => write('library.ttl', generateLibrary(Math.ceil(options.count / 4))),
      normalise({ facets }) {
        facets.byline = facets.byline.split('; ').sort();
      },
    },
  ];
}

const ownRate = ({ documents, runSeconds }: OurRun) => documents / runSeconds;
/** A limited run selects every key, which is not the cost of its few documents. */
const limitedRate = ({ documents, runSeconds, report }: OurRun) =>
  documents / (runSeconds - (report.timings.steps.select ?? 0) / 1000);

async function compare(lab: Lab, { name, config, data, normalise }: Workload) {
  const { rounds, warm } = lab.options;
  const [search, store] = await Promise.all([lab.server('opensearch'), lab.storeWith('oxigraph', data())]);
  const setting = { cwd: lab.folder, store, search };
  async function intoEmptyIndex(batch: boolean, ...flags: string[]): Promise<OurRun> {
    const derived = deriveConfiguration(config, join(lab.folder, 'batching.yaml'), (config, entity) => {
      config.sparql = { url: store.url };
      config.indexing.orchestrator.batch = batch;
      entity.index = INDEX;
    });
    await deleteIndices(search.url, INDEX);
    return indexAll(lab, setting, derived, ...flags);
  }
  async function documents(): Promise<Map<string, any>> {
    const sources = await allSources(search.url, INDEX);
    for (const source of sources.values()) {
      source._orchestrator = undefined;
      normalise?.(source);
    }
    return sources;
  }

  progress(`timing ${name}`);
  await repeat(Math.min(warm, 2), () => intoEmptyIndex(true));
  const batched = await repeat(rounds, () => intoEmptyIndex(true));
  const wanted = await documents();

  const probe = await intoEmptyIndex(false, '--limit', String(PROBE_DOCUMENTS));
  const single = await intoEmptyIndex(false, '--limit', String(Math.ceil(limitedRate(probe) * SINGLE_SECONDS)));
  const found = await documents();
  if (found.size !== single.documents) throw new Error(`${name}: the index has ${found.size} of ${single.documents}`);
  for (const [id, document] of found) deepStrictEqual(document, wanted.get(id));
  await deleteIndices(search.url, INDEX);
  return { name, batched, single };
}

export async function batching(lab: Lab): Promise<Outcome> {
  const all = workloads(lab);
  const figures = await repeat(all.length, (i) => compare(lab, all[i]));
  const rows = figures.map(({ name, batched, single }) => {
    const rates = batched.map(ownRate);
    const forms = Object.values(batched[0].report.entities).flatMap(({ queries }) => queries.map(({ form }) => form));
    return {
      Workload: name,
      Documents: number(batched[0].documents),
      Queries: [...new Set(forms)].map((form) => `${forms.filter((each) => each === form).length} ${form}`).join(', '),
      'Batched, per second': number(median(rates)),
      Spread: spread(rates),
      '`batch: false`': number(limitedRate(single)),
      Ratio: times(median(rates) / limitedRate(single)),
      'Compared, all equal': number(single.documents),
    };
  });
  const note = `From Oxigraph into an empty OpenSearch index, by the duration in each run's report.
Batched is the median of ${lab.options.rounds}; \`batch: false\` is one run, of about ${SINGLE_SECONDS} s, less its selection.`;
  return { rows, note, figures };
}
