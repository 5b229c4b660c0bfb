import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

/**
 * Works through a lazy sequence, `width` items at a time, which is asked again whenever one is done. After an error it
 * waits for those under way, then throws.
 */
export function inParallel<T>(
  items: Iterable<T>,
  width: () => number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const iterator = items[Symbol.iterator]();
  const errors: unknown[] = [];
  let [lanes, isDone] = [0, false];
  return new Promise((resolve, reject) => {
    const step = async (): Promise<void> => {
      const next = iterator.next();
      if (next.done) isDone = true;
      else await work(next.value);
    };
    const fill = (): void => {
      for (; !isDone && errors.length === 0 && lanes < width(); lanes++) {
        step()
          .catch((error) => errors.push(error))
          .then(() => {
            lanes--;
            fill();
          });
      }
      if (lanes > 0) return;
      if (errors.length > 0) reject(errors[0]);
      else resolve();
    };
    fill();
  });
}

/** Asks for the next item while the caller works on this one. */
export async function* readAhead<T>(items: AsyncIterable<T>): AsyncIterable<T> {
  const iterator = items[Symbol.asyncIterator]();
  try {
    for (let step = await iterator.next(); !step.done; ) {
      const coming = iterator.next();
      coming.catch(() => {});
      // So that the request is on its way before the caller takes the thread.
      await setImmediate();
      yield step.value;
      step = await coming;
    }
  } finally {
    // This waits for the item that is on its way, which the caller need not.
    iterator.return?.().catch(() => {});
  }
}

/** Throws when the signal aborts. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal });
}

/** Stops waiting for a promise when a signal aborts. The work behind it goes on. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Gives what `late` does, unless the promise settles in time. The work behind it goes on. */
export function within<T, Late>(work: Promise<T>, milliseconds: number, late: () => Late): Promise<T | Late> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(late()), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** For cleaning up that is not worth a long wait, and whose failure must not hide an earlier error. */
export async function briefly(work: Promise<unknown>, milliseconds = 3000): Promise<void> {
  await within(work, milliseconds, () => {}).catch(() => {});
}

let lastTurn: Promise<void> = Promise.resolve();

/** Waits for a turn of the event loop that no other caller has, so that long computations let requests in between. */
export function ownTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => setImmediate());
  return lastTurn;
}
