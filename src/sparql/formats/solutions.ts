import { Literal } from 'n3';
import type { Row } from '../../rdf/terms.js';
import { XSD, XSD_STRING } from '../../rdf/vocabulary.js';

export interface Solutions {
  variables: string[];
  rows: Row[];
}

export function literalOf(value: string, language?: string, datatype?: string): Literal {
  if (language) return new Literal(`"${value}"@${language.toLowerCase()}`);
  return new Literal(datatype && datatype !== XSD_STRING ? `"${value}"^^${datatype}` : `"${value}"`);
}

/** Virtuoso writes booleans as digits in the answer to a SELECT, but as words in that to a CONSTRUCT. */
export function virtuosoLiteralOf(value: string, language?: string, datatype?: string): Literal {
  const isDigit = datatype === `${XSD}boolean` && (value === '1' || value === '0');
  return literalOf(isDigit ? String(value === '1') : value, language, datatype);
}

export function toSolutions(variables: string[], rows: Row[]): Solutions {
  // Or an unbound ?constructor would read as bound.
  if (variables.some((name) => name in Object.prototype)) for (const row of rows) Object.setPrototypeOf(row, null);
  return { variables, rows };
}
