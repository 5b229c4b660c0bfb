import type { ChangesStatus } from '../api.js';
import type { Parts } from '../assembly.js';
import type { ChangeQueue } from '../changes/queue.js';
import { silenceOf } from '../check/probes.js';
import { OrchestratorError, type Problem } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import type { History } from '../runs/history.js';
import { within } from '../util/concurrency.js';
import type { Readiness, Status, WorkerStatus } from './api.js';
import { type Contents, contentsOf } from './contents.js';
import { entityStatus } from './entity.js';
import { Servers } from './readiness.js';
import { DEADLINE_MS, Reading } from './reading.js';

export interface MonitorParts {
  history: History;
  queue: ChangeQueue;
  changes(): Promise<ChangesStatus>;
  workers(): Promise<WorkerStatus[] | undefined>;
}

interface Seen {
  plan: IndexPlan;
  contents?: Contents;
  problem?: Problem;
}

/** What the state folder or the queue says. */
interface Records {
  standings: Awaited<ReturnType<History['standings']>>;
  version: string;
  changes: ChangesStatus;
  backlogs: Awaited<ReturnType<ChangeQueue['backlogs']>>;
  workers: WorkerStatus[] | undefined;
}

/** Puts together what the servers, the history and the queue say. */
export class Monitor {
  private readonly servers: Servers;
  private readonly indices: { plan: IndexPlan; reading: Reading<Contents> }[];
  private lastRecords: Records | undefined;

  constructor(
    compiled: Parts,
    private readonly parts: MonitorParts,
  ) {
    this.servers = new Servers(compiled);
    this.indices = compiled.plans.map((plan) => ({
      plan,
      reading: new Reading(this.servers.target, () => contentsOf(plan)),
    }));
  }

  ready(): Promise<Readiness> {
    return this.servers.readiness();
  }

  async status(): Promise<Status> {
    const { standings, version, changes, backlogs, workers } = await this.recordsInTime();
    const [readiness, seen] = await Promise.all([
      this.servers.readiness(version),
      Promise.all(this.indices.map(({ plan, reading }) => this.look(plan, reading, version))),
    ]);
    const entities = seen.flatMap(({ plan: { index, entities }, contents, problem }) =>
      entities.map(({ name }) =>
        entityStatus({
          name,
          index: index.name,
          standing: standings.get(name) ?? { failed: 0 },
          contents,
          backlog: backlogs.get(index.name) ?? { waiting: 0 },
          trouble: problem ?? new Map(Object.entries(changes.errors)).get(index.name),
        }),
      ),
    );
    const indices = seen.map(({ plan, contents }) => ({
      name: plan.index.name,
      generations: { ...contents?.generations },
    }));
    return { ...readiness, entities, indices, changes, ...(workers && { workers }) };
  }

  private async records(): Promise<Records> {
    const { history, queue } = this.parts;
    const names = this.indices.flatMap(({ plan }) => plan.entities.map(({ name }) => name));
    const standings = await history.standings(names);
    // What was read before a run ended, in any process, is not shown beside that run.
    const version = String(await history.endings());
    const [changes, backlogs, workers] = await Promise.all([
      this.parts.changes(),
      queue.backlogs(),
      this.parts.workers(),
    ]);
    this.lastRecords = { standings, version, changes, backlogs, workers };
    return this.lastRecords;
  }

  /** A queue that stalls would hold them up for as long as a write waits. They are then shown as they last were. */
  private async recordsInTime(): Promise<Records> {
    const { queue } = this.servers;
    const read = this.records();
    if (!queue) return read;
    const probed = this.servers.statusOf(queue);
    const records = (await within(read, DEADLINE_MS, () => undefined)) ?? this.lastRecords;
    if (records) return records;
    if ((await probed).ok) return read;
    throw silenceOf(queue, DEADLINE_MS);
  }

  /** Reading an index is retried, so the probe is the first to know that the target is down. */
  private look(plan: IndexPlan, reading: Reading<Contents>, version: string): Promise<Seen> {
    const { servers } = this;
    const read = reading
      .get(version)
      .then(
        (got): Seen => (got instanceof OrchestratorError ? { plan, problem: got.toJSON() } : { plan, contents: got }),
      );
    const down = servers
      .statusOf(servers.target, version)
      .then(({ error }) => (error ? { plan, problem: error } : read));
    return Promise.race([read, down]);
  }
}
