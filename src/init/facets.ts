import type { Observed } from './observe.js';

/** A facet that most documents lack is of little help. */
const LEAST_REACH = 0.25;
/** Without labels, only a short list can be read. */
const MOST_CODES = 100;
const LONGEST_CODE = 40;
/** A choice among four equal values is as good as any. */
const ENOUGH_BITS = 2;
/** Less than that of two values at nine to one. */
const FEW_BITS = 0.45;
const MAIN_DATES = [/issued|published/i, /^date$|created|year/i, /modified|updated/i, /./];

function bitsOf(frequencies: number[]): number {
  const total = frequencies.reduce((sum, n) => sum + n, 0);
  return frequencies.reduce((sum, n) => sum - (n / total) * Math.log2(n / total), 0);
}

/** Whether a field's values come from a short list: IRIs, booleans or brief texts that recur. */
export function isCodeList({ usage }: Observed): boolean {
  const { frequencies, values } = usage;
  const isCode = usage.share(
    (term) =>
      term.termType === 'NamedNode' ||
      (term.termType === 'Literal' && term.value.length <= LONGEST_CODE && !/^[-+]?\d[\d.:TZ+-]*$/.test(term.value)),
  );
  return (
    isCode > 0.95 &&
    frequencies.length > 1 &&
    frequencies.length <= MOST_CODES &&
    frequencies.length * 2 <= values.length
  );
}

/** How well a field's values divide the documents. Zero where it would make no facet. */
export function facetScore(observed: Observed): number {
  const { usage, reach, depth, labels, parents } = observed;
  const { frequencies, values } = usage;
  const isLabelled = labels.length > 0;
  const recurs = frequencies.length < 0.9 * values.length || parents.length > 0;
  // A value that every document has narrows nothing.
  const bits = bitsOf(frequencies.filter((n) => n < usage.byNode.length));
  if (reach < LEAST_REACH || bits < FEW_BITS || !(isLabelled ? recurs : isCodeList(observed))) return 0;
  return (reach * Math.min(1, bits / ENOUGH_BITS) * (isLabelled ? 3 : 1)) / (1 + depth / 10);
}

/** Of a document's own dates, the one to count by year. */
export function mainDate(dates: Observed[]): Observed | undefined {
  const common = dates.filter(({ depth, reach }) => depth === 0 && reach >= LEAST_REACH);
  common.sort((a, b) => b.reach - a.reach);
  return MAIN_DATES.flatMap((pattern) => common.filter(({ key }) => pattern.test(key)))[0];
}
