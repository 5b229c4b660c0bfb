import type { JSX } from 'preact';
import type { Report } from '../../index.js';
import { RUN_STATUSES } from '../../runs/report.js';
import { type Query, withQuery } from '../client.js';
import { POLL_MS, useData } from '../data.js';
import { capitalised } from '../format.js';
import { Page } from '../parts/layout.js';
import { Pager } from '../parts/pager.js';
import { Select } from '../parts/select.js';
import { Empty, Loaded } from '../parts/states.js';
import { go, href, pageOf } from '../route.js';
import { StartRun } from './start.js';
import { KINDS, RunsTable } from './summary.js';

const PAGE_SIZE = 20;

export function RunsPage({ query }: { query: URLSearchParams }): JSX.Element {
  const [kind, status, page] = [query.get('kind') ?? '', query.get('status') ?? '', pageOf(query)];
  // One more than is shown tells whether there is a next page.
  const window = { offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE + 1 };
  const runs = useData<Report[]>(withQuery('runs', { kind, status, ...window }), POLL_MS);
  const change = (changes: Query): void => go(href('runs', { kind, status, ...changes }));
  const statuses = RUN_STATUSES.map((one): [string, string] => [one, capitalised(one)]);
  return (
    <Page title="Runs" aside={<StartRun />}>
      <div class="row">
        <Select
          label="Kind"
          value={kind}
          options={[['', 'All'], ...Object.entries(KINDS)]}
          onChange={(kind) => change({ kind })}
        />
        <Select
          label="Status"
          value={status}
          options={[['', 'All'], ...statuses]}
          onChange={(status) => change({ status })}
        />
      </div>
      <Loaded data={runs}>
        {(reports) => (
          <>
            <div class="card" aria-busy={runs.isLoading}>
              {reports.length > 0 ? (
                <RunsTable reports={reports.slice(0, PAGE_SIZE)} />
              ) : (
                <Empty icon="pulse" title={kind || status || page > 1 ? 'No such runs' : 'No runs yet'}>
                  Every update, rebuild and applied change is listed here.
                </Empty>
              )}
            </div>
            <Pager
              page={page}
              last={reports.length > PAGE_SIZE ? undefined : page}
              onChange={(page) => change({ page })}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
