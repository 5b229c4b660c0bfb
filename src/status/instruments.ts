import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { TIMED_STEPS } from '../documents/timings.js';
import { durationOf } from '../runs/progress.js';
import { type Report, RUN_KINDS } from '../runs/report.js';
import type { EntityStatus, RunMark, Status } from './api.js';

export type Ended = Pick<Report, 'kind' | 'status' | 'options' | 'entities' | 'timings' | 'startedAt' | 'finishedAt'>;

const PREFIX = 'index_orchestrator_';
const ENDINGS = ['succeeded', 'partial', 'failed', 'cancelled'];
const OUTCOMES = ['written', 'unchanged', 'deleted', 'skipped', 'failed'] as const;
/** From a single update to the rebuild of a large index. */
const BUCKETS = [0.01, 0.05, 0.25, 1, 5, 30, 120, 600, 3600, 14_400];

interface Level {
  help: string;
  labelNames: string[];
  /** The values of the labels, and the gauge's own unless it is unknown. */
  read(status: Status): [string[], number | undefined][];
}

const secondsOf = (mark: RunMark | undefined): number => (mark ? Date.parse(mark.at) / 1000 : 0);

function ofEntity(help: string, value: (entity: EntityStatus) => number | undefined): Level {
  const read: Level['read'] = ({ entities }) => entities.map((one) => [[one.name, one.index], value(one)]);
  return { help, labelNames: ['entity', 'index'], read };
}

/** The entities of an index all have its value. */
function ofIndex(help: string, value: (entity: EntityStatus) => number): Level {
  return { help, labelNames: ['index'], read: ({ entities }) => entities.map((one) => [[one.index], value(one)]) };
}

const LEVELS: Record<string, Level> = {
  documents: ofEntity('Documents that a search finds.', ({ documents }) => documents),
  failed_documents: ofEntity('Documents whose last attempt failed.', ({ failed }) => failed),
  problem: ofEntity('1 if the index is unreadable or gone, changes are held up or index-all stopped.', ({ problem }) =>
    problem ? 1 : 0,
  ),
  last_success_timestamp_seconds: ofEntity('When the last whole index-all ended, or 0.', ({ lastSuccess }) =>
    secondsOf(lastSuccess),
  ),
  last_write_timestamp_seconds: ofEntity('When the last run that changed live documents ended, or 0.', (entity) =>
    secondsOf(entity.lastWrite),
  ),
  waiting_changes: ofIndex('Keys, hints and passes that wait.', ({ waiting }) => waiting),
  lag_seconds: ofIndex('Age of the oldest waiting change, or 0.', ({ lagMs }) => lagMs / 1000),
  server_up: {
    help: '1 if the store, queue or target answers.',
    labelNames: ['server'],
    read: ({ servers }) => servers.map(({ name, ok }) => [[name], ok ? 1 : 0]),
  },
  workers: {
    help: 'Workers of the queue that take batches, and those with another configuration.',
    labelNames: ['state'],
    read: ({ workers }) => [
      [['fit'], workers?.filter(({ problem }) => !problem).length],
      [['unfit'], workers?.filter(({ problem }) => problem).length],
    ],
  },
  feed_up: {
    help: '1 unless the feed of changes is failing.',
    labelNames: ['feed'],
    read: ({ changes }) => changes.feeds.map(({ name, error }) => [[name], error ? 0 : 1]),
  },
};

/** The metrics of one orchestrator. Every label's values come from the configuration or from a fixed list. */
export class Instruments {
  private readonly registry = new Registry();
  private readonly gauges = Object.entries(LEVELS).map(([name, { help, labelNames, read }]) => ({
    gauge: new Gauge(this.named(name, help, ...labelNames)),
    read,
  }));
  private readonly runs = new Counter(this.named('runs_total', 'Runs that this process ended.', 'kind', 'status'));
  private readonly documents = new Counter(
    this.named('processed_documents_total', 'Documents of those runs.', 'entity', 'outcome'),
  );
  private readonly steps = new Counter(
    this.named('step_seconds_total', 'Time of those runs in each step, waiting included.', 'step'),
  );
  private readonly durations = new Histogram({
    ...this.named('run_duration_seconds', 'Length of those runs.', 'kind'),
    buckets: BUCKETS,
  });

  /** A series that began at 1 would hide its first increase. */
  constructor(private readonly entities: string[]) {
    for (const kind of RUN_KINDS) {
      this.durations.zero({ kind });
      for (const status of ENDINGS) this.runs.inc({ kind, status }, 0);
    }
    for (const entity of entities) for (const outcome of OUTCOMES) this.documents.inc({ entity, outcome }, 0);
    for (const step of [...TIMED_STEPS, 'facets']) this.steps.inc({ step }, 0);
  }

  count(run: Ended): void {
    const { kind, status, options, entities, timings } = run;
    this.runs.inc({ kind, status });
    this.durations.observe({ kind }, durationOf(run) / 1000);
    // The run of its changes has the numbers of a pass too.
    if (options.isPass) return;
    for (const [step, ms] of Object.entries(timings.steps)) this.steps.inc({ step }, ms / 1000);
    for (const ms of Object.values(timings.facets)) this.steps.inc({ step: 'facets' }, ms / 1000);
    for (const [entity, { counts }] of Object.entries(entities)) {
      if (options.dryRun || !this.entities.includes(entity)) continue;
      for (const outcome of OUTCOMES) this.documents.inc({ entity, outcome }, counts[outcome]);
    }
  }

  text(status: Status): Promise<string> {
    for (const { gauge, read } of this.gauges) {
      gauge.reset();
      for (const [labels, value] of read(status)) if (value !== undefined) gauge.labels(...labels).set(value);
    }
    return this.registry.metrics();
  }

  private named(
    name: string,
    help: string,
    ...labelNames: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: PREFIX + name, help, labelNames, registers: [this.registry] };
  }
}
