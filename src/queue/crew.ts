import { randomUUID } from 'node:crypto';
import type { TimeSpent } from '../documents/timings.js';
import type { Stores } from '../pipeline/stores.js';
import type { Crew, Effort } from '../runs/job.js';
import type { Done, Task } from '../runs/task.js';
import { Caller } from './calls.js';
import { differenceOf, fingerprintOf, type Identity } from './identity.js';
import type { Link } from './link.js';
import type { Members } from './members.js';
import { resultFromWire, type WireResult, withReaders } from './wire.js';

export interface Batch {
  index: string;
  task: Task;
  /** The same for all batches of one attempt at a run. */
  effort: string;
  /** Stands for what the embedded stores hold. */
  data: string;
}

export type BatchAnswer = 'declined' | { done: Omit<Done, 'results'>; results: WireResult[]; timings: TimeSpent };

/** Each configuration has a queue of its own, so that no worker is ever handed a batch of another. */
export const batchesOf = (identity: Identity): string => `batches-${fingerprintOf(identity)}`;

/** The leader's side of the workers. */
export class QueueCrew implements Crew {
  private readonly caller: Caller<Batch, BatchAnswer>;
  private readonly efforts = new WeakMap<Effort, string>();

  constructor(
    private readonly link: Link,
    private readonly identity: Identity,
    private readonly members: Members,
    private readonly stores: Stores,
  ) {
    this.caller = new Caller(link, batchesOf(identity), () => this.width === 0);
  }

  /** One more than each can take, so that none waits for its next batch. */
  get width(): number {
    const fitting = this.members.all.filter(({ identity }) => !differenceOf(identity, this.identity));
    return fitting.reduce((sum, { worker }) => sum + (worker ? worker.slots + 1 : 0), 0);
  }

  async ask(index: string, task: Task, effort: Effort): Promise<Done | 'lost' | 'declined'> {
    if (!this.efforts.has(effort)) this.efforts.set(effort, randomUUID());
    const batch: Batch = {
      index,
      task: await withReaders(task, ({ name }) => ({ name })),
      effort: this.efforts.get(effort) as string,
      data: await this.stores.contents(),
    };
    const { answer = 'lost' } = (await this.caller.call(batch, effort.abandoned)) ?? {};
    if (typeof answer === 'string') return answer;
    effort.timings.include(answer.timings);
    return { ...answer.done, results: answer.results.map(resultFromWire) } as Done;
  }

  /** Nobody trims or takes what is left in the queue of an earlier configuration, and each release leaves one. */
  async clearEarlier(): Promise<void> {
    const { link } = this;
    const own = batchesOf(this.identity);
    const earlier = await link.ask((redis) => redis.getset(link.key('batches'), own));
    if (!earlier || earlier === own) return;
    const queue = new link.bullmq.Queue(earlier, { ...link.options, skipMetasUpdate: true }).on('error', () => {});
    // Not `obliterate`: cut short, it leaves the queue paused for when that configuration comes back.
    const states = ['wait', 'completed', 'failed'] as const;
    const cleaned = Promise.all(states.map((state) => queue.clean(0, 0, state)));
    await link.leave(
      cleaned.then(() => link.ask((redis) => redis.del(queue.toKey('events')))),
      queue,
    );
  }

  close(): Promise<void> {
    return this.caller.close();
  }
}
