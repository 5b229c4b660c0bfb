const NUMBERS = new Intl.NumberFormat('en');
const RELATIVE = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const formatNumber = (number: number): string => NUMBERS.format(number);

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

export function formatAgo(time: string): string {
  const age = Date.now() - Date.parse(time);
  const [unit, length] = UNITS.find(([, ms]) => age >= ms) ?? [];
  return unit ? RELATIVE.format(-Math.floor(age / length), unit) : 'just now';
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `distribution.byteSize` reads "Distribution byte size". */
export function fieldName(path: string): string {
  const words = path.replace(/^facets\./, '').replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return capitalised(
    words
      .replace(/[._@]+/g, ' ')
      .trim()
      .toLowerCase(),
  );
}

/** The last part of a web IRI, for a value that has no label. */
export function shortName(value: string): string {
  return /^https?:\/\/[^/]+\/\S/.test(value) ? (value.split(/[/#]/).findLast(Boolean) ?? value) : value;
}
