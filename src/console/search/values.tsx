import type { JSX } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { FacetCount, SearchResult } from '../../index.js';
import { useData } from '../data.js';
import { formatNumber } from '../format.js';
import { TroubleNote } from '../parts/states.js';
import { ChosenNames, nameOf, withChosen } from './labels.js';
import type { SearchState } from './state.js';

/** A search counts one more, which tells whether there are more. */
export const SHOWN_VALUES = 6;
const MORE_VALUES = 200;

export interface FacetProps {
  field: string;
  counts: FacetCount[];
  state: SearchState;
}

interface ValueListProps {
  /** A field, or with `=IRI` the children of a parent. */
  facet: string;
  /** Those that came with the hits. */
  counts?: FacetCount[];
  chosen: string[];
  state: SearchState;
  children(count: FacetCount, label: JSX.Element): JSX.Element;
}

/** The most frequent values and the chosen ones, and on request many more. */
function ValueList({ facet, counts, chosen, state, children }: ValueListProps): JSX.Element | null {
  const [isLong, setLong] = useState(false);
  const lacksChosen = chosen.some((value) => !counts?.some((one) => String(one.value) === value));
  const request = state.request({ facet, facetLimit: MORE_VALUES, limit: 0 });
  const more = useData<SearchResult>(isLong || !counts || lacksChosen ? request : undefined);
  const all = more.value?.facets[facet] ?? counts;
  const { names, learn } = useContext(ChosenNames);
  const filterOf = ({ value }: FacetCount): string => `${facet.split('=')[0]}=${value}`;
  useLayoutEffect(() => {
    for (const one of all ?? []) if (chosen.includes(String(one.value))) learn(filterOf(one), nameOf(one));
  });
  if (more.trouble) return <TroubleNote trouble={more.trouble} />;
  if (!all) return null;
  const shown = withChosen(
    all.filter(({ value }, i) => isLong || i < SHOWN_VALUES || chosen.includes(String(value))),
    chosen,
  );
  return (
    <ul class="values">
      {shown.map((one) => (
        <li key={String(one.value)}>
          {children(
            one,
            <>
              <span class="cut" dir="auto" title={String(one.label ?? one.value)}>
                {(one.isUncounted && names.get(filterOf(one))) || nameOf(one)}
              </span>
              {!one.isUncounted && <span class="number muted small">{formatNumber(one.count)}</span>}
            </>,
          )}
        </li>
      ))}
      {all.length > SHOWN_VALUES && (
        <li>
          <button type="button" class="link small" aria-expanded={isLong} onClick={() => setLong(!isLong)}>
            {isLong ? 'Show fewer' : 'Show more'}
          </button>
        </li>
      )}
    </ul>
  );
}

export function Terms({ field, counts, state }: FacetProps): JSX.Element {
  const chosen = state.valuesOf(field);
  return (
    <ValueList facet={field} counts={counts} chosen={chosen} state={state}>
      {({ value }, label) => (
        <label class="value">
          <input
            type="checkbox"
            checked={chosen.includes(String(value))}
            onChange={() => state.toggle(field, String(value))}
          />
          {label}
        </label>
      )}
    </ValueList>
  );
}

/** Choosing a value shows its children. Choosing it again steps back to its parent. */
export function Tree(props: Omit<FacetProps, 'counts'> & { counts?: FacetCount[]; above?: string[] }): JSX.Element {
  const { field, counts, state, above = [] } = props;
  const way = [...state.valuesOf(field, 'open'), ...state.valuesOf(field).slice(0, 1)];
  const next = way.slice(above.length, above.length + 1);
  const facet = above.length > 0 ? `${field}=${above.at(-1)}` : field;
  return (
    <ValueList facet={facet} counts={counts} chosen={next} state={state}>
      {({ value }, label) => {
        const here = [...above, String(value)];
        const isOpen = next.includes(String(value));
        const isChosen = isOpen && here.length === way.length;
        const to = isChosen ? above : here;
        return (
          <>
            <button
              type="button"
              class={`value branch ${isOpen ? 'open' : ''}`}
              aria-pressed={isChosen}
              onClick={() => state.choose(field, to.slice(-1), to.slice(0, -1))}
            >
              {label}
            </button>
            {isOpen && <Tree field={field} state={state} above={here} />}
          </>
        );
      }}
    </ValueList>
  );
}
