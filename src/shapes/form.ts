import { familyOf } from '../rdf/literals.js';
import { RDF_LANG_STRING } from '../rdf/vocabulary.js';

/** How the values of a field are written in JSON. */
export interface Form {
  kind:
    | 'integer'
    | 'number'
    | 'boolean'
    | 'date'
    | 'string'
    | 'keyword'
    | 'language_map'
    | 'iri'
    | 'node'
    | 'loose'
    | 'geo_point'
    | 'geo_shape';
  /** The datatype of every value, where there is just one. */
  datatype?: string;
  /** Chosen by `as:`, so that a value's text decides and not its datatype. */
  isCast?: boolean;
}

export const LOOSE: Form = { kind: 'loose' };

export function formOfDatatype(datatype: string): Form {
  if (datatype === RDF_LANG_STRING) return { kind: 'language_map' };
  const family = familyOf(datatype);
  return { kind: family === 'decimal' || family === 'double' ? 'number' : (family ?? 'string'), datatype };
}

/** The one form that can hold the values of several. */
export function commonForm(forms: Form[]): Form {
  const [first = LOOSE] = forms;
  const all = (...kinds: Form['kind'][]): boolean => forms.every(({ kind }) => kinds.includes(kind));
  if (all(first.kind) && forms.every(({ datatype }) => datatype === first.datatype)) return first;
  if (all('date') || all('integer')) return { kind: first.kind };
  return all('integer', 'number') ? { kind: 'number' } : LOOSE;
}
