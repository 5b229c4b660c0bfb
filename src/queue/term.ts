import { randomUUID } from 'node:crypto';
import type { Worker } from 'bullmq';
import type { StartedRun } from '../api.js';
import type { Changes } from '../changes/changes.js';
import { Engine } from '../modes/engine.js';
import type { Orders, Surroundings } from '../modes/mode.js';
import type { Presence } from '../runs/presence.js';
import { DRAIN_MS } from '../runs/run.js';
import type { Transactions } from '../storage/database.js';
import { briefly } from '../util/concurrency.js';
import { answering } from './calls.js';
import { QueueCrew } from './crew.js';
import type { Identity } from './identity.js';
import type { Link } from './link.js';
import type { Members } from './members.js';
import { carryOut, ORDERS, type Order, requireSame, type Started } from './orders.js';
import type { Ending } from './role.js';

/** As many as single updates may wait. */
const ORDERS_AT_ONCE = 1000;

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
  private readonly crew: QueueCrew;
  private readonly begun: Promise<unknown>;
  private readonly orders: Worker;

  constructor(
    surroundings: Surroundings,
    private readonly parts: TermParts,
  ) {
    const { link, identity, members, database, changes } = parts;
    // The runs of earlier leaders count as interrupted. Their locks on the indices still have to run out.
    const presence: Presence = { id: randomUUID(), announce: () => {}, of: () => 'unknown' };
    this.crew = new QueueCrew(link, identity, members, surroundings.parts.stores);
    this.engine = new Engine(surroundings, { database, presence, changes, crew: this.crew });
    this.begun = this.takeOver().catch((error) => surroundings.logger?.warn({ error }, 'taking over failed'));
    this.orders = answering<Order, Started>(link, ORDERS, ORDERS_AT_ONCE, async (order) => {
      requireSame(order, identity);
      const runs = await this.carryOut(order.name, order.args);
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
    const answered = this.orders.close();
    const stopped = await this.engine.stop(ending === 'lost' ? 0 : DRAIN_MS);
    await Promise.all([this.crew.close(), this.parts.link.leave(answered, this.orders)]);
    await briefly(stopped.ended);
    return stopped;
  }

  private async takeOver(): Promise<void> {
    const { members, changes } = this.parts;
    const isService = (await members.look()).some(({ follows }) => follows);
    // Looking at the runs is what marks them.
    await (isService ? this.engine.orders.interrupted() : this.engine.runs.list({ limit: 1 }));
    if (isService) await changes.makeUpForOthers();
    changes.start();
  }
}
