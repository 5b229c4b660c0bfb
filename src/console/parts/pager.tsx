import type { JSX } from 'preact';
import { formatNumber } from '../format.js';

interface PagerProps {
  /** Counted from 1. */
  page: number;
  /** Missing while it is only known that there is a next one. */
  last?: number;
  onChange(page: number): void;
}

export function Pager({ page, last, onChange }: PagerProps): JSX.Element | null {
  if (page === 1 && last !== undefined && last <= 1) return null;
  // A disabled button would drop the keyboard's focus on reaching the end.
  const step = (name: string, to: number, isPossible: boolean): JSX.Element => (
    <button type="button" aria-disabled={!isPossible} onClick={() => isPossible && onChange(to)}>
      {name}
    </button>
  );
  return (
    <div class="pager row">
      {step('Previous', Math.max(1, Math.min(page - 1, last ?? page)), page > 1)}
      <span class="muted">
        Page {formatNumber(page)}
        {last !== undefined && last >= page && ` of ${formatNumber(last)}`}
      </span>
      {step('Next', page + 1, last === undefined || page < last)}
    </div>
  );
}
