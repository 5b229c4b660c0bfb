import { join } from 'node:path';
import type { Report } from '../src/runs/report.js';
import { number, progress, type Row, spread } from './format.js';
import type { Lab } from './lab.js';
import { measure, type Setting, type Usage } from './measure.js';
import { medianOf } from './statistics.js';

export interface Run extends Usage {
  documents: number;
  /** Documents per second. */
  rate: number;
}

export interface OurRun extends Run {
  /** From `startedAt` to `finishedAt` in the report. */
  runSeconds: number;
  report: Report;
}

/** Runs `index-all`. Its rate is that of the whole command. */
export async function indexAll(lab: Lab, setting: Setting, config: string, ...flags: string[]): Promise<OurRun> {
  const args = [lab.options.cli, 'index-all', '--json', '--config', config, ...flags];
  const { usage, stdout } = await measure(args, setting);
  const report: Report = JSON.parse(stdout);
  const { written, unchanged } = report.counts;
  const documents = written + unchanged;
  const runSeconds = (Date.parse(String(report.finishedAt)) - Date.parse(String(report.startedAt))) / 1000;
  const rate = documents / usage.seconds;
  progress(`${['index-all', ...flags].join(' ')}: ${number(documents)} documents, ${number(rate)}/s`);
  return { ...usage, documents, rate, runSeconds, report };
}

/** Runs `index-all --reset`, which has to write `count` documents. */
export async function rebuild(lab: Lab, setting: Setting, config: string, count: number): Promise<OurRun> {
  const run = await indexAll(lab, setting, config, '--reset');
  if (run.report.counts.written !== count) throw new Error(`A rebuild wrote ${run.report.counts.written} of ${count}`);
  return run;
}

/** Runs a yardstick. Its rate is the one that it prints, which leaves out its start and the making of its index. */
export async function yardstick(
  setting: Setting,
  mode: 'serial' | 'concurrent' | 'batched',
  documents: number,
): Promise<Run> {
  const script = join(import.meta.dirname, 'catalog/yardstick.mjs');
  const { usage, stdout } = await measure([script, mode, String(documents)], setting);
  const rate = Number(stdout);
  progress(`${mode} yardstick: ${number(documents)} documents, ${number(rate)}/s`);
  return { ...usage, documents, rate };
}

export async function repeat<Value>(count: number, work: (i: number) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  for (let i = 0; i < count; i++) values.push(await work(i));
  return values;
}

export function rateColumns(runs: Run[]): Row {
  return {
    Documents: number(runs[0].documents),
    'Per second': number(medianOf(runs, 'rate')),
    Spread: spread(runs.map(({ rate }) => rate)),
  };
}

export const highestPeak = (runs: Run[]) => Math.max(...runs.map(({ peakMegabytes }) => peakMegabytes));

export function usageColumns(runs: Run[]): Row {
  return {
    'Peak MB': number(highestPeak(runs)),
    'CPU s: indexer': number(medianOf(runs, 'cpu'), 1),
    'CPU s: store': number(medianOf(runs, 'storeCpu'), 1),
    'CPU s: search': number(medianOf(runs, 'searchCpu'), 1),
  };
}
