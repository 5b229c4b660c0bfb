import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { IndexStatus } from '../../index.js';
import { Action, type Closable, Dialog } from '../parts/dialog.js';
import { Card } from '../parts/layout.js';
import { Badge, Note } from '../parts/states.js';
import { Force, startRun } from '../runs/start.js';

const pathOf = ({ name }: IndexStatus, action: string): string => `indices/${encodeURIComponent(name)}/${action}`;

function PromoteDialog({ index, onClose }: Closable & { index: IndexStatus }): JSX.Element {
  const [force, setForce] = useState(false);
  const promote = (): Promise<void> => startRun(pathOf(index, 'promote'), { force });
  return (
    <Dialog title={`Promote ${index.name}?`} verb="Promote" isDangerous={force} onConfirm={promote} onClose={onClose}>
      <p>
        <code>{index.generations.ready}</code> is brought up to date and goes live. Documents that it does not select
        leave the search. The present index is kept for a rollback.
      </p>
      <Force checked={force} onChange={setForce} />
    </Dialog>
  );
}

function RollbackDialog({ index, onClose }: Closable & { index: IndexStatus }): JSX.Element {
  const rollBack = (): Promise<void> => startRun(pathOf(index, 'rollback'));
  return (
    <Dialog title={`Roll back ${index.name}?`} verb="Roll back" isDangerous onConfirm={rollBack} onClose={onClose}>
      <p>
        <code>{index.generations.previous}</code> goes live exactly as it was when it was replaced. A second rollback
        undoes this one.
      </p>
      <Note tone="warn">Documents that were added since disappear, and those that were removed come back.</Note>
    </Dialog>
  );
}

export function Indices({ indices }: { indices: IndexStatus[] }): JSX.Element {
  return (
    <Card title="Indices">
      <ul class="items">
        {indices.map((index) => {
          const { live, building, ready, previous } = index.generations;
          return (
            <li key={index.name} class="row spread">
              <div>
                <p class="strong">{index.name}</p>
                <p class="iri muted">{live ?? 'Nothing is live'}</p>
              </div>
              <div class="row">
                {building && <Badge tone="plain">New one begun</Badge>}
                {ready && (
                  <Action label="Promote" class="primary">
                    {(closable) => <PromoteDialog index={index} {...closable} />}
                  </Action>
                )}
                {previous && (
                  <Action label="Roll back">{(closable) => <RollbackDialog index={index} {...closable} />}</Action>
                )}
              </div>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
