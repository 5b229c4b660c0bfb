import { prepareCatalog } from '../catalog/prepare.js';
import { FACTOR, rebuilds } from '../catalog/rebuilds.js';
import { Client, FORMATS, type Format, POLL_MS } from '../changes/client.js';
import { Editor } from '../changes/editor.js';
import { type ByFormat, inEachFormat, SENDERS, type Throughput, Trials } from '../changes/trials.js';
import { number, progress, type Row, times } from '../format.js';
import type { Lab } from '../lab.js';
import { settle } from '../measure.js';
import { peakMegabytes } from '../proc.js';
import type { Outcome } from '../results.js';
import { highestPeak, repeat } from '../runs.js';
import { latencyColumns } from '../samples.js';
import { indexAllIn, withService } from '../service.js';
import { medianOf } from '../statistics.js';

const WARM_EDITS = 20;
const EDITS = 200;
const ROUND_TRIPS = 50;
const UNRELATED_CALLS = 20;
const BURST = 2000;

async function measureAt(lab: Lab, count: number, rounds: number) {
  const rebuilt = await rebuilds(lab, count, rounds);
  const rebuildMs = 1000 * medianOf(rebuilt, 'seconds');
  const setting = await prepareCatalog(lab, 'oxigraph', count);
  const editor = new Editor(setting.store.url, count);

  const measuring = withService(lab, setting, async ({ url, pid }) => {
    const client = new Client(url, setting.search.url);
    const trials = new Trials(editor, client);
    const begin = async (what: string) => {
      progress(`timing ${what}`);
      await settle(setting);
    };
    const timed = <Value>(what: string, work: (format: Format) => Promise<Value>) =>
      inEachFormat(async (format) => {
        await begin(`${what}, as ${format}`);
        return work(format);
      });
    const idleEdits = (format: Format, amount: number) =>
      repeat(amount, () => client.untilIdle().then(() => trials.searchable(format)));

    await inEachFormat((format) => idleEdits(format, WARM_EDITS));
    const idle = await timed('single edits', (format) => idleEdits(format, EDITS));
    await client.untilIdle();
    const waited = await timed('round trips', (format) => repeat(ROUND_TRIPS, () => trials.roundTrip(format)));
    const unrelated = await timed('changes that touch nothing', (format) => trials.unrelated(format, UNRELATED_CALLS));
    const renamed = await timed('a renamed publisher', (format) =>
      repeat(rounds, () => trials.renamedPublisher(format)),
    );
    const burst = await timed('a burst', (format) => trials.burst(format, BURST));
    const peakAfterBursts = peakMegabytes(pid);
    await begin('edits during a fan-out');
    const fanOut = await trials.fanOut(count / 2, rebuildMs / 2);
    const peakAfterFanOut = peakMegabytes(pid);
    await begin('edits during a rebuild');
    const rebuilding = await trials.searchableDuring(indexAllIn(url, true), rebuildMs);
    const peaks = { bursts: peakAfterBursts, fanOut: peakAfterFanOut, rebuild: peakMegabytes(pid) };
    return { count, rebuilt, idle, waited, unrelated, renamed, burst, fanOut, rebuilding, peaks };
  });
  try {
    const figures = await measuring;
    await editor.restore();
    return figures;
  } catch (error) {
    lab.forget('oxigraph');
    throw error;
  }
}

type Figures = Awaited<ReturnType<typeof measureAt>>;

function rowsOf({
  count,
  rebuilt,
  idle,
  waited,
  unrelated,
  renamed,
  burst,
  fanOut,
  rebuilding,
  peaks,
}: Figures): Row[] {
  const rebuildRate = medianOf(rebuilt, 'rate');
  const row = (name: string, columns: Row): Row => ({ Datasets: number(count), Change: name, ...columns });
  const rows = <Value>(name: string, values: ByFormat<Value>, columns: (value: Value) => Row) =>
    Object.entries(FORMATS).map(([format, label]) => row(name, { As: label, ...columns(values[format]) }));
  const rates = (runs: Throughput[]): Row => ({
    Documents: number(runs[0].documents),
    'Per second': number(medianOf(runs, 'rate')),
    'Rate to the rebuild': times(medianOf(runs, 'rate') / rebuildRate),
  });
  const peak = (megabytes: number): Row => ({ 'Peak MB': number(megabytes) });
  return [
    ...rows('One edit, until searchable', idle, latencyColumns),
    ...rows('One edit, `wait=true`', waited, latencyColumns),
    ...rows('Touching nothing, `wait=true`', unrelated, latencyColumns),
    ...rows('Renamed publisher', renamed, rates),
    ...rows('Burst of single edits', burst, (run) => ({ ...rates([run]), ...peak(peaks.bursts) })),
    row('Fan-out, with edits meanwhile', { As: FORMATS.patch, ...rates([fanOut]), ...peak(peaks.fanOut) }),
    ...rows('One edit during the fan-out', fanOut.searchable, latencyColumns),
    ...rows('One edit during a rebuild', rebuilding, (ms) => ({ ...latencyColumns(ms), ...peak(peaks.rebuild) })),
    row('`index-all --reset`, for reference', { ...rates(rebuilt), ...peak(highestPeak(rebuilt)) }),
  ];
}

export async function changes(lab: Lab): Promise<Outcome> {
  const { count, rounds, parts } = lab.options;
  const measureLarge = () => measureAt(lab, count * FACTOR, 1);
  // The scale part leaves the large catalog loaded. Without it, the usual count goes first, since that warms the servers.
  let large = parts.includes('scale') ? await measureLarge() : undefined;
  // The small catalog is not to be timed among the remains of the large one.
  if (large) await lab.stop('oxigraph');
  const small = await measureAt(lab, count, rounds);
  large ??= await measureLarge();

  const note = `\`serve\`, from Oxigraph into OpenSearch. Each clock starts at \`POST /changes\`, after the store has changed.
An edit is a new title, and counts as searchable when a search, repeated after pauses of ${POLL_MS} ms, finds it.
The renamed publisher had its own datasets written and no others; changes that touch nothing wrote nothing.
A burst comes from ${SENDERS} senders, and ends when nothing waits. The fan-out renames the publishers of half the catalog.
Renames and rebuilds are medians of ${rounds} at ${number(count)} datasets, and single runs at ${number(large.count)}.
Peak MB is the most that the service had held by then; the reference is a whole command, with its own peak.`;
  return { rows: [small, large].flatMap(rowsOf), note, figures: { small, large } };
}
