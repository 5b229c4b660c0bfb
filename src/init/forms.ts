import type { Literal } from 'n3';
import type { FieldConfig } from '../config/schema.js';
import { BadGeometry, readGeometry } from '../rdf/geometry.js';
import { datatypeOf, familyOf, isDate, toNumber } from '../rdf/literals.js';
import { castForm } from '../shapes/adjust.js';
import type { Field } from '../shapes/field.js';
import { toScalar } from '../shapes/literal.js';
import type { Usage } from './usage.js';

/** Real data has a few strays, and they cost no more than a warning. */
export const NEARLY_ALL = 0.95;
const WKT = /^\s*(?:<[^>]*>\s*)?(?:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\b/i;
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
/** Digits under such a key are a name, and no quantity. */
const CODE = /id$|identifier|code|notation|number|version|zip|phone|fax|isbn|issn|gtin|sku|name|title|label/i;
const TIME = /year|date|issued|created|modified|published/i;

const castsToDate = (literal: Literal): boolean => toScalar(literal, castForm('date')) !== undefined;

function geometryOf(text: string): string | undefined {
  const geometry = WKT.test(text) ? readGeometry(text) : undefined;
  return geometry && !(geometry instanceof BadGeometry) ? String(geometry.type) : undefined;
}

/** The form that a field's literals have, where it is tighter than what the shapes say. */
export function tighterForm({ key, form }: Field, usage: Usage): FieldConfig['as'] {
  // A time without seconds is no legal xsd:dateTime, but the cast takes it.
  if (form.kind === 'date') return usage.literals.some((one) => !isDate(one) && castsToDate(one)) ? 'date' : undefined;
  const isLoose = form.kind === 'loose';
  if (!isLoose && form.kind !== 'string') return undefined;
  const nearlyAll = (test: (literal: Literal, text: string) => boolean): boolean =>
    usage.share((term) => term.termType === 'Literal' && test(term, term.value.trim())) >= NEARLY_ALL;
  if (!nearlyAll(() => true)) return undefined;

  if (nearlyAll((_, text) => geometryOf(text) !== undefined))
    return usage.literals.every(({ value }) => (geometryOf(value) ?? 'Point') === 'Point') ? 'geo_point' : 'geo_shape';
  // Four digits alone may be anything.
  const isTime = TIME.test(key);
  const isCode = CODE.test(key);
  const looksLikeDate = (literal: Literal, text: string): boolean =>
    castsToDate(literal) && (/^\d{4}-/.test(text) ? isTime || !isCode : isTime && text.length === 4);
  if (nearlyAll((literal, text) => isDate(literal) || looksLikeDate(literal, text))) return 'date';
  if (nearlyAll((literal, text) => toNumber(literal) !== undefined || (!isCode && PLAIN_NUMBER.test(text))))
    return 'number';
  if (nearlyAll((literal, text) => familyOf(datatypeOf(literal)) === 'boolean' || /^(?:true|false)$/i.test(text)))
    return 'boolean';
  if (usage.literals.some(({ language }) => language)) return 'language_map';
  return isLoose ? 'text' : undefined;
}
