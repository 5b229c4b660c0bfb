import type { Literal } from 'n3';
import { XSD } from './vocabulary.js';

export type Family = 'integer' | 'decimal' | 'double' | 'boolean' | 'date';

const MEMBERS: Record<Family, string> = {
  integer:
    'integer long int short byte nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger ' +
    'unsignedLong unsignedInt unsignedShort unsignedByte',
  decimal: 'decimal',
  double: 'double float',
  boolean: 'boolean',
  date: 'date dateTime dateTimeStamp gYear gYearMonth',
};
const FAMILIES = new Map(
  Object.entries(MEMBERS).flatMap(([family, names]) => names.split(' ').map((name) => [XSD + name, family as Family])),
);

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$/;
const DATE =
  /^-?\d{4,}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:T\d\d:\d\d:\d\d(?:\.\d+)?)?)?)?(?:Z|[+-]\d\d:\d\d)?$/;

/** Stores rewrite datatypes within a family (`xsd:int` for `xsd:integer`), so the family is all that can be trusted. */
export function familyOf(datatype: string): Family | undefined {
  return FAMILIES.get(datatype);
}

export function datatypeOf(literal: Literal): string {
  return literal.datatypeString;
}

/** A numeric literal as a number, as its text where a number would lose digits, or nothing if it is not one. */
export function toNumber(literal: Literal): number | string | undefined {
  const family = familyOf(datatypeOf(literal));
  if (family !== 'integer' && family !== 'decimal' && family !== 'double') return undefined;
  const text = literal.value.trim();
  if (!NUMBER.test(text)) return family === 'double' && /^(?:[+-]?INF|NaN)$/.test(text) ? text : undefined;
  const number = Number(text) + 0;
  if (family === 'double') return Number.isFinite(number) ? number : text;
  if (text.length < 16) return number;
  const digits = (numeral: string): string => numeral.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && digits(String(number)) === digits(text) ? number : text;
}

export function toBoolean(text: string): boolean | undefined {
  return text === 'true' || text === '1' ? true : text === 'false' || text === '0' ? false : undefined;
}

export function isDate(literal: Literal): boolean {
  return familyOf(datatypeOf(literal)) === 'date' && isDateText(literal.value);
}

export function isDateText(text: string): boolean {
  return DATE.test(text);
}
