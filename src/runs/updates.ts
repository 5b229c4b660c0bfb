import { briefly, ownTurn } from '../util/concurrency.js';

const MOST_GIVEN_WAY_MS = 100;
const ignore = (): void => {};

/** Orders the single updates of one index: in turn for each key, and never during a swap. */
export class Updates {
  private readonly lastOfKey = new Map<string, Promise<void>>();
  private barrier: Promise<void> = Promise.resolve();
  private isAlone = false;
  private touched: Set<string> | undefined;

  wasTouched(key: string): boolean {
    return this.touched?.has(key) ?? false;
  }

  apply(key: string, update: () => Promise<void>): Promise<void> {
    const done = Promise.all([this.barrier, this.lastOfKey.get(key)]).then(() => {
      this.touched?.add(key);
      return update();
    });
    const settled: Promise<void> = done.catch(ignore).then(() => {
      if (this.lastOfKey.get(key) === settled) this.lastOfKey.delete(key);
    });
    this.lastOfKey.set(key, settled);
    return done;
  }

  /** For a long run to call before heavy work. Somebody waits for each update, but a stream must not starve the run. */
  async giveWay(): Promise<void> {
    if (this.lastOfKey.size > 0 && !this.isAlone)
      await briefly(Promise.all(this.lastOfKey.values()), MOST_GIVEN_WAY_MS);
    await ownTurn();
  }

  /** Notes the keys that are updated while a long run works. */
  async watching<T>(work: () => Promise<T>): Promise<T> {
    await this.alone(async () => {
      this.touched = new Set();
    });
    try {
      return await work();
    } finally {
      this.touched = undefined;
    }
  }

  /** Waits for the updates under way and holds back new ones. `work` gets the keys that were noted. */
  alone(work: (keys: string[]) => Promise<void>): Promise<void> {
    const done = Promise.all([this.barrier, ...this.lastOfKey.values()]).then(() => {
      this.isAlone = true;
      return work([...(this.touched ?? [])]).finally(() => {
        this.isAlone = false;
      });
    });
    this.barrier = done.catch(ignore);
    return done;
  }
}
