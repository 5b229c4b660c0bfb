import { datatypeOf } from '../../rdf/literals.js';
import type { Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';

/** Short enough to be exact as numbers, and to be in the range of their datatype. */
const EXACT = new Map([
  [`${XSD}integer`, /^[+-]?\d{1,15}$/],
  [`${XSD}long`, /^[+-]?\d{1,15}$/],
  [`${XSD}int`, /^[+-]?\d{1,9}$/],
  [`${XSD}nonNegativeInteger`, /^\d{1,15}$/],
  [`${XSD}decimal`, /^[+-]?(?=.{1,15}$)\d+(?:\.\d+)?$/],
]);
const FLOATING = [`${XSD}double`, `${XSD}float`];
const FLOAT = /^[+-]?\d{1,15}(?:\.\d{1,17})?(?:[eE][+-]?[01]?\d)?$/;
/** Stores round floating-point numbers, Virtuoso to six digits, so closer ones may tie or swap. */
const FLOAT_MARGIN = 1e-5;

const DAY = String.raw`([12]\d{3})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`;
const TIME = String.raw`T([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d{1,6})?)`;
const ZONE = String.raw`(?:(Z)|([+-])(0\d|1[0-3]):([0-5]\d))?`;
const MOMENTS = new Map([
  [`${XSD}date`, { form: new RegExp(`^${DAY}()()()${ZONE}$`), local: 'date', zoned: 'zoned date' }],
  [`${XSD}dateTime`, { form: new RegExp(`^${DAY}${TIME}${ZONE}$`), local: 'time', zoned: 'zoned time' }],
]);

interface Measure {
  id: string;
  /** Only values on one scale can be compared. */
  scale: string;
  value: number;
  /** Another term this close to it has no certain place. */
  margin: number;
}

/** A number for each term that sorts as the terms do in every store, if there is such an order. */
export function ranksOf(terms: readonly (Term | undefined)[]): number[] | undefined {
  if (terms.every((term) => term?.id === terms[0]?.id)) return terms.map(() => 0);
  const measures: Measure[] = [];
  for (const term of terms) {
    const measure = measureOf(term);
    if (!measure || measure.scale !== (measures[0] ?? measure).scale) return undefined;
    measures.push(measure);
  }
  const ranks = measures.map(({ value }) => value);
  let before: Measure | undefined;
  for (const measure of measures.sort((a, b) => a.value - b.value)) {
    if (before && before.id !== measure.id && measure.value - before.value <= measure.margin + before.margin) {
      return undefined;
    }
    before = measure;
  }
  return ranks;
}

function measureOf(term: Term | undefined): Measure | undefined {
  if (term?.termType !== 'Literal') return undefined;
  const { id, value: text } = term;
  const datatype = datatypeOf(term);
  const moment = MOMENTS.get(datatype);
  if (!moment) {
    const isFloating = FLOATING.includes(datatype);
    if (!(isFloating ? FLOAT : EXACT.get(datatype))?.test(text)) return undefined;
    const value = Number(text);
    return { id, scale: 'number', value, margin: isFloating ? Math.abs(value) * FLOAT_MARGIN : 0 };
  }
  const parts = moment.form.exec(text);
  if (!parts) return undefined;
  const at = (i: number): number => Number(parts[i] ?? 0);
  const midnight = Date.UTC(at(1), at(2) - 1, at(3));
  if (at(3) > 28 && new Date(midnight).getUTCDate() !== at(3)) return undefined;
  const offset = (parts[8] === '-' ? -1 : 1) * (at(9) * 60 + at(10));
  const value = midnight + (at(4) * 60 + at(5) - offset) * 60_000 + at(6) * 1000;
  // Not every store tells parts of a millisecond apart.
  return { id, scale: parts[7] || parts[8] ? moment.zoned : moment.local, value, margin: 0.49 };
}
