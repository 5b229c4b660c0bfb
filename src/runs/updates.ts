import { briefly, ownTurn } from '../util/concurrency.js';

const MOST_GIVEN_WAY_MS = 100;
/** Each round has only the updates that came during the one before. */
const MOST_ROUNDS = 5;
const ignore = (): void => {};

/** Orders the updates of one index beside its long runs: in turn for each key, and never during a swap. */
export class Updates {
  private readonly lastOfKey = new Map<string, Promise<void>>();
  private readonly underWay = new Set<Promise<void>>();
  private readonly urgent = new Set<Promise<void>>();
  private readonly writes = new Set<Promise<void>>();
  private barrier: Promise<void> = Promise.resolve();
  private isAlone = false;
  /** The keys that were updated during a long run, and those of them that it has not caught up with. */
  private noted: { touched: Set<string>; behind: Set<string> } | undefined;

  get isWatching(): boolean {
    return this.noted !== undefined;
  }

  wasTouched(key: string): boolean {
    return this.noted?.touched.has(key) ?? false;
  }

  /** Other work gives way to an update that `isUrgent`. */
  apply<T>(keys: string[], isUrgent: boolean, update: () => Promise<T>): Promise<T> {
    const done = Promise.all([this.barrier, ...keys.flatMap((key) => this.lastOfKey.get(key) ?? [])]).then(() => {
      for (const key of keys) for (const set of Object.values(this.noted ?? {}) as Set<string>[]) set.add(key);
      // Not before, or the batch that it waits for would give way to it.
      const work = update();
      if (isUrgent) noteIn(this.urgent, work);
      return work;
    });
    const settled = noteIn(this.underWay, done);
    for (const key of keys) this.lastOfKey.set(key, settled);
    settled.then(() => {
      for (const key of keys) if (this.lastOfKey.get(key) === settled) this.lastOfKey.delete(key);
    });
    return done;
  }

  /** Notes a batch from its first read of the store to its write. */
  writing<T>(write: Promise<T>): Promise<T> {
    noteIn(this.writes, write);
    return write;
  }

  /** Waits until all that has been read from the store so far is in the index, or has failed. */
  async landed(): Promise<void> {
    await Promise.all(this.writes);
  }

  /** To call before heavy work. Somebody waits for each urgent update, but a stream must not starve the rest. */
  async giveWay(): Promise<void> {
    if (this.urgent.size > 0 && !this.isAlone) await briefly(Promise.all(this.urgent), MOST_GIVEN_WAY_MS);
    await ownTurn();
  }

  /** Notes the keys that are updated while a long run works. */
  async watching<T>(work: () => Promise<T>): Promise<T> {
    await this.alone(async () => {
      this.noted = { touched: new Set(), behind: new Set() };
    });
    try {
      return await work();
    } finally {
      this.noted = undefined;
    }
  }

  /** Has `replay` do the noted keys, then does `work` alone. Updates are held back only for the last `few` keys. */
  async catchUp(few: number, replay: (keys: string[]) => Promise<void>, work: () => Promise<void>): Promise<void> {
    const behind = this.noted?.behind ?? new Set();
    const round = async (): Promise<void> => {
      const keys = [...behind];
      behind.clear();
      await replay(keys).catch((error) => {
        for (const key of keys) behind.add(key);
        throw error;
      });
    };
    for (let rounds = 0; rounds < MOST_ROUNDS && behind.size > few; rounds++) await round();
    await this.alone(() => round().then(work));
  }

  /** Waits for the updates under way and holds back new ones. */
  alone(work: () => Promise<void>): Promise<void> {
    const done = Promise.all([this.barrier, ...this.underWay]).then(() => {
      this.isAlone = true;
      return work().finally(() => {
        this.isAlone = false;
      });
    });
    this.barrier = done.catch(ignore);
    return done;
  }
}

/** Keeps some work in a set until it has ended. What it gives never rejects. */
function noteIn(set: Set<Promise<void>>, work: Promise<unknown>): Promise<void> {
  const forget = (): void => void set.delete(settled);
  const settled: Promise<void> = work.then(forget, forget);
  set.add(settled);
  return settled;
}
