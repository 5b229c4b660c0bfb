import { Literal } from 'n3';
import type { Row } from '../../rdf/terms.js';
import { RDF_LANG_STRING, XSD, XSD_STRING } from '../../rdf/vocabulary.js';

export interface Solutions {
  variables: string[];
  rows: Row[];
}

/** N3's literal, which would otherwise cut these three out of its id at each use. */
export class ReadLiteral extends Literal {
  constructor(
    id: string,
    override readonly value: string,
    override readonly language: string,
    override readonly datatypeString: string,
  ) {
    super(id);
  }
}

export function literalOf(value: string, language?: string, datatype = XSD_STRING): Literal {
  if (language)
    return new ReadLiteral(`"${value}"@${language.toLowerCase()}`, value, language.toLowerCase(), RDF_LANG_STRING);
  return new ReadLiteral(datatype === XSD_STRING ? `"${value}"` : `"${value}"^^${datatype}`, value, '', datatype);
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
