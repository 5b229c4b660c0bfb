import { useEffect, useState } from 'preact/hooks';
import type { Report } from '../../index.js';
import { isHandedOn } from '../../runs/report.js';
import { ApiError, call, type Trouble, troubleOf } from '../client.js';
import { type Data, POLL_MS } from '../data.js';

/** An EventSource cannot send a token. */
async function* reportsOf(id: string, signal: AbortSignal): AsyncIterable<Report> {
  const { body } = await call(`runs/${encodeURIComponent(id)}/events`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    const latest = lines.findLast((line) => line.startsWith('data: '));
    if (latest) yield JSON.parse(latest.slice('data: '.length));
  }
}

/** A run's report as it changes. A stream that breaks off before the run's end is opened again. */
export function useRun(id: string): Data<Report> {
  const [state, setState] = useState<{ value?: Report; trouble?: Trouble }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const gone = new AbortController();
    const follow = async (): Promise<void> => {
      let hasEnded = false;
      try {
        for await (const value of reportsOf(id, gone.signal)) {
          setState({ value });
          hasEnded = value.finishedAt !== undefined && !isHandedOn(value);
        }
      } catch (error) {
        if (gone.signal.aborted) return;
        setState(({ value }) => ({ value, trouble: troubleOf(error) }));
        hasEnded = error instanceof ApiError && ['not_found', 'request_invalid'].includes(error.trouble.code);
      }
      if (!hasEnded) setTimeout(() => gone.signal.aborted || follow(), POLL_MS);
    };
    follow();
    return () => gone.abort();
  }, [id, round]);
  return { ...state, isLoading: !state.value && !state.trouble, reload: () => setRound((before) => before + 1) };
}
