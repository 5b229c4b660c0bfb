import type { JSX } from 'preact';
import type { Problem, Report, Status } from '../../index.js';
import { POLL_MS, useData } from '../data.js';
import { Card, Page } from '../parts/layout.js';
import { Badge, Empty, Loaded, TroubleNote } from '../parts/states.js';
import { href } from '../route.js';
import { StartRun } from '../runs/start.js';
import { RunsTable } from '../runs/summary.js';
import { EntityCard } from './entity.js';
import { Indices } from './indices.js';
import { Workers } from './workers.js';

const RECENT_RUNS = 5;
const SERVERS = new Map([
  ['sparql', 'SPARQL store'],
  ['elasticsearch', 'Search server'],
  ['queue', 'Queue'],
  ['index', 'Embedded index'],
]);

interface Connection {
  name: string;
  error?: Problem;
}

function connectionsOf({ servers, changes }: Status): Connection[] {
  return [
    ...servers.map(({ name, error }) => ({ name: SERVERS.get(name) ?? `Store ${name}`, error })),
    ...changes.feeds.map(({ name, error }) => ({ name: `Feed: ${name}`, error })),
  ];
}

export function OverviewPage(): JSX.Element {
  const status = useData<Status>('status', POLL_MS);
  return (
    <Page title="Overview" aside={<StartRun />}>
      <Loaded data={status}>{(status) => <Overview status={status} />}</Loaded>
    </Page>
  );
}

function Overview({ status }: { status: Status }): JSX.Element {
  const connections = connectionsOf(status);
  const unreadable = status.ready ? status.entities.find(({ health }) => health === 'unknown')?.problem : undefined;
  return (
    <>
      {connections.map(({ name, error }) => error && <TroubleNote key={name} trouble={error} />)}
      {unreadable && <TroubleNote trouble={unreadable} />}
      <div class="columns">
        {status.entities
          .toSorted((a, b) => Number(a.health === 'ok') - Number(b.health === 'ok'))
          .map((entity) => (
            <EntityCard key={entity.name} entity={entity} />
          ))}
      </div>
      <RecentRuns />
      {status.workers && <Workers workers={status.workers} />}
      <div class="columns">
        <Indices indices={status.indices} />
        <Card title="Connections">
          <ul class="items">
            {connections.map(({ name, error }) => (
              <li key={name} class="row spread">
                <span>{name}</span>
                <Badge tone={error ? 'bad' : 'good'}>{error ? 'Down' : 'Up'}</Badge>
              </li>
            ))}
          </ul>
        </Card>
      </div>
    </>
  );
}

/** A stream of small updates must not push a rebuild that is under way out of view. */
function RecentRuns(): JSX.Element {
  const running = useData<Report[]>(`runs?status=running&limit=${RECENT_RUNS}`, POLL_MS).value ?? [];
  const recent = useData<Report[]>(`runs?limit=${RECENT_RUNS}`, POLL_MS).value;
  const reports = [...running.filter(({ id }) => !recent?.some((one) => one.id === id)), ...(recent ?? [])];
  return (
    <Card title="Recent runs" aside={<a href={href('runs')}>All runs</a>}>
      {reports.length > 0 && <RunsTable reports={reports} />}
      {recent && reports.length === 0 && (
        <Empty icon="pulse" title="No runs yet">
          An update builds the index for the first time.
        </Empty>
      )}
    </Card>
  );
}
