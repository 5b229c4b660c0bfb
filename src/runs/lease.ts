import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { OrchestratorError } from '../errors.js';
import type { Index } from '../targets/target.js';
import { briefly } from '../util/concurrency.js';
import { excerpt } from '../util/text.js';
import type { Presence } from './presence.js';

export interface LeaseTiming {
  /** A lock that nobody renews for this long is free. */
  lifeMs: number;
  /** A stream of single updates takes the lock once. */
  lingerMs: number;
}

const TIMING: LeaseTiming = { lifeMs: 15_000, lingerMs: 1000 };
const RENEWALS_IN_A_LIFE = 7;
const POLL_MS = 100;
/** Long enough for a process that polls to get its turn. */
const YIELD_MS = 3 * POLL_MS;

const now = (): { steady: number; wall: number } => ({ steady: performance.now(), wall: Date.now() });

type Lock = {
  /** Null once it is released. */
  holder: string | null;
  /** For the message to whoever is refused. */
  who: string;
  isLong: boolean;
  /** The holder's clock, so that the next one counts on from there. */
  version: number;
  /** Another process is waiting for a gap in the single updates. */
  isWanted?: boolean;
};

/** Versions follow the clock, in microseconds. */
export function timeOfVersion(version: number): string {
  return new Date(version / 1000).toISOString();
}

/**
 * The right of one process to write to an index, kept beside the index so that it binds other hosts too.
 * No clocks are compared: a holder is taken for dead if its lock stays the same for a whole life.
 */
