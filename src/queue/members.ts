import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { FeedStatus } from '../api.js';
import type { HoldUp } from '../changes/changes.js';
import { briefly } from '../util/concurrency.js';
import type { Identity } from './identity.js';
import { type Link, LOCK_MS } from './link.js';

const BEAT_MS = 1000;

/** By the server's clock, so that no others need agree. Without a member it only reads. */
const BEAT = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  if ARGV[2] ~= '' then
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
    redis.call('ZADD', KEYS[2], now, ARGV[1])
  end
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], 0, now - ${LOCK_MS})) do
    redis.call('HDEL', KEYS[1], id)
    redis.call('ZREM', KEYS[2], id)
  end
  return redis.call('HVALS', KEYS[1])`;

/** What a process is doing. Each part is there only while it plays that part. */
export interface Doings {
  leader?: { holdUps: HoldUp[] };
  /** It is a service, and so stays to continue interrupted runs. */
  follows?: boolean;
  feeds?: FeedStatus[];
  worker?: { slots: number; busy: number; documents: number };
}

export interface Member extends Doings {
  id: string;
  name: string;
  identity: Identity;
  startedAt: string;
}

/** The processes of a queue, each as it described itself within the last seconds. */
export class Members {
  /** As of the last look. */
  all: Member[] = [];
  private readonly self = {
    id: randomUUID(),
    name: `${hostname()}:${process.pid}`,
    startedAt: new Date().toISOString(),
  };
  private beating: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly link: Link,
    private readonly identity: Identity,
    private readonly doings: () => Doings,
    private readonly onLook: () => void,
  ) {}

  /** From now on the others see this process. */
  join(): Promise<Member[]> {
    if (!this.isClosed) this.beating ??= setInterval(() => this.link.isUp && briefly(this.look()), BEAT_MS);
    return this.look();
  }

  async look(): Promise<Member[]> {
    const { link, self, identity } = this;
    const found = await link.ask((redis) => {
      const member = this.beating && !this.isClosed ? JSON.stringify({ ...self, identity, ...this.doings() }) : '';
      return redis.eval(BEAT, 2, link.key('members'), link.key('members:seen'), self.id, member);
    });
    this.all = (found as string[]).map((json): Member => JSON.parse(json)).sort((a, b) => a.name.localeCompare(b.name));
    this.onLook();
    return this.all;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.beating);
    const { link } = this;
    if (this.beating) await link.leave(link.ask((redis) => redis.hdel(link.key('members'), this.self.id)));
  }
}
