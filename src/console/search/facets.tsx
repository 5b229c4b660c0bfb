import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { FacetInfo, SearchResult } from '../../index.js';
import { fieldName, shortName } from '../format.js';
import { Icon } from '../parts/icon.js';
import { ChosenNames, partsOf } from './labels.js';
import { Range } from './range.js';
import type { SearchState } from './state.js';
import { Terms, Tree } from './values.js';

interface FacetsProps {
  facets: FacetInfo[];
  counted: SearchResult['facets'];
  state: SearchState;
}

export function Facets({ facets, counted, state }: FacetsProps): JSX.Element {
  const useful = facets.filter(({ field }) => counted[field]?.length || state.valuesOf(field).length > 0);
  return (
    <>
      {useful.map(({ field, type }) => {
        const props = { field, counts: counted[field] ?? [], state };
        return (
          <fieldset key={field} class="facet">
            <legend>{fieldName(field)}</legend>
            {type === 'tree' && <Tree {...props} />}
            {(type === 'term' || type === 'boolean') && <Terms {...props} />}
            {(type === 'date' || type === 'number') && <Range {...props} isDate={type === 'date'} />}
          </fieldset>
        );
      })}
      {useful.length === 0 && <p class="muted small">Nothing to filter by.</p>}
    </>
  );
}

function describe(value: string): string | undefined {
  const [, from, to] = /^([-\d.]*?)\.\.([-\d.]*)$/.exec(value) ?? [];
  if (from === undefined) return undefined;
  return from === to ? from : from && to ? `${from} to ${to}` : from ? `from ${from}` : `up to ${to}`;
}

/** The filters in force, each a button that takes it off. The button goes too, so `onRemove` has to move the focus. */
export function Chosen({ state, onRemove }: { state: SearchState; onRemove(): void }): JSX.Element | null {
  const { names } = useContext(ChosenNames);
  if (state.filter.length === 0) return null;
  const keep = (filter: string[], open: string[]): void => {
    onRemove();
    state.change({ filter, open });
  };
  return (
    <div class="row">
      {state.filter.map((entry) => {
        const [field, value] = partsOf(entry);
        const text = `${fieldName(field)}: ${describe(value) ?? names.get(entry) ?? shortName(value)}`;
        const open = state.open.filter((one) => !one.startsWith(`${field}=`));
        const remove = (): void =>
          keep(
            state.filter.filter((one) => one !== entry),
            open,
          );
        return (
          <button key={entry} type="button" class="chip" aria-label={`Remove the filter ${text}`} onClick={remove}>
            <span class="cut">{text}</span>
            <Icon name="close" />
          </button>
        );
      })}
      <button type="button" class="link small" onClick={() => keep([], [])}>
        Clear all
      </button>
    </div>
  );
}