export class Lease {
  private readonly inTurn = pLimit(1);
  private revision: string | undefined;
  private confirmedAt = { steady: 0, wall: 0 };
  private readonly users = { short: 0, long: 0 };
  private renewal: NodeJS.Timeout | undefined;
  private lingering: NodeJS.Timeout | undefined;
  private acquiring: Promise<void> | undefined;
  private version = 0;
  /** Stays set until every user has let go: what they read before is no longer safe to write. */
  private isLost = false;
  private isWanted = false;
  private yieldedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly index: Pick<Index, 'name' | 'lock'>,
    private readonly presence: Presence,
    private readonly timing = TIMING,
  ) {}

  /** Another process waits for a gap, which a stream of updates has to leave. */
  get shouldYield(): boolean {
    return this.isWanted && this.users.long === 0;
  }

  /** Higher than any version before it, from any holder. Take it before reading what will be written. */
  nextVersion(): number {
    this.version = Math.max(this.version + 1, Date.now() * 1000);
    return this.version;
  }

  /** Whether no holder is known to have given out a version. */
  isForeign(version: number): boolean {
    return version > this.version;
  }

  /** Makes later versions higher than this one. */
  notice(version: number): void {
    this.version = Math.max(this.version, version);
  }

  /** Waits for the lock, or throws `index_locked`. `attempt` may repeat the wait after an outage. */
  async hold<T>(
    length: 'short' | 'long',
    attempt: (acquire: () => Promise<void>) => Promise<void>,
    work: () => Promise<T>,
  ): Promise<T> {
    if (this.isIdle) this.isLost = false;
    this.users[length]++;
    clearTimeout(this.lingering);
    try {
      await attempt(() => {
        if (this.revision || this.isLost) return this.confirm();
        this.acquiring ??= this.inTurn(() => this.acquire()).finally(() => {
          this.acquiring = undefined;
        });
        return this.acquiring;
      });
      return await work();
    } finally {
      this.users[length]--;
      if (this.isIdle && (length === 'long' || this.isWanted)) await this.release();
      else if (this.isIdle) this.lingering = setTimeout(() => this.release(), this.timing.lingerMs);
    }
  }

  /** To be called before each change. Throws if another process has taken over meanwhile. */
  async confirm(): Promise<void> {
    if (!this.isFresh) await this.inTurn(async () => this.isFresh || this.renew());
    if (this.revision) return;
    const message = `Another process took over ${this.index.name} while this one could not renew its lock.`;
    throw new OrchestratorError('index_locked', message, 'Run the command again when the other has finished.');
  }

  /** If this fails, the lock expires. */
  release(): Promise<void> {
    clearTimeout(this.lingering);
    if (!this.isIdle) return Promise.resolve();
    clearInterval(this.renewal);
    const { revision } = this;
    this.revision = undefined;
    if (this.isWanted) this.yieldedAt = performance.now();
    this.isWanted = false;
    return briefly(this.inTurn(() => this.replaceOwn(revision, null)));
  }

  private get isIdle(): boolean {
    return this.users.short + this.users.long === 0;
  }

  /** By both clocks: the steady one stands still while the machine sleeps. */
  private get isFresh(): boolean {
    const { steady, wall } = this.confirmedAt;
    return Math.max(performance.now() - steady, Date.now() - wall) < this.timing.lifeMs / 2;
  }

  private describe(holder: string | null): Lock {
    return {
      holder,
      who: `process ${process.pid} on ${hostname()}`,
      isLong: this.users.long > 0,
      version: this.nextVersion(),
    };
  }

  /** Replaces the lock if it is still ours. A lost answer or a waiting process may have changed its revision. */
  private async replaceOwn(known: string | undefined, holder: string | null): Promise<string | undefined> {
    for (let revision = known; revision; ) {
      const replaced = await this.index.lock.replace(revision, this.describe(holder));
      if (replaced) return replaced;
      const found = await this.index.lock.read();
      revision = found?.value.holder === this.presence.id ? found.revision : undefined;
      if (holder && found?.value.isWanted) this.isWanted = true;
    }
    return undefined;
  }

  private async renew(): Promise<void> {
    const asked = now();
    const revision = await this.replaceOwn(this.revision, this.presence.id);
    // It may have been released meanwhile.
    if (!this.revision) return;
    [this.revision, this.confirmedAt, this.isLost] = [revision, asked, !revision];
  }

  private async acquire(): Promise<void> {
    const { lifeMs } = this.timing;
    this.presence.announce();
    if (performance.now() - this.yieldedAt < YIELD_MS) await sleep(YIELD_MS);
    const start = performance.now();
    let seen: { version?: number; at: number } | undefined;
    while (!this.isIdle) {
      const found = await this.index.lock.read();
      const lock = found?.value as Lock | undefined;
      const hasChanged = seen !== undefined && seen.version !== lock?.version;
      if (!seen || hasChanged) seen = { version: lock?.version, at: performance.now() };
      const other = lock?.holder && lock.holder !== this.presence.id ? lock.holder : undefined;
      if (!lock || !other || this.presence.of(other) === 'dead' || performance.now() - seen.at > lifeMs) {
        // A holder that died went on giving out versions after its last renewal.
        this.notice((lock?.version ?? 0) + (other ? lifeMs * 1000 : 0));
        const asked = now();
        this.revision = await this.index.lock.replace(found?.revision, this.describe(this.presence.id));
        if (!this.revision) continue;
        this.confirmedAt = asked;
        clearInterval(this.renewal);
        const renew = (): unknown => this.inTurn.activeCount > 0 || this.inTurn(() => this.renew()).catch(() => {});
        this.renewal = setInterval(renew, lifeMs / RENEWALS_IN_A_LIFE).unref();
        return;
      }
      const isKept = lock.isLong && !this.presence.isSuccessor;
      if (hasChanged && (isKept || performance.now() - start > lifeMs)) {
        const remedy = 'Wait until it has finished, or send the request to that process if it serves HTTP.';
        const message = `${this.index.name} is being written by ${excerpt(String(lock.who), 100)}.`;
        throw new OrchestratorError('index_locked', message, remedy);
      }
      if (!lock.isLong && !lock.isWanted) await this.index.lock.replace(found?.revision, { ...lock, isWanted: true });
      await sleep(POLL_MS);
    }
  }
}
