import type { Triple } from '../../rdf/terms.js';
import { END } from '../batch/form.js';
import { type Format, N_TRIPLES, RDF_JSON, RESULTS_JSON, RESULTS_TSV, RESULTS_XML } from '../endpoint.js';
import { parseJsonResults } from './json.js';
import { parseRdfJson } from './rdf-json.js';
import type { Solutions } from './solutions.js';
import { parseTriples } from './triples.js';
import { parseTsvResults } from './tsv.js';
import { parseVirtuosoXml } from './virtuoso-xml.js';

/** How to ask for and read one kind of answer. `parse` throws on what it cannot read. */
export interface Reader<T> {
  format: Format;
  parse(body: Buffer): T;
  size(answer: T): number;
}

const utf8 = new TextDecoder();

export const TRIPLES: Reader<Triple[]> = {
  format: N_TRIPLES,
  parse: (body) => parseTriples(utf8.decode(body)),
  size: ({ length }) => length,
};
export const JSON_TRIPLES: Reader<Triple[]> = {
  ...TRIPLES,
  format: RDF_JSON,
  parse: (body) => parseRdfJson(utf8.decode(body)),
};
export const ROWS: Reader<Solutions> = {
  format: RESULTS_JSON,
  parse: (body) => parseJsonResults(utf8.decode(body)),
  size: ({ rows }) => rows.length,
};
export const XML_ROWS: Reader<Solutions> = { ...ROWS, format: RESULTS_XML, parse: parseVirtuosoXml };
export const TSV_ROWS: Reader<Solutions> = { ...ROWS, format: RESULTS_TSV, parse: parseTsvResults };

/** TSV that was cut at a line break would read as whole, so the query ends in a row that must arrive. */
export const ENDED_TSV_ROWS: Reader<Solutions> = {
  ...TSV_ROWS,
  parse(body) {
    const solutions = parseTsvResults(body);
    if (!Object.values(solutions.rows.pop() ?? {}).some((term) => term?.id === END))
      throw new Error('its last row is missing');
    return solutions;
  },
};
