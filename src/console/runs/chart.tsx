import type { JSX } from 'preact';
import type { Sample } from '../../index.js';
import { formatDuration } from '../../runs/progress.js';
import { formatNumber } from '../format.js';
import { Empty } from '../parts/states.js';

/** Batches end in bursts, so each rate is taken over a few samples. */
const SPAN = 2;

/** The least of 1, 2, 4, 6, 8 or 10 times a power of ten that is not below a value. Its half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

/** Documents per second over the length of a run. */
export function Throughput({ samples = [], isRunning }: { samples?: Sample[]; isRunning: boolean }): JSX.Element {
  const points = samples.map(({ ms }, i) => {
    const from = samples[Math.max(0, i - SPAN)] as Sample;
    const to = samples[Math.min(samples.length - 1, i + SPAN)] as Sample;
    return { ms, rate: Math.max(0, (1000 * (to.done - from.done)) / (to.ms - from.ms || 1)) };
  });
  const peak = Math.max(0, ...points.map(({ rate }) => rate));
  const length = points.at(-1)?.ms ?? 0;
  if (points.length < 3 || peak === 0)
    return <Empty icon="pulse" title={isRunning ? 'Waiting for the first documents' : 'Too short for a chart'} />;
  const top = roundUp(peak);
  const line = points.map(({ ms, rate }) => `${(100 * ms) / length},${100 - (100 * rate) / top}`).join(' ');
  const label = `Documents per second over ${formatDuration(length)}, at most ${formatNumber(Math.round(peak))}`;
  return (
    <div class="chart padded" role="img" aria-label={label}>
      <div class="chart-y">
        {[top, top / 2, 0].map((rate) => (
          <span key={rate}>{formatNumber(rate)}</span>
        ))}
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <path class="chart-grid" d="M0 0H100M0 50H100M0 100H100" />
        <polygon points={`${(100 * (points[0]?.ms ?? 0)) / length},100 ${line} 100,100`} />
        <polyline points={line} />
      </svg>
      <div class="chart-x">
        <span>0</span>
        <span>{formatDuration(length / 2)}</span>
        <span>{formatDuration(length)}</span>
      </div>
    </div>
  );
}
