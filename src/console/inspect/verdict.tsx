import type { JSX } from 'preact';
import type { IndexExplanation } from '../../index.js';
import { STATES } from '../../inspect/wording.js';
import { ask } from '../client.js';
import { capitalised } from '../format.js';
import { Action, Dialog } from '../parts/dialog.js';
import { Card } from '../parts/layout.js';
import { Badge, type Tone, TroubleNote } from '../parts/states.js';
import { Sentence, Time } from '../parts/text.js';
import { href } from '../route.js';

const TONES: Record<IndexExplanation['state'], Tone> = {
  current: 'good',
  stale: 'warn',
  missing: 'bad',
  unknown: 'bad',
  orphaned: 'warn',
  foreign: 'warn',
  absent: 'plain',
};

interface VerdictProps {
  uri: string;
  index: IndexExplanation;
  onChange(): void;
}

/** Why a URI is or is not in one index, with the way to mend that. */
export function Verdict({ uri, index: explanation, onChange }: VerdictProps): JSX.Element {
  const { index, entity, whyNot = {}, state, writtenAt, error, lastError } = explanation;
  const verb = entity ? 'Index now' : 'Remove';
  const mend = (): Promise<void> =>
    ask('index-one', { body: { uri, entity: entity ?? Object.keys(whyNot)[0] } }).then(onChange);
  return (
    <Card
      title={`In ${index}`}
      aside={<Badge tone={TONES[state]}>{state === 'unknown' ? 'Failing' : capitalised(state)}</Badge>}
    >
      <div class="padded stack">
        <div class="row spread">
          <div>
            {entity && <p class="strong">Selected by {entity}.</p>}
            {Object.entries(whyNot).map(([name, why]) => (
              <p key={name}>
                <span class="strong">Not selected by {name}.</span> <Sentence text={why} />
              </p>
            ))}
            <p class="muted">
              {STATES[state]}{' '}
              {writtenAt && (
                <>
                  It was written <Time at={writtenAt} />.
                </>
              )}
            </p>
          </div>
          {state !== 'current' && state !== 'absent' && !error && (
            <Action label={verb} class={entity ? 'primary' : undefined}>
              {(closable) => (
                <Dialog title={`${verb}?`} verb={verb} isDangerous={!entity} onConfirm={mend} {...closable}>
                  <p>
                    {index} is made to agree with the store about <span class="iri">{uri}</span>. The document is
                    written if it is selected, and removed if not.
                  </p>
                </Dialog>
              )}
            </Action>
          )}
        </div>
        {error && <TroubleNote trouble={error} />}
        {lastError && (
          <p class="muted small">
            It failed <Time at={lastError.at} /> in <a href={href(`runs/${lastError.run}`)}>a run</a>:{' '}
            <Sentence text={lastError.message} />
          </p>
        )}
      </div>
    </Card>
  );
}
