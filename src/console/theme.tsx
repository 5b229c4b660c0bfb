import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Icon } from './parts/icon.js';

const KEY = 'index-orchestrator theme';
const systemTheme = (): string => (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

/** Switching back to the system's theme follows the system again. */
export function ThemeSwitch(): JSX.Element {
  const [chosen, setChosen] = useState(localStorage.getItem(KEY));
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
    if (chosen) localStorage.setItem(KEY, chosen);
    else localStorage.removeItem(KEY);
  }, [chosen]);
  const other = (chosen ?? systemTheme()) === 'dark' ? 'light' : 'dark';
  const label = `Switch to the ${other} theme`;
  return (
    <button
      type="button"
      class="quiet square"
      aria-label={label}
      title={label}
      onClick={() => setChosen(other === systemTheme() ? null : other)}
    >
      <Icon name={other} />
    </button>
  );
}
