import type { Literal } from 'n3';
import type { Scalar } from '../documents/values.js';
import { datatypeOf, familyOf, isDate, toBoolean, toNumber } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { XSD_STRING } from '../rdf/vocabulary.js';
import type { JsonObject } from '../util/json.js';
import type { Form } from './form.js';

/** A term in a scalar form, or nothing if it breaks the form. */
export function toScalar(term: Term, { kind, datatype }: Form): Scalar | undefined {
  if (term.termType !== 'Literal') return kind === 'iri' && term.termType === 'NamedNode' ? term.value : undefined;
  switch (kind) {
    case 'string':
      return datatypeOf(term) === datatype ? term.value : undefined;
    case 'date':
      return isDate(term) ? term.value : undefined;
    case 'number':
      return toNumber(term);
    case 'integer':
      return /^\s*[+-]?\d+\s*$/.test(term.value) ? toNumber(term) : undefined;
    case 'boolean': {
      // Virtuoso gives booleans as the integers 1 and 0.
      const family = familyOf(datatypeOf(term));
      return family === 'boolean' || family === 'integer' ? toBoolean(term.value) : undefined;
    }
    default:
      return undefined;
  }
}

export function toValueObject(literal: Literal): JsonObject {
  const { value, language } = literal;
  if (language) return { '@value': value, '@language': language };
  const datatype = datatypeOf(literal);
  return datatype === XSD_STRING ? { '@value': value } : { '@value': value, '@type': datatype };
}
