import { setMaxListeners } from 'node:events';
import type { RunHistory, StartedRun } from '../api.js';
import type { Changes } from '../changes/changes.js';
import { Feeds } from '../changes/feeds/feeds.js';
import { asError, OrchestratorError, type Problem } from '../errors.js';
import { changesOf, type Mode, type Orders, type Surroundings } from '../modes/mode.js';
import { RUNS_FORMAT } from '../runs/format.js';
import { History } from '../runs/history.js';
import type { Presence } from '../runs/presence.js';
import type { Report } from '../runs/report.js';
import { Runs } from '../runs/runs.js';
import { briefly } from '../util/concurrency.js';
import { Caller } from './calls.js';
import { type Identity, identityOf } from './identity.js';
import type { Link } from './link.js';
import { Members } from './members.js';
import { ORDERS, type Order, ordersThrough, type Started } from './orders.js';
import { outcomeOf } from './outcome.js';
import { type Ending, Role } from './role.js';
import { SharedDatabase } from './shared-database.js';
import { Term } from './term.js';
import { BatchWorker } from './worker.js';
import { workersAmong } from './workers.js';

/** It owns no run, and leaves it to the leader to say whose owner is gone. */
const ONLOOKER: Presence = { id: '', announce: () => {}, of: () => 'alive' };
/** These do no harm if they are done twice. */
const REPEATABLE: (keyof Orders)[] = ['indexOne', 'interrupted'];
const MOST_TRIES = 3;
const LOST = new OrchestratorError(
  'not_found',
  'The queue has lost runs or changes. Every document is looked at to make up for it.',
  'Turn on `appendonly` in its server.',
);

/**
 * One process among those of a queue. Any of them reads the runs and accepts changes. Of those that have work to give,
 * one leads; of the services, one runs the feeds.
 */
