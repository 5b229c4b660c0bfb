import type { JSX } from 'preact';
import type { FacetCount } from '../../index.js';
import { counted } from '../format.js';
import { useText } from '../parts/field.js';
import type { FacetProps } from './values.js';

const DATE = '-?\\d{1,4}(-\\d\\d){0,2}';
const NUMBER = '-?\\d+(\\.\\d+)?';
const MOST_YEARS = 60;
const yearOf = (date: string): number => Number.parseInt(date, 10);

/** Spaces the bars as on a time line, unless that would leave them too thin to see. */
function withEmptyYears(counts: FacetCount[]): FacetCount[] {
  const first = Number(counts[0]?.value);
  const length = Number(counts.at(-1)?.value) - first + 1;
  if (length > MOST_YEARS) return counts;
  const years = Array.from({ length }, (_, i) => first + i);
  return years.map((year) => counts.find(({ value }) => Number(value) === year) ?? { value: year, count: 0 });
}

interface EndProps {
  name: string;
  value: string;
  isDate: boolean;
  example?: FacetCount;
  onChange(value: string): void;
}

function End({ name, value, isDate, example, onChange }: EndProps): JSX.Element {
  return (
    <label class="field small">
      {name}
      <input
        ref={useText(value)}
        pattern={isDate ? DATE : NUMBER}
        title={isDate ? 'A year, month or day, such as 2020, 2020-05 or 2020-05-17' : 'A number'}
        placeholder={isDate && example ? String(example.value) : undefined}
        onChange={({ currentTarget }) => currentTarget.reportValidity() && onChange(currentTarget.value)}
      />
    </label>
  );
}

/** Two ends to type, under a bar for each year if the values are dates. */
export function Range({ field, counts, state, isDate }: FacetProps & { isDate: boolean }): JSX.Element {
  const [from = '', to = from] = state.valuesOf(field)[0]?.split('..') ?? [];
  const choose = (first: string, last: string): void => state.choose(field, first || last ? [`${first}..${last}`] : []);
  const most = Math.max(...counts.map(({ count }) => count));
  return (
    <>
      {isDate && counts.length > 1 && (
        // The fields below do the same for a keyboard.
        <div class="years" aria-hidden="true">
          {withEmptyYears(counts).map(({ value, count }) => (
            <button
              key={String(value)}
              type="button"
              tabIndex={-1}
              title={`${value}: ${counted(count, 'hit')}`}
              class={Number(value) < yearOf(from) || Number(value) > yearOf(to) ? 'outside' : undefined}
              onClick={() => choose(String(value), String(value))}
            >
              {count > 0 && <span style={{ height: `${(100 * count) / most}%` }} />}
            </button>
          ))}
        </div>
      )}
      <div class="ends">
        <End name="From" value={from} isDate={isDate} example={counts[0]} onChange={(first) => choose(first, to)} />
        <End name="To" value={to} isDate={isDate} example={counts.at(-1)} onChange={(last) => choose(from, last)} />
      </div>
    </>
  );
}
