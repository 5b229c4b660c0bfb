import type { JSX } from 'preact';
import type { Counts, EntityReport, Report } from '../../index.js';
import { formatDuration, progressOf } from '../../runs/progress.js';
import { capitalised, formatNumber } from '../format.js';
import { Card, Facts, Page } from '../parts/layout.js';
import { Empty, Loaded, Note, TroubleNote } from '../parts/states.js';
import { Table } from '../parts/table.js';
import { Key, Time } from '../parts/text.js';
import { Timings } from '../parts/timings.js';
import { Warnings } from '../parts/warnings.js';
import { href } from '../route.js';
import { RunActions } from './actions.js';
import { Throughput } from './chart.js';
import { Differences, Failures } from './findings.js';
import { ProgressBar, StatusBadge, titleOf, tookOf } from './summary.js';
import { useRun } from './watch.js';

export function RunPage({ id }: { id: string }): JSX.Element {
  const run = useRun(id);
  const report = run.value;
  return (
    <Page
      title={report ? titleOf(report) : 'Run'}
      badge={<span role="status">{report && <StatusBadge report={report} />}</span>}
      aside={report && <RunActions report={report} onChange={run.reload} />}
    >
      {run.trouble?.code === 'not_found' ? (
        <Empty icon="pulse" title="There is no run with this id">
          Old runs are dropped. See <a href={href('runs')}>those that are kept</a>.
        </Empty>
      ) : (
        <Loaded data={run}>{(report) => <Run report={report} />}</Loaded>
      )}
    </Page>
  );
}

function Run({ report }: { report: Report }): JSX.Element {
  const { id, counts, options, entities, samples, startedAt, finishedAt } = report;
  const { perSecond } = progressOf(report);
  const countNames = Object.keys(counts) as (keyof Counts)[];
  const figure = (name: keyof Counts, count = 0): JSX.Element => (
    <span class={count === 0 ? 'muted' : name === 'failed' ? 'bad-text' : undefined}>{formatNumber(count)}</span>
  );
  return (
    <>
      <p class="muted outcome">
        {startedAt && (
          <span>
            Started <Time at={startedAt} />
          </span>
        )}
        {finishedAt && <span>Took {tookOf(report)}</span>}
        {report.kind === 'retry' && <a href={href(`runs/${options.run}`)}>The run that failed</a>}
        {typeof options.uri === 'string' && <Key uri={options.uri} />}
        <span class="iri">Run {id}</span>
      </p>
      <Notes report={report} />
      <section class="card padded stack figures" aria-label="Documents">
        {!finishedAt && <Progress report={report} />}
        <Facts facts={countNames.map((name) => [capitalised(name), figure(name, counts[name])])} />
      </section>
      <Failures report={report} />
      <Differences report={report} />
      <div class="columns">
        {samples && (
          <Card
            title="Throughput"
            aside={
              <span class="muted">
                {perSecond ? `${formatNumber(Math.round(perSecond))} documents` : 'Documents'} per second
              </span>
            }
          >
            <Throughput samples={samples} isRunning={!finishedAt} />
          </Card>
        )}
        <Card title="Where the time went" aside={<span class="muted">Batches overlap</span>}>
          <Timings timings={report.timings} />
        </Card>
      </div>
      {Object.keys(entities).length > 1 && (
        <Card title="Entities">
          <Table<[string, EntityReport]>
            rows={Object.entries(entities)}
            keyOf={([name]) => name}
            columns={[
              { name: 'Entity', cell: ([name]) => name },
              ...countNames.map((name) => ({
                name: capitalised(name),
                cell: ([, entity]: [string, EntityReport]) => figure(name, entity.counts[name]),
                isNumber: true,
              })),
            ]}
          />
        </Card>
      )}
      <Warnings warnings={report.warnings} />
    </>
  );
}

function Progress({ report }: { report: Report }): JSX.Element {
  const { done, total, leftMs } = progressOf(report);
  const before = report.status === 'queued' ? 'Waiting for its turn' : 'Selecting';
  const left = done === total ? 'Finishing' : leftMs !== undefined && `About ${formatDuration(leftMs)} left`;
  return (
    <div class="progress">
      <div class="row spread">
        <span class="strong">{total === 0 ? before : `${formatNumber(done)} of ${formatNumber(total)}`}</span>
        <span class="muted">{total > 0 && !report.waiting && left}</span>
      </div>
      <ProgressBar report={report} />
    </div>
  );
}

function Notes({ report: { error, entities, waiting, retriedBy, options } }: { report: Report }): JSX.Element {
  const errors = [error, ...Object.values(entities).map((entity) => entity.error)].flatMap((one) => one ?? []);
  return (
    <>
      {[...new Map(errors.map((one) => [one.message, one])).values()].map((trouble) => (
        <TroubleNote key={trouble.message} trouble={trouble} />
      ))}
      {waiting && (
        <Note tone="warn" isAlert>
          <p class="strong">{waiting.message}</p>
          <p>
            The run keeps trying until {new Date(waiting.until).toLocaleTimeString()}, and can be resumed after that.
          </p>
        </Note>
      )}
      {retriedBy && (
        <Note tone="plain">
          These failures have been tried again: <a href={href(`runs/${retriedBy}`)}>see the retry</a>.
        </Note>
      )}
      {options.dryRun === true && (
        <Note tone="plain">Nothing is changed. The counts say what a real run would do.</Note>
      )}
    </>
  );
}
