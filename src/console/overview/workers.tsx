import type { JSX } from 'preact';
import type { WorkerStatus } from '../../index.js';
import { formatNumber } from '../format.js';
import { Card } from '../parts/layout.js';
import { Badge, Empty } from '../parts/states.js';
import { Table } from '../parts/table.js';
import { Sentence, Time } from '../parts/text.js';

function State({ worker: { problem, busy, slots } }: { worker: WorkerStatus }): JSX.Element {
  if (!problem)
    return busy > 0 ? <Badge tone="busy">{`${busy} of ${slots} batches`}</Badge> : <Badge tone="good">Idle</Badge>;
  return (
    <>
      <Badge tone="warn">Other configuration</Badge>
      <p class="small">
        <Sentence text={`${problem.message} ${problem.remedy}`} />
      </p>
    </>
  );
}

export function Workers({ workers }: { workers: WorkerStatus[] }): JSX.Element {
  return (
    <Card title="Workers">
      {workers.length === 0 ? (
        <Empty icon="pulse" title="No workers">
          The leading replica builds all documents itself. <code>index-orchestrator worker</code> starts one.
        </Empty>
      ) : (
        <Table
          rows={workers}
          keyOf={({ id }) => id}
          columns={[
            { name: 'Worker', cell: ({ name }) => name },
            { name: 'State', cell: (worker) => <State worker={worker} /> },
            { name: 'Started', cell: ({ startedAt }) => <Time at={startedAt} /> },
            { name: 'Documents', cell: ({ documents }) => formatNumber(documents), isNumber: true },
          ]}
        />
      )}
    </Card>
  );
}
