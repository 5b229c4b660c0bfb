import { createContext } from 'preact';
import { proseOf } from '../../documents/prose.js';
import type { FacetCount, Json, SearchHit } from '../../index.js';
import { jsonAt } from '../../targets/columns/column.js';
import { isObject } from '../../util/json.js';
import { shortName } from '../format.js';

export const nameOf = ({ value, label = String(value) }: FacetCount): string =>
  label === String(value) ? shortName(label) : label;

export const labelOf = (value: Json, languages: string[]): string | undefined =>
  proseOf({ text: isObject(value) ? (value.label ?? value) : value }, languages)[0]?.text;

export function partsOf(filter: string): [field: string, value: string] {
  const [, field = filter, value = ''] = /^(.*?)=(.*)$/s.exec(filter) ?? [];
  return [field, value];
}

/** An address may name a value deep in a hierarchy without the way to it. No count names that, but its hits do. */
export function namesInHits(filters: string[], hits: SearchHit[], languages: string[]): [string, string][] {
  return filters.flatMap((filter): [string, string][] => {
    const [field, value] = partsOf(filter);
    const links = hits.flatMap(({ document }) =>
      [field, `${field}.ancestors`].flatMap((path) => jsonAt(document, path)),
    );
    const link = links.find((one) => isObject(one) && one['@id'] === value && one.label);
    const name = link && labelOf(link, languages);
    return name ? [[filter, name]] : [];
  });
}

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
