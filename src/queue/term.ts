import { randomUUID } from 'node:crypto';
import type { Worker } from 'bullmq';
import type { StartedRun } from '../api.js';
import type { Changes } from '../changes/changes.js';
import { asError, type OrchestratorError } from '../errors.js';
import { Engine } from '../modes/engine.js';
import type { Orders, Surroundings } from '../modes/mode.js';
import type { Presence } from '../runs/presence.js';
import { DRAIN_MS } from '../runs/run.js';
import type { Transactions } from '../storage/database.js';
import { briefly, pause } from '../util/concurrency.js';
import { answering } from './calls.js';
import { QueueCrew } from './crew.js';
import { Fence } from './fence.js';
import { differenceOf, type Identity } from './identity.js';
import type { Link } from './link.js';
import type { Members } from './members.js';
import { carryOut, ORDERS, type Order, requireSame, type Started } from './orders.js';
import type { Ending } from './role.js';

/** As many as single updates may wait. */
const ORDERS_AT_ONCE = 1000;
const LOOK_EVERY_MS = 1000;

export interface TermParts {
  link: Link;
  identity: Identity;
  members: Members;
  database: Transactions;
  changes: Changes;
}

/** One process's time as the leader, who does the runs of all, and hands their batches to the workers. */
export class Term {
  readonly engine: Engine;
  /** Says why it has to end, though the process may still have the role. */
  readonly broken: Promise<OrchestratorError>;
  readonly fence: Fence;
  private readonly ending = new AbortController();
  private hasResumed = false;
  /** The ends of the runs under way that came as orders, of which some are this process's own. */
  readonly endings = new Map<string, StartedRun['done']>();
  private readonly crew: QueueCrew;
  private readonly begun: Promise<unknown>;
  private readonly orders: Worker;

  constructor(
    surroundings: Surroundings,
    private readonly parts: TermParts,
  ) {
    const { link, identity, members, changes } = parts;
    // The runs of earlier leaders count as interrupted. Their locks on the indices still have to run out.
    const presence: Presence = { id: randomUUID(), announce: () => {}, of: () => 'unknown', isSuccessor: true };
    let onDown = (_: OrchestratorError): void => {};
    this.broken = new Promise((resolve) => {
      onDown = resolve;
    });
    this.fence = new Fence(parts.database, presence.id, onDown);
    this.crew = new QueueCrew(link, identity, members, surroundings.parts.stores);
    this.engine = new Engine(surroundings, { database: this.fence, presence, changes, crew: this.crew });
    this.begun = this.takeOver(surroundings).catch((error) => this.fence.takeDown(asError(error)));
    void this.begun.then(() => this.keepUp());
    this.orders = answering<Order, Started>(link, ORDERS, ORDERS_AT_ONCE, async (order) => {
      requireSame(order, identity);
      const runs = await this.carryOut(order.name, order.args);
      for (const { id, done } of runs) {
        const forget = (): boolean => this.endings.delete(id);
        this.endings.set(id, done);
        done.then(forget, forget);
      }
      const isSingle = async (id: string): Promise<boolean> => (await this.engine.runs.get(id))?.kind === 'index-one';
      return Promise.all(
        runs.map(async ({ id, done }) => ({ id, report: (await isSingle(id)) ? await done : undefined })),
      );
    });
  }

  async carryOut(name: keyof Orders, args: unknown[]): Promise<StartedRun[]> {
    await this.begun;
    // A worker that has only just begun.
    if (name !== 'indexOne') await this.parts.members.look();
    return carryOut(this.engine.orders, name, args);
  }

  /** `ended` is that of `Engine.stop`. */
  async end(ending: Ending): Promise<{ ended: Promise<unknown> }> {
    this.ending.abort();
    const answered = this.orders.close();
    const stopped = await this.engine.stop(ending === 'lost' ? 0 : DRAIN_MS);
    await Promise.all([this.crew.close(), this.parts.link.leave(answered, this.orders)]);
    await briefly(stopped.ended);
    return stopped;
  }

  private async takeOver({ logger }: Surroundings): Promise<void> {
    const { members, changes } = this.parts;
    await Promise.all([this.fence.confirm(), members.look(), this.crew.clearEarlier()]);
    // Looking at the runs is what marks them.
    await this.engine.runs.list({ limit: 1 });
    await this.actForService().catch((error) => logger?.warn({ error: asError(error).toJSON() }, 'taking over failed'));
    changes.start();
  }

  /** An idle leader has no write to tell it of another. And after an outage a service may be seen only later. */
  private async keepUp(): Promise<void> {
    const { signal } = this.ending;
    while (!signal.aborted) {
      await pause(LOOK_EVERY_MS, signal)
        .then(() => this.fence.confirm())
        .then(() => this.actForService())
        .catch(() => {});
    }
  }

  private async actForService(): Promise<void> {
    const { members, changes, identity } = this.parts;
    if (this.ending.signal.aborted || !members.all.some(({ follows }) => follows)) return;
    if (!this.hasResumed) await this.engine.orders.interrupted();
    this.hasResumed = true;
    // Once the last replica of another configuration has gone, or each of its changes would cost a pass.
    if (!members.all.some((member) => member.follows && differenceOf(member.identity, identity)))
      await changes.makeUpForOthers();
  }
}