export class Cluster implements Mode {
  readonly history: History;
  readonly changes: Changes;
  readonly orders = ordersThrough((name, args) => this.send(name, args));
  private readonly identity: Identity;
  private readonly database: SharedDatabase;
  private readonly members: Members;
  private readonly onlooker: Runs;
  private readonly roles: { leader?: Role; feeds?: Role } = {};
  private readonly closing = new AbortController();
  private caller: Caller<Order, Started> | undefined;
  private term: Term | undefined;
  private lastTermEnded: Promise<unknown> = Promise.resolve();
  private feeds: Feeds | undefined;
  private worker: BatchWorker | undefined;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly link: Link,
  ) {
    const { parts, log } = surroundings;
    setMaxListeners(0, this.closing.signal);
    this.identity = identityOf(parts);
    this.database = new SharedDatabase(link, RUNS_FORMAT, () => this.makeUpForLoss());
    this.history = new History(this.database, ONLOOKER, parts.loaded.config.indexing.orchestrator.keep_runs);
    this.onlooker = new Runs({ history: this.history, patienceMs: 0, log });
    this.members = new Members(
      link,
      this.identity,
      () => ({
        leader: this.term && { holdUps: this.term.engine.holdUps() },
        follows: this.roles.feeds !== undefined,
        feeds: this.feeds?.statuses,
        worker: this.worker?.doings,
      }),
      () => this.worker?.lookAt(this.members.all),
    );
    this.changes = changesOf(surroundings, {
      history: this.history,
      wake: () => (this.term ? this.term.engine.wake() : this.standForLeader()),
      holdUps: () => this.term?.engine.holdUps() ?? this.members.all.flatMap(({ leader }) => leader?.holdUps ?? []),
    });
  }

  get runs(): RunHistory {
    return this.term?.engine.runs ?? this.onlooker;
  }

  async around(): ReturnType<Mode['around']> {
    const members = await (this.link.isUp || this.members.all.length === 0 ? this.members.look() : this.members.all);
    return { feeds: members.find(({ feeds }) => feeds)?.feeds ?? [], workers: workersAmong(members) };
  }

  async follow(): Promise<void> {
    // A client that is missing is found now, and not when this process comes to run the feeds.
    await this.surroundings.parts.loadFeeds();
    if (this.closing.signal.aborted) return;
    this.roles.feeds ??= new Role(this.link, 'feeds', (ended) => this.runFeeds(ended));
    this.changes.start();
    await this.members.join();
  }

  async work(): Promise<void> {
    this.worker ??= new BatchWorker(this.surroundings, this.link, this.identity);
    await this.members.join();
  }

  async close(): Promise<void> {
    this.closing.abort(new OrchestratorError('closed', 'The orchestrator is closed.', 'Create a new one.'));
    const { worker, roles } = this;
    const led = Promise.resolve(roles.leader?.close());
    const changesClosed = this.changes.close(led.then(() => this.lastTermEnded));
    await Promise.all([led, roles.feeds?.close(), this.caller?.close(), this.onlooker.close()]);
    // Only now, since the leader's last batches may be this process's own.
    await worker?.close();
    await this.members.close();
    const { stores, target } = this.surroundings.parts;
    await Promise.all([stores.close(), target.close()]);
    await briefly(changesClosed);
    this.link.close();
    await changesClosed;
    this.database.close();
  }

  private standForLeader(): void {
    if (this.closing.signal.aborted || this.roles.leader) return;
    this.roles.leader = new Role(this.link, 'leader', (ended) => this.lead(ended));
    this.members.join().catch(() => {});
  }

  private async lead(ended: Promise<Ending>): Promise<void> {
    const { link, identity, members, database, changes, surroundings } = this;
    const term = new Term(surroundings, { link, identity, members, database, changes });
    this.term = term;
    surroundings.logger?.info({}, 'leading');
    const cause = await Promise.race([ended, term.broken]);
    const ending = cause === 'resigned' ? cause : 'lost';
    this.term = undefined;
    if (ending === 'lost')
      surroundings.logger?.warn(typeof cause === 'string' ? {} : { error: cause.toJSON() }, 'lead lost');
    this.lastTermEnded = (await term.end(ending)).ended;
  }

  private async runFeeds(ended: Promise<Ending>): Promise<void> {
    const feeds = new Feeds(this.surroundings.parts.loadFeeds, this.changes, this.surroundings.logger);
    this.feeds = feeds;
    try {
      await Promise.all([feeds.start(), ended]);
    } finally {
      this.feeds = undefined;
      await briefly(feeds.stop());
    }
  }

  private async send(name: keyof Orders, args: unknown[]): Promise<StartedRun[]> {
    const { signal } = this.closing;
    const resume = (): Promise<unknown> => this.send('interrupted', []);
    const followed = (id: string, first?: StartedRun['done']): StartedRun => ({
      id,
      done: outcomeOf(id, first, {
        runs: this.onlooker,
        resume,
        signal,
        isCurrent: () => this.link.isUp,
        noteOutage: (report) => this.noteOutage(report),
      }),
    });
    if (this.term) return (await this.term.carryOut(name, args)).map(({ id, done }) => followed(id, done));
    await this.link.probe();
    // Nobody could lead with a database that cannot be read, and the order would wait for ever.
    await this.database.read(() => {});
    signal.throwIfAborted();
    this.standForLeader();
    this.caller ??= new Caller(this.link, ORDERS, () => false);
    for (let tries = REPEATABLE.includes(name) ? MOST_TRIES : 1; tries > 0; tries--) {
      const reply = await this.caller.call({ name, args, identity: this.identity }, signal);
      if (reply)
        return reply.answer.map(({ id, report }) => followed(id, report ? Promise.resolve(report) : this.leading(id)));
    }
    const message = 'The leading process ended while it took this request.';
    throw new OrchestratorError('interrupted', message, 'See in the runs whether it has begun. If not, send it again.');
  }

  /** Whoever waits for a run waits for the queue as long as the run would for a store. */
  private noteOutage(report: Report): { until: number; error: Problem } {
    const { parts, log } = this.surroundings;
    const until = Date.now() + parts.loaded.config.indexing.orchestrator.outage_timeout;
    const error = this.link.outage().toJSON();
    log.paused(report, { ...error, until: new Date(until).toISOString() });
    return { until, error };
  }

  /** A process may come to lead while its order waits. It then sees the run's end, also if it is closed before. */
  private leading(id: string): StartedRun['done'] | undefined {
    return this.term?.endings.get(id);
  }

  /** Changes may have been among what is lost, so everything is looked at. */
  private makeUpForLoss(): void {
    const { logger } = this.surroundings;
    logger?.warn({}, 'the queue has lost runs or changes; turn on its appendonly');
    this.term?.fence.takeDown(LOST);
    this.changes
      .makeUpForLoss(LOST.toJSON())
      .catch((error) => logger?.warn({ error: asError(error).toJSON() }, 'pass not accepted'));
  }
}
