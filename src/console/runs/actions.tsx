import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Report } from '../../index.js';
import { canRetry } from '../../runs/report.js';
import { ask } from '../client.js';
import { counted } from '../format.js';
import { Action, type Closable, Dialog } from '../parts/dialog.js';
import { Force, startRun } from './start.js';

const GUARDS = ['removal_refused', 'too_many_failures'];

interface RunProps {
  report: Report;
  /** A run that has ended changes only by what is done here. */
  onChange(): void;
}

function RetryDialog({ report, onChange, onClose }: RunProps & Closable): JSX.Element {
  const { id, resumable, counts, error } = report;
  const [force, setForce] = useState(false);
  const retry = (): Promise<void> => startRun(`runs/${id}/retry`, { force }).then(onChange);
  const title = resumable ? 'Resume this run?' : `Retry ${counted(counts.failed || 1, 'document')}?`;
  return (
    <Dialog title={title} verb={resumable ? 'Resume' : 'Retry'} isDangerous={force} onConfirm={retry} onClose={onClose}>
      <p>
        {resumable ? 'It goes on where it stopped.' : 'Each is built again from the store as it is now.'} Documents that
        are no longer selected are removed.
      </p>
      {GUARDS.includes(error?.code ?? '') && <Force checked={force} onChange={setForce} />}
    </Dialog>
  );
}

export function RunActions({ report, onChange }: RunProps): JSX.Element {
  const { id, kind, finishedAt, resumable, retriedBy } = report;
  const cancel = (): Promise<void> => ask(`runs/${id}/cancel`, { body: {} }).then(onChange);
  const verb = resumable ? 'Discard progress' : 'Cancel run';
  return (
    <>
      {(!finishedAt || resumable) && (
        <Action label={verb}>
          {(closable) => (
            <Dialog title={`${verb}?`} verb={verb} isDangerous onConfirm={cancel} {...closable}>
              <p>
                {kind === 'changes'
                  ? 'The changes that still wait are dropped, and their documents stay out of date until the next update.'
                  : 'It cannot be resumed. What it wrote to the live index stays; an index that it was building is dropped.'}
              </p>
            </Dialog>
          )}
        </Action>
      )}
      {canRetry(report) && (
        <Action label={resumable ? 'Resume' : 'Retry failures'} class={retriedBy ? undefined : 'primary'}>
          {(closable) => <RetryDialog report={report} onChange={onChange} {...closable} />}
        </Action>
      )}
    </>
  );
}
