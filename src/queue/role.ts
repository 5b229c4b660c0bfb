import type { Queue, Worker } from 'bullmq';
import { briefly } from '../util/concurrency.js';
import { type Link, LOCK_MS, LOCKING } from './link.js';

const RENEW_MS = LOCKING.lockRenewTime;
/** A holder that cannot renew its lock steps down before another can take it. */
const UNRENEWED_MS = LOCK_MS - RENEW_MS;

/** Why a holder has to stop: in its own time, or at once because another may be about to begin. */
export type Ending = 'resigned' | 'lost';

/** A part that one process plays at a time. It is a BullMQ job that never ends, and so passes on when its worker dies. */
export class Role {
  private readonly queue: Queue;
  private readonly worker: Worker;
  private readonly offering: NodeJS.Timeout;
  private end: ((ending: Ending) => void) | undefined;
  private deadline: NodeJS.Timeout | undefined;
  private playing: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  /** `play` has to return soon after `ended` says so. */
  constructor(
    private readonly link: Link,
    name: string,
    play: (ended: Promise<Ending>) => Promise<void>,
  ) {
    this.queue = new link.bullmq.Queue(name, { ...link.options, streams: { events: { maxLen: 10 } } });
    const hold = async (): Promise<void> => {
      if (this.isClosed) return;
      const ended = new Promise<Ending>((resolve) => {
        this.end = resolve;
      });
      this.noteRenewal();
      this.playing = play(ended).finally(() => clearTimeout(this.deadline));
      await this.playing;
    };
    this.worker = new link.bullmq.Worker(name, hold, {
      ...link.options,
      ...LOCKING,
      maxStalledCount: Number.MAX_SAFE_INTEGER,
    });
    this.worker.on('locksRenewed', () => this.noteRenewal());
    this.worker.on('lockRenewalFailed', () => this.end?.('lost'));
    // The link tells of a server that is away.
    for (const emitter of [this.queue, this.worker] as NodeJS.EventEmitter[]) emitter.on('error', () => {});
    this.offering = setInterval(() => link.isUp && this.offer(), RENEW_MS);
    void this.offer();
  }

  /** Ends this process's part, and offers it to the others. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.offering);
    const closed = this.worker.close();
    this.end?.('resigned');
    await this.playing.catch(() => {});
    await this.link.leave(
      closed.then(() => this.offer()),
      this.worker,
      this.queue,
    );
    clearTimeout(this.deadline);
  }

  /** BullMQ ignores a job whose id it already has. */
  private offer(): Promise<void> {
    return briefly(this.queue.add('role', {}, { jobId: 'role', removeOnComplete: true, removeOnFail: true }));
  }

  private noteRenewal(): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.end?.('lost'), UNRENEWED_MS).unref();
  }
}
