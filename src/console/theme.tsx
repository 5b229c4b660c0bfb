import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Icon } from './parts/icon.js';
import { kept } from './storage.js';

const keptTheme = kept('localStorage', 'index-orchestrator theme');
const systemTheme = (): string => (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

/** Switching back to the system's theme follows the system again. */
export function ThemeSwitch(): JSX.Element {
  const [chosen, setChosen] = useState(keptTheme.get());
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
    keptTheme.set(chosen);
  }, [chosen]);
  const other = (chosen ?? systemTheme()) === 'dark' ? 'light' : 'dark';
  const label = `Switch to the ${other} theme`;
  return (
    <button
      type="button"
      class="quiet square"
      aria-label={label}
      title={label}
      onClick={() => setChosen(other === systemTheme() ? undefined : other)}
    >
      <Icon name={other} />
    </button>
  );
}
