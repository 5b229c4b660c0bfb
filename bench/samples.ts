import { setTimeout as sleep } from 'node:timers/promises';
import { number, type Row } from './format.js';
import { median, percentile } from './statistics.js';

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Takes samples, with pauses between them, until `work` ends. */
export async function sampleDuring<Sample>(work: Promise<unknown>, pauseMs: number, sample: () => Promise<Sample>) {
  const ended = work.then(() => true);
  // A failure of the work is thrown by the race below, once the sample under way is taken.
  ended.catch(() => {});
  const samples: Sample[] = [];
  do samples.push(await sample());
  while (!(await Promise.race([ended, sleep(pauseMs, false)])));
  return samples;
}

export function latencyColumns(samples: number[]): Row {
  return {
    Calls: number(samples.length),
    'Median ms': number(median(samples), 1),
    '95th percentile': number(percentile(samples, 95), 1),
    Slowest: number(Math.max(...samples), 1),
  };
}
