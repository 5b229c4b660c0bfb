import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../../src/runs/report.js';
import { chunks } from '../../src/util/collections.js';
import { request } from '../../test/support/search.js';
import { countWrites } from '../catalog/check.js';
import { INDEX } from '../catalog/prepare.js';
import type { Edit } from './editor.js';

export const FORMATS = { patch: 'RDF Patch', uris: '`uris`' };
export type Format = keyof typeof FORMATS;

export const POLL_MS = 10;
const PATIENCE_MS = 120_000;
const IDS_AT_ONCE = 5000;

function bodyOf(edits: Edit[], format: Format) {
  if (format === 'uris') return { uris: edits.map(({ uri }) => uri) };
  const lines = edits.flatMap(({ removed, added }) => [...removed.map((triple) => `D ${triple}`), `A ${added}`]);
  return ['TX .', ...lines, 'TC .', ''].join('\n');
}

async function until(what: string, isSo: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await isSo())) {
    if (performance.now() > deadline) throw new Error(`Waited ${PATIENCE_MS / 1000} s in vain for ${what}`);
    await sleep(POLL_MS);
  }
}

/** Reports edits to the service, and watches the index behind its back. It only searches, which refreshes nothing. */
export class Client {
  constructor(
    private readonly service: string,
    private readonly search: string,
  ) {}

  async report(edits: Edit[], format: Format): Promise<void> {
    await request(this.service, 'POST', '/changes', bodyOf(edits, format));
  }

  async reportAndWait(edits: Edit[], format: Format): Promise<Report> {
    const report: Report = await request(this.service, 'POST', '/changes?wait=true', bodyOf(edits, format));
    if (report.status !== 'succeeded') throw new Error(`A change ended as ${report.status}: ${report.error?.message}`);
    return report;
  }

  untilFound({ uri, word }: Edit): Promise<void> {
    return until(`the new title of ${uri}`, async () => {
      const query = { match: { 'facets.title.en': word } };
      const { hits } = await request(this.search, 'POST', `/${INDEX}/_search`, { query, _source: false });
      return hits.hits.some(({ _id }) => _id === uri);
    });
  }

  untilIdle(): Promise<void> {
    return until('an empty queue', async () => (await request(this.service, 'GET', '/changes')).waiting === 0);
  }

  writes(): Promise<number> {
    return countWrites(this.search);
  }

  checkTitles(edits: Iterable<Edit>): Promise<void> {
    return this.check('facets.title.en', new Map([...edits].map(({ uri, word }) => [uri, word])));
  }

  checkPublisher(datasets: string[], name: string): Promise<void> {
    return this.check('publisher.name', new Map(datasets.map((uri) => [uri, name])));
  }

  /** Throws unless a search shows each of these documents with its value in `field`. */
  private async check(field: string, wanted: Map<string, string>): Promise<void> {
    for (const values of chunks([...wanted.keys()], IDS_AT_ONCE)) {
      const body = { query: { ids: { values } }, size: values.length, _source: [field] };
      const { hits } = (await request(this.search, 'POST', `/${INDEX}/_search`, body)).hits;
      if (hits.length !== values.length) throw new Error(`A search found ${hits.length} of ${values.length} datasets`);
      for (const { _id, _source } of hits) {
        const value = field.split('.').reduce((node, name) => node?.[name], _source);
        if (value !== wanted.get(_id))
          throw new Error(`${_id} has ${JSON.stringify(value)} as ${field}, not "${wanted.get(_id)}"`);
      }
    }
  }
}
