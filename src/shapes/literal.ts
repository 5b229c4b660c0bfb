import { DataFactory, type Literal, type NamedNode } from 'n3';
import type { Scalar } from '../documents/values.js';
import { isIri } from '../rdf/iri.js';
import { datatypeOf, familyOf, isDate, isDateText, toBoolean, toNumber } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { XSD, XSD_STRING } from '../rdf/vocabulary.js';
import type { JsonObject } from '../util/json.js';
import type { Form } from './form.js';

/** Not XSD, but usual in schema.org data. */
const WITHOUT_SECONDS = /T\d\d:\d\d(?!:)/;
const DECIMAL = DataFactory.namedNode(`${XSD}decimal`);

/** A term in a scalar form, or nothing if it breaks the form. */
export function toScalar(term: Term, { kind, datatype, isCast }: Form): Scalar | undefined {
  if (isCast) return term.termType === 'BlankNode' ? undefined : cast(term, kind);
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

function cast(term: Literal | NamedNode, kind: Form['kind']): Scalar | undefined {
  if (kind === 'string' || kind === 'keyword') return term.value;
  if (term.termType === 'NamedNode') return kind === 'iri' ? term.value : undefined;
  const text = term.value.trim();
  if (kind === 'date') return isDateText(text.replace(WITHOUT_SECONDS, '$&:00')) ? text : undefined;
  if (kind === 'boolean') return toBoolean(text.toLowerCase());
  if (kind === 'number') return toNumber(term) ?? toNumber(DataFactory.literal(text, DECIMAL));
  return isIri(text) ? text : undefined;
}

export function toValueObject(literal: Literal): JsonObject {
  const { value, language } = literal;
  if (language) return { '@value': value, '@language': language };
  const datatype = datatypeOf(literal);
  return datatype === XSD_STRING ? { '@value': value } : { '@value': value, '@type': datatype };
}
