import pLimit from 'p-limit';

/** Orders the single updates of one index among themselves and against a long run, which reads the store earlier. */
export class Updates {
  private readonly inTurn = pLimit(1);
  private touched: Set<string> | undefined;

  /** Runs the update of one key alone. */
  apply(key: string, update: () => Promise<void>): Promise<void> {
    return this.inTurn(() => {
      this.touched?.add(key);
      return update();
    });
  }

  /** Notes the keys that are updated until `settle`. */
  watch(): void {
    this.touched = new Set();
  }

  /** Gives a long run the keys that were updated beside it, and holds further updates until it has finished. */
  settle(finish: (keys: string[]) => Promise<void>): Promise<void> {
    return this.inTurn(() => {
      const keys = [...(this.touched ?? [])];
      this.touched = undefined;
      return finish(keys);
    });
  }
}
