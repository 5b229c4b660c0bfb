import type * as BullMQ from 'bullmq';
import type { Redis } from 'ioredis';
import type { QueueConnection } from '../config/queue-connection.js';
import type { Site } from '../config/site.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { briefly, within } from '../util/concurrency.js';
import { excerpt } from '../util/text.js';

/** What a process holds is free this long after its last word. */
export const LOCK_MS = 10_000;
/** For BullMQ's workers: how they keep the lock of a job, and how soon they find one that has run out. */
export const LOCKING = { lockDuration: LOCK_MS, lockRenewTime: 2000, stalledInterval: 1000, runRetryDelay: 500 };
/** Longer than a lock, so that a leader has stepped down, and kept its progress, before any of its steps fails. */
const PATIENCE_MS = LOCK_MS + 2000;
const LONGEST_PAUSE_MS = 500;

export async function openLink({ client, prefix, label }: QueueConnection, site: Site): Promise<Link> {
  const [bullmq, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]).catch((error) => {
    if (!/MODULE_NOT_FOUND/.test(error.code)) throw error;
    throw site.error('the clients of the queue are not installed.', 'Run `npm install bullmq@6 ioredis@6`.');
  });
  const redis = new Redis({
    ...client,
    protocol: 2,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (times) => Math.min(times * 50, LONGEST_PAUSE_MS),
    // Finds a connection that has died without a word. No command blocks for this long.
    socketTimeout: 30_000,
  });
  return new Link(redis, bullmq, prefix, label);
}

function remedyFor(cause: string): string {
  if (/WRONGPASS|NOAUTH/.test(cause)) return 'Check the user in `queue.url`, and the `password`.';
  if (/certificate/i.test(cause)) return 'Check the host in `queue.url`, and name its authority in `queue.ca_file`.';
  return 'Check that Valkey or Redis is running, and that `queue.url` is right: rediss:// is for a port with TLS.';
}

/** The connection to Valkey or Redis. It is made on first use, and again whenever it is lost. */
export class Link {
  private hasAnswered = false;
  private lastError = '';
  private downSince: number | undefined;
  private readonly duplicates = new Set<Redis>();
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly redis: Redis,
    readonly bullmq: typeof BullMQ,
    private readonly prefix: string,
    readonly label: string,
  ) {
    const tell = (): void => {
      for (const waiter of this.waiting) waiter();
    };
    redis.on('ready', () => {
      [this.hasAnswered, this.downSince, this.lastError] = [true, undefined, ''];
      tell();
    });
    redis.on('close', () => {
      this.downSince ??= Date.now();
    });
    redis.on('error', (error) => {
      this.lastError = excerpt(messageOf(error), 200);
      // A server that was never reached is more often a wrong address than an outage.
      if (!this.hasAnswered) tell();
    });
    redis.on('end', tell);
    // BullMQ blocks on duplicates. While the server is away it cannot close them, and they would keep the process alive.
    const duplicate = redis.duplicate.bind(redis);
    redis.duplicate = ((options) => {
      const other = duplicate(options) as Redis;
      this.duplicates.add(other.once('end', () => this.duplicates.delete(other)));
      return other;
    }) as Redis['duplicate'];
    // Not 0, to which BullMQ would add, and so set a limit.
    redis.setMaxListeners(Infinity);
  }

  /** For BullMQ's queues and workers. */
  get options(): { connection: Redis; prefix: string } {
    return { connection: this.redis, prefix: this.prefix };
  }

  get isUp(): boolean {
    return this.redis.status === 'ready';
  }

  /** Whether it has been tried, and is not up. */
  get isAway(): boolean {
    return this.downSince !== undefined;
  }

  /** Whether it has been away for so long that nobody waits for it. */
  get isLost(): boolean {
    return Date.now() - (this.downSince ?? Infinity) > PATIENCE_MS;
  }

  key(name: string): string {
    return `${this.prefix}:${name}`;
  }

  /** Waits for the connection, but not for ever. After a reconnection a command may be sent twice. */
  async ask<T>(send: (redis: Redis) => Promise<T>): Promise<T> {
    if (!this.isUp) await this.connected();
    const answer = await within(
      send(this.redis).then((value) => ({ value })),
      PATIENCE_MS,
      () => undefined,
    ).catch((error) => {
      if (error instanceof OrchestratorError) throw error;
      if (!this.isUp) throw this.outage();
      const remedy = /OOM/.test(messageOf(error))
        ? 'Raise its `maxmemory`.'
        : 'Check its log, and the rights of the user.';
      const message = `The queue ${this.label} refused a command: ${excerpt(messageOf(error), 200)}`;
      throw new OrchestratorError('queue_unavailable', message, remedy);
    });
    if (!answer) throw this.outage();
    return answer.value;
  }

  /** Throws unless the server answers and keeps what it is given. Gives whether that also outlasts its restart. */
  async probe(): Promise<{ isDurable: boolean }> {
    if (this.hasAnswered && !this.isUp) throw this.outage();
    const info = await this.ask((redis) => redis.info());
    const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? 'noeviction';
    if (policy === 'noeviction') return { isDurable: !/^aof_enabled:0/m.test(info) };
    const message = `The queue ${this.label} drops keys when it is full (${policy}), and so would lose runs and changes.`;
    throw new OrchestratorError('config_invalid', message, 'Set its `maxmemory-policy` to `noeviction`.');
  }

  outage(): OrchestratorError {
    const message = `The queue ${this.label} does not answer${this.lastError && ` (${this.lastError})`}.`;
    return new OrchestratorError('queue_unavailable', message, remedyFor(this.lastError));
  }

  /** Gives some last words a moment if the server can hear them, and then drops the connections of BullMQ's objects. */
  async leave(words: Promise<unknown>, ...parts: BullMQ.QueueBase[]): Promise<void> {
    await briefly(words, this.isUp ? undefined : 0);
    await briefly(Promise.all(parts.map((part) => part.close())), this.isUp ? undefined : 0);
    // A worker whose close waits for the server would renew its locks for ever, and that timer keeps the process alive.
    for (const part of parts as { lockManager?: BullMQ.LockManager }[]) await part.lockManager?.close();
  }

  close(): void {
    this.downSince = -Infinity;
    for (const redis of [this.redis, ...this.duplicates]) redis.disconnect();
    for (const waiter of this.waiting) waiter();
  }

  private async connected(): Promise<void> {
    if (this.redis.status === 'wait' && !this.isLost) this.redis.connect().catch(() => {});
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.waiting.add(wake);
    await within(woken, Math.max(0, (this.downSince ?? Date.now()) + PATIENCE_MS - Date.now()), () => {});
    this.waiting.delete(wake);
    if (!this.isUp) throw this.outage();
  }
}
