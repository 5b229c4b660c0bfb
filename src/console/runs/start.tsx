import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Report } from '../../index.js';
import { ask } from '../client.js';
import { Action, type Closable, Dialog, Tick } from '../parts/dialog.js';
import { Icon } from '../parts/icon.js';
import { EntitySelect } from '../parts/select.js';
import { Note } from '../parts/states.js';
import { go, href } from '../route.js';

const TASKS = {
  Update: 'Writes what has changed, and removes the documents that are no longer selected.',
  Rebuild: 'Builds a new index, and swaps it in when it is whole. The present one is kept for a rollback.',
  Verify: 'Builds every document and compares it with the stored one. Changes nothing.',
  Repair: 'Verifies, then writes what is missing or stale and removes what is no longer selected.',
};
type TaskName = keyof typeof TASKS;

/** Starts a run, and goes to its page. */
export async function startRun(path: string, body: object = {}): Promise<void> {
  go(href(`runs/${(await ask<Report>(path, { body })).id}`));
}

/** Lifts the removal guard, and says what that means. */
export function Force({ checked, onChange }: { checked: boolean; onChange(checked: boolean): void }): JSX.Element {
  return (
    <>
      <Tick checked={checked} onChange={onChange}>
        Go on even if most documents would be removed, or over 1% fail
      </Tick>
      {checked && <Note tone="bad">If the store has lost its data, this empties the index.</Note>}
    </>
  );
}

function StartDialog({ onClose, entity: named }: Closable & { entity: string }): JSX.Element {
  const [task, setTask] = useState<TaskName>('Update');
  const [entity, setEntity] = useState(named);
  const [isDry, setDry] = useState(false);
  const [isHeld, setHeld] = useState(false);
  const [isForced, setForced] = useState(false);
  const builds = task === 'Update' || task === 'Rebuild';
  const [reset, dryRun, force] = [task === 'Rebuild', builds && isDry, task !== 'Verify' && isForced];
  const common = { entity: entity || undefined, force: force || undefined };
  const start = (): Promise<void> =>
    builds
      ? startRun('index-all', { ...common, reset, dryRun, swap: !(reset && isHeld) })
      : startRun('verify', { ...common, repair: task === 'Repair' });
  return (
    <Dialog
      title="Start a run"
      verb={dryRun ? 'Start the dry run' : task}
      isDangerous={force && !dryRun}
      onConfirm={start}
      onClose={onClose}
    >
      <fieldset class="choices">
        <legend class="hidden">What to do</legend>
        {Object.entries(TASKS).map(([name, effect]) => (
          <label key={name}>
            <input type="radio" name="task" checked={name === task} onChange={() => setTask(name as TaskName)} />
            <span class="strong">{name}</span>
            <span class="muted small">{effect}</span>
          </label>
        ))}
      </fieldset>
      <EntitySelect value={entity} onChange={setEntity} />
      {builds && (
        <Tick checked={isDry} onChange={setDry}>
          Dry run: only count what would change
        </Tick>
      )}
      {reset && (
        <Tick checked={isHeld} onChange={setHeld}>
          Leave the new index to be promoted later
        </Tick>
      )}
      {task !== 'Verify' && <Force checked={isForced} onChange={setForced} />}
    </Dialog>
  );
}

export function StartRun({ entity = '' }: { entity?: string }): JSX.Element {
  const label = (
    <>
      <Icon name="play" />
      Start a run
    </>
  );
  return (
    <Action label={label} class="primary">
      {(closable) => <StartDialog entity={entity} {...closable} />}
    </Action>
  );
}
