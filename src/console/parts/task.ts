import { useRef, useState } from 'preact/hooks';
import { type Trouble, troubleOf } from '../client.js';

export interface Task {
  /** Does nothing while the work is under way, so that a double click starts one run. */
  submit(event?: Event): Promise<void>;
  isBusy: boolean;
  trouble?: Trouble;
}

export function useTask(work: () => Promise<unknown>): Task {
  const [state, setState] = useState<Omit<Task, 'submit'>>({ isBusy: false });
  const isBusy = useRef(false);
  const submit = async (event?: Event): Promise<void> => {
    event?.preventDefault();
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ isBusy: true });
    const trouble = await work().then(() => undefined, troubleOf);
    isBusy.current = false;
    setState({ isBusy: false, trouble });
  };
  return { ...state, submit };
}
