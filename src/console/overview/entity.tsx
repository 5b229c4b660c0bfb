import type { JSX } from 'preact';
import type { EntityStatus, Health, RunMark } from '../../index.js';
import { formatDuration } from '../../runs/progress.js';
import { counted, formatNumber } from '../format.js';
import { Facts } from '../parts/layout.js';
import { Badge, Note, type Tone, TroubleNote } from '../parts/states.js';
import { Time } from '../parts/text.js';
import { href } from '../route.js';

const HEALTH: Record<Health, [Tone, string]> = {
  ok: ['good', 'Healthy'],
  behind: ['warn', 'Behind'],
  unbuilt: ['plain', 'Not built yet'],
  failing: ['bad', 'Failing'],
  unknown: ['bad', 'Out of reach'],
};

function When({ mark }: { mark?: RunMark }): JSX.Element {
  if (!mark) return <span class="muted">Never</span>;
  return (
    <a href={href(`runs/${mark.run}`)}>
      <Time at={mark.at} />
    </a>
  );
}

export function EntityCard({ entity }: { entity: EntityStatus }): JSX.Element {
  const { name, index, health, documents, lastSuccess, lastWrite, failed, problem, troubledRun, waiting, lagMs } =
    entity;
  const [tone, word] = HEALTH[health];
  const run = troubledRun && <a href={href(`runs/${troubledRun}`)}>See the run</a>;
  return (
    <section class="card padded stack entity" aria-label={name}>
      <div class="row spread">
        <div>
          <h2>{name}</h2>
          <p class="iri muted">{index}</p>
        </div>
        <Badge tone={tone}>{word}</Badge>
      </div>
      <div class="row spread numbers">
        <a class="total" href={href('search', { entity: name })}>
          <span>{documents === undefined ? '–' : formatNumber(documents)}</span>{' '}
          {documents === 1 ? 'document' : 'documents'}
        </a>
        <Facts
          facts={[
            ['Last success', <When key="full" mark={lastSuccess} />],
            ['Last write', <When key="write" mark={lastWrite} />],
            ['Lag', waiting > 0 ? `${formatDuration(lagMs)}, ${formatNumber(waiting)} waiting` : 'None'],
          ]}
        />
      </div>
      {problem && health !== 'unknown' && <TroubleNote trouble={problem}>{run}</TroubleNote>}
      {failed > 0 && (
        <Note tone="warn">
          {counted(failed, 'document')} failed. {run}
        </Note>
      )}
    </section>
  );
}
