import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useFocused, useText } from '../parts/field.js';
import { Icon } from '../parts/icon.js';
import type { SearchState } from './state.js';

/** Also keeps under the 100 changes of the address in 10 seconds that Safari allows. */
const PAUSE_MS = 120;

/** Searches after each pause in the typing. The key `/` leads here from anywhere on the page. */
export function SearchBox({ state }: { state: SearchState }): JSX.Element {
  const timer = useRef<number | undefined>(undefined);
  const latest = useRef(state);
  latest.current = state;
  // During a pause the field is ahead of the address.
  const field = useFocused(useText(timer.current === undefined ? state.q : undefined));
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as Element).matches('input:not([type=checkbox]), select')) return;
      event.preventDefault();
      field.current?.select();
    };
    addEventListener('keydown', focus);
    return () => {
      removeEventListener('keydown', focus);
      clearTimeout(timer.current);
    };
  }, []);
  const search = (): void => {
    timer.current = undefined;
    latest.current.change({ q: field.current?.value }, true);
  };
  const onInput = (): void => {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(search, PAUSE_MS);
  };
  return (
    <label class="box">
      <Icon name="search" />
      <span class="hidden">Words to search for</span>
      <input
        ref={field}
        type="search"
        placeholder="Search as you type"
        maxLength={1000}
        autoComplete="off"
        spellcheck={false}
        onInput={onInput}
      />
    </label>
  );
}
