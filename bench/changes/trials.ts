import pLimit from 'p-limit';
import { repeat } from '../runs.js';
import { milliseconds, sampleDuring } from '../samples.js';
import { type Client, FORMATS, type Format } from './client.js';
import type { Editor } from './editor.js';

export const SENDERS = 8;
/** The pause between edits during other work is its expected length divided by this. */
const PAUSES = 100;
const UNRELATED = 'https://data.example.org/unrelated';

export type ByFormat<Value> = Record<Format, Value>;

export interface Throughput {
  documents: number;
  /** Documents per second. */
  rate: number;
}

const throughput = (documents: number, ms: number): Throughput => ({ documents, rate: (documents * 1000) / ms });

export async function inEachFormat<Value>(work: (format: Format) => Promise<Value>): Promise<ByFormat<Value>> {
  return { patch: await work('patch'), uris: await work('uris') };
}

/** The measurements. Each changes the store before its clock starts, and throws unless the index follows rightly. */
export class Trials {
  constructor(
    private readonly editor: Editor,
    private readonly client: Client,
  ) {}

  /** Milliseconds from the report of an edit until a search finds it. */
  async searchable(format: Format): Promise<number> {
    const [edit] = await this.editor.retitle(1);
    return milliseconds(async () => {
      await this.client.report([edit], format);
      await this.client.untilFound(edit);
    });
  }

  async roundTrip(format: Format): Promise<number> {
    const edits = await this.editor.retitle(1);
    const ms = await milliseconds(() => this.client.reportAndWait(edits, format));
    await this.client.checkTitles(edits);
    return ms;
  }

  /** As `searchable`, in the formats by turns, until `work` ends. */
  async searchableDuring(work: Promise<unknown>, expectedMs: number): Promise<ByFormat<number[]>> {
    const formats = Object.keys(FORMATS) as Format[];
    let turn = 0;
    const samples = await sampleDuring(work, expectedMs / PAUSES, async () => {
      const format = formats[turn++ % formats.length];
      return { format, ms: await this.searchable(format) };
    });
    await this.client.untilIdle();
    await this.client.checkTitles(this.editor.titles.values());
    return inEachFormat(async (wanted) => samples.filter(({ format }) => format === wanted).map(({ ms }) => ms));
  }

  /** Milliseconds for each of some changes to a resource that no document shows. */
  async unrelated(format: Format, calls: number): Promise<number[]> {
    const before = await this.client.writes();
    const samples = await repeat(calls, async () => {
      const edits = await this.editor.rename([UNRELATED]);
      return milliseconds(() => this.client.reportAndWait(edits, format));
    });
    await this.client.untilIdle();
    const writes = (await this.client.writes()) - before;
    if (writes !== 0) throw new Error(`Changes that touch nothing, as ${format}, made ${writes} writes and deletes`);
    return samples;
  }

  /** Renames the publisher with the most datasets. */
  async renamedPublisher(format: Format): Promise<Throughput> {
    const { editor, client } = this;
    const [{ uri }] = await editor.publishers();
    const datasets = await editor.datasetsOf(uri);
    const [edit] = await editor.rename([uri]);
    const before = await client.writes();
    const began = performance.now();
    const { counts } = await client.reportAndWait([edit], format);
    const ms = performance.now() - began;
    // If all of these have the new name, as many writes leave none for another document.
    await client.checkPublisher(datasets, edit.word);
    await client.untilIdle();
    const writes = (await client.writes()) - before;
    if (writes !== datasets.length || counts.selected !== datasets.length) {
      const outcome = `made ${writes} writes and deletes, and counted ${JSON.stringify(counts)}`;
      throw new Error(`Renaming the publisher of ${datasets.length} datasets, as ${format}, ${outcome}`);
    }
    return throughput(datasets.length, ms);
  }

  /** Renames the largest publishers, of at least `least` datasets together, and edits titles meanwhile. */
  async fanOut(least: number, expectedMs: number): Promise<Throughput & { searchable: ByFormat<number[]> }> {
    const { editor, client } = this;
    const uris: string[] = [];
    let documents = 0;
    for (const { uri, datasets } of await editor.publishers()) {
      if (documents >= least) break;
      uris.push(uri);
      documents += datasets;
    }
    const edits = await editor.rename(uris);
    const work = milliseconds(() => client.reportAndWait(edits, 'patch'));
    const searchable = await this.searchableDuring(work, expectedMs);
    for (const { uri, word } of edits) await client.checkPublisher(await editor.datasetsOf(uri), word);
    return { ...throughput(documents, await work), searchable };
  }

  /** Reports each edit in a request of its own, and times them all until nothing waits. */
  async burst(format: Format, amount: number): Promise<Throughput> {
    const edits = await this.editor.retitle(amount);
    const limit = pLimit(SENDERS);
    const ms = await milliseconds(async () => {
      await Promise.all(edits.map((edit) => limit(() => this.client.report([edit], format))));
      await this.client.untilIdle();
    });
    await this.client.checkTitles(edits);
    return throughput(edits.length, ms);
  }
}
