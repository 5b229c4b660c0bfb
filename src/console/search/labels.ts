import { createContext } from 'preact';
import type { FacetCount } from '../../index.js';
import { shortName } from '../format.js';

export const nameOf = ({ value, label = String(value) }: FacetCount): string =>
  label === String(value) ? shortName(label) : label;

/** The names of the chosen values, by filter. A facet learns them from its counts, also from those that it asks for itself. */
export const ChosenNames = createContext<{ names: Map<string, string>; learn(filter: string, name: string): void }>({
  names: new Map(),
  learn: () => {},
});

/** A chosen value that the counts do not list must stay in view, to be taken back. */
export function withChosen(counts: FacetCount[], chosen: string[]): (FacetCount & { isUncounted?: boolean })[] {
  const lacking = chosen.filter((value) => !counts.some((one) => String(one.value) === value));
  return [...lacking.map((value) => ({ value, count: 0, isUncounted: true })), ...counts];
}
