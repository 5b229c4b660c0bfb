import type { JSX } from 'preact';
import type { TimeSpent } from '../../index.js';
import { formatDuration } from '../../runs/progress.js';
import { Empty } from './states.js';

const STEPS: Record<keyof TimeSpent['steps'], string> = {
  select: 'Selecting keys',
  survey: 'Reading the index',
  trace: 'Tracing changes',
  collect: 'Querying the store',
  label: 'Looking up labels',
  shape: 'Shaping',
  validate: 'Validating',
  seal: 'Serialising',
  compare: 'Comparing',
  write: 'Writing to the index',
  swap: 'Swapping',
};

/** Where the time went, the largest share first. */
export function Timings({ timings: { steps, facets } }: { timings: TimeSpent }): JSX.Element {
  const parts = [
    ...Object.entries(steps).map(([step, ms]) => ({ name: STEPS[step as keyof typeof STEPS] ?? step, ms })),
    ...Object.entries(facets).map(([facet, ms]) => ({ name: `Facet ${facet.split('/').at(-1)}`, ms })),
  ]
    .filter(({ ms }) => ms > 0)
    .sort((a, b) => b.ms - a.ms);
  if (parts.length === 0) return <Empty icon="pulse" title="No time to speak of" />;
  const total = parts.reduce((sum, { ms }) => sum + ms, 0);
  return (
    <ul class="shares padded">
      {parts.map(({ name, ms }, i) => (
        <li key={i}>
          <span class="cut" title={name}>
            {name}
          </span>
          <span class="bar">
            <span style={{ width: `${(100 * ms) / total}%` }} />
          </span>
          <span class="number muted">{ms < 1000 ? `${ms} ms` : formatDuration(ms)}</span>
        </li>
      ))}
    </ul>
  );
}
