import { randomUUID } from 'node:crypto';
import type { Queue, QueueEvents, Worker } from 'bullmq';
import { OrchestratorError } from '../errors.js';
import { briefly, untilAborted } from '../util/concurrency.js';
import { type Link, LOCK_MS, LOCKING } from './link.js';
import { fromWire, toWire, type WireError } from './wire.js';

const SWEEP_MS = 1000;
/** An event carries its job's answer. One that is cut off unread is found by the next sweep. */
const KEPT_EVENTS = 200;
/** The caller removes each job that it has read. These are for a caller that died. */
const KEPT_JOBS = { age: 600, count: 1000 };

interface Call<Question> {
  caller: string;
  question: Question;
}

type Reply<Answer> = { answer: Answer } | { error: WireError } | undefined;

const wantedBy = (link: Link, caller: string): string => link.key(`wanted:${caller}`);

/**
 * Has questions answered by other processes, each as one attempt at a BullMQ job. A job counts only while its caller
 * lives and wants it, so none is carried out long after it was given up.
 */
export class Caller<Question, Answer> {
  private readonly id = randomUUID();
  private readonly queue: Queue<Call<Question>, Reply<Answer>>;
  private readonly events: QueueEvents;
  private readonly open = new Map<string, { isAdded: boolean; settle(reply: Reply<Answer>): void }>();
  private readonly sweeping: NodeJS.Timeout;
  private isSweeping = false;

  /** Once `isDeserted` says that nobody will answer, every open call is lost. */
  constructor(
    private readonly link: Link,
    name: string,
    private readonly isDeserted: () => boolean,
  ) {
    this.queue = new link.bullmq.Queue(name, { ...link.options, streams: { events: { maxLen: KEPT_EVENTS } } });
    // From the start of what is kept: the first answer may come before this has begun to listen.
    this.events = new link.bullmq.QueueEvents(name, { ...link.options, lastEventId: '0' });
    this.events.on('completed', ({ jobId, returnvalue }) =>
      this.open.get(jobId)?.settle(returnvalue as unknown as Reply<Answer>),
    );
    this.events.on('failed', ({ jobId }) => this.open.get(jobId)?.settle(undefined));
    for (const emitter of [this.queue, this.events] as NodeJS.EventEmitter[]) emitter.on('error', () => {});
    this.sweeping = setInterval(() => this.sweep(), SWEEP_MS);
  }

  /** Throws what the other process threw. Gives nothing if the job was lost, before or after it was begun. */
  async call(question: Question, signal: AbortSignal): Promise<{ answer: Answer } | undefined> {
    const { link, queue, open } = this;
    const jobId = randomUUID();
    const call = { isAdded: false, settle: (_: Reply<Answer>): void => {} };
    const replied = new Promise<Reply<Answer>>((resolve) => {
      call.settle = resolve;
    });
    open.set(jobId, call);
    try {
      const options = { jobId, removeOnComplete: KEPT_JOBS, removeOnFail: KEPT_JOBS };
      const added = this.want([jobId]).then(() =>
        link.ask(() => queue.add('call', { caller: this.id, question }, options)),
      );
      await untilAborted(added, signal);
      call.isAdded = true;
      const reply = await untilAborted(replied, signal);
      if (reply && 'error' in reply) throw fromWire(reply.error);
      return reply ?? undefined;
    } finally {
      open.delete(jobId);
      link
        .ask((redis) => Promise.all([redis.srem(wantedBy(link, this.id), jobId), queue.remove(jobId)]))
        .catch(() => {});
    }
  }

  async close(): Promise<void> {
    clearInterval(this.sweeping);
    for (const { settle } of this.open.values()) settle(undefined);
    const { link } = this;
    await link.leave(
      link.ask((redis) => redis.del(wantedBy(link, this.id))),
      this.events,
      this.queue,
    );
  }

  private want(jobIds: string[]): Promise<unknown> {
    const key = wantedBy(this.link, this.id);
    return this.link.ask((redis) => Promise.all([redis.sadd(key, jobIds), redis.pexpire(key, LOCK_MS)]));
  }

  /** Keeps the calls wanted, and finds those whose event was missed or whose job is gone. */
  private async sweep(): Promise<void> {
    const { link, queue } = this;
    const added = [...this.open].filter(([, { isAdded }]) => isAdded);
    if (link.isLost) for (const [, { settle }] of added) settle({ error: toWire(link.outage()) });
    if (added.length === 0 || !link.isUp || this.isSweeping) return;
    if (this.isDeserted()) for (const [, { settle }] of added) settle(undefined);
    const look = async ([jobId, { settle }]: (typeof added)[number]): Promise<void> => {
      const state = await queue.getJobState(jobId);
      if (state === 'completed') settle((await queue.getJob(jobId))?.returnvalue);
      else if (state === 'failed' || state === 'unknown') settle(undefined);
    };
    this.isSweeping = true;
    await briefly(Promise.all([this.want([...this.open.keys()]), ...added.map(look)]));
    this.isSweeping = false;
  }
}

/** Answers calls. `confirm` throws if the call is no longer wanted, and the caller then hears that it was lost. */
export function answering<Question, Answer>(
  link: Link,
  name: string,
  concurrency: number,
  answer: (question: Question, confirm: () => Promise<void>) => Promise<Answer>,
): Worker {
  const reply = async ({ id = '', data }: { id?: string; data: Call<Question> }): Promise<Reply<Answer>> => {
    let isWanted = true;
    const confirm = async (): Promise<void> => {
      isWanted &&= (await link.ask((redis) => redis.sismember(wantedBy(link, data.caller), id)).catch(() => 0)) === 1;
      if (!isWanted) throw new OrchestratorError('interrupted', 'Nobody waits for this any more.', 'Ask again.');
    };
    try {
      await confirm();
      return { answer: await answer(data.question, confirm) };
    } catch (error) {
      return isWanted ? { error: toWire(error) } : undefined;
    }
  };
  // A job that stalls fails, and is not simply handed on: the next attempt needs a higher version.
  const options = { ...LOCKING, concurrency, maxStalledCount: 0 };
  return new link.bullmq.Worker(name, reply, { ...link.options, ...options }).on('error', () => {});
}
