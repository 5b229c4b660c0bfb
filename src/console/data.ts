import { useEffect, useState } from 'preact/hooks';
import { ask, type Trouble, troubleOf } from './client.js';
import { afterClick } from './pointer.js';

export const POLL_MS = 2000;

export interface Data<T> {
  /** While another address loads, still that of the one before. */
  value?: T;
  trouble?: Trouble;
  isLoading: boolean;
  reload(): void;
}

/** The answer at an address. With `every` it is asked again while the page is in view. */
export function useData<T>(path: string | undefined, every?: number): Data<T> {
  const [state, setState] = useState<{ path?: string; value?: T; trouble?: Trouble }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (path === undefined) return;
    const gone = new AbortController();
    let timer: number | undefined;
    const load = async (): Promise<void> => {
      const outcome = await ask<T>(path, { signal: gone.signal }).then(
        (value) => ({ value }),
        (error) => ({ trouble: troubleOf(error) }),
      );
      await afterClick();
      if (gone.signal.aborted) return;
      // A poll that fails leaves what was known in view.
      setState((before) => ({ path, value: before.path === path ? before.value : undefined, ...outcome }));
      if (every) again();
    };
    const again = (): void => {
      timer = window.setTimeout(() => (document.hidden ? again() : load()), every);
    };
    load();
    return () => {
      gone.abort();
      clearTimeout(timer);
    };
  }, [path, every, round]);
  const reload = (): void => setRound((before) => before + 1);
  if (path === undefined) return { isLoading: false, reload };
  const isLoading = state.path !== path;
  return { value: state.value, trouble: isLoading ? undefined : state.trouble, isLoading, reload };
}
