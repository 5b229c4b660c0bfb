import { DataFactory, Literal } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { interned } from '../../util/text.js';
import { IriCache } from './iri-cache.js';
import { literalOf, type Solutions, toSolutions } from './solutions.js';

const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|([tbnrf"'\\])|)/g;
const SIMPLE_LITERAL = /^"[^"\\\t]*"(?:@[a-z\d-]+)?$/;
const CONTROLS: Readonly<Record<string, string>> = { t: '\t', b: '\b', n: '\n', r: '\r', f: '\f' };
const BARE: [RegExp, string][] = [
  [/^[+-]?\d+$/, `${XSD}integer`],
  [/^(?:true|false)$/, `${XSD}boolean`],
  [/^[+-]?\d*\.\d+$/, `${XSD}decimal`],
  [/^[+-]?(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+$/, `${XSD}double`],
];
const [LESS_THAN, GREATER_THAN, QUOTE] = [60, 62, 34];

/**
 * Reads SPARQL TSV, which is half the size of JSON and several times quicker to read. It throws on any cell or line
 * that is not well formed, but cannot tell whether lines are missing at the end.
 */
export function parseTsvResults(body: string): Solutions {
  const headEnd = body.indexOf('\n');
  const head = body.slice(0, headEnd).split('\t');
  if (headEnd < 0 || !head.every((name) => /^\?[^\s"]+$/.test(name))) throw new Error('not SPARQL TSV');
  const variables = head.map((name) => interned(name.slice(1)));
  const iris = new IriCache(body, toIri);
  const last = variables.length - 1;
  const rows: Row[] = [];
  for (let at = headEnd + 1; at < body.length; ) {
    const lineEnd = body.indexOf('\n', at);
    const row: Row = {};
    for (let column = 0; column <= last; column++) {
      const end = column === last ? lineEnd : body.indexOf('\t', at);
      if (end < 0 || end > lineEnd) throw new Error('a line is cut short');
      if (end > at) row[variables[column] as string] = toTerm(body, at, end, iris);
      at = end + 1;
    }
    rows.push(row);
  }
  return toSolutions(variables, rows);
}

function toTerm(body: string, start: number, end: number, iris: IriCache): Term {
  const first = body.charCodeAt(start);
  if (first === LESS_THAN && body.charCodeAt(end - 1) === GREATER_THAN) return iris.at(start + 1, end - 1);
  const text = body.slice(start, end);
  // Such a cell is already the id that N3 would give it.
  if (first === QUOTE && SIMPLE_LITERAL.test(text)) return new Literal(text);
  const close = first === QUOTE ? text.lastIndexOf('"') : 0;
  if (close > 0) {
    const [value, suffix] = [unescaped(text.slice(1, close)), text.slice(close + 1)];
    if (text.includes('\t')) throw new Error('a line has too many cells');
    if (suffix === '' || /^@[\w-]+$/.test(suffix)) return literalOf(value, suffix.slice(1));
    if (suffix.startsWith('^^<') && suffix.endsWith('>'))
      return literalOf(value, undefined, toIri(suffix.slice(3, -1)));
  }
  if (/^_:\S+$/.test(text)) return DataFactory.blankNode(text.slice(2));
  const bare = BARE.find(([pattern]) => pattern.test(text));
  if (!bare) throw new Error('a cell is not a term');
  return literalOf(text, undefined, bare[1]);
}

function toIri(text: string): string {
  if (!/[<\t\\]/.test(text)) return text;
  if (/[<\t]/.test(text)) throw new Error('a cell is not one IRI');
  return unescaped(text);
}

function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, short?: string, long?: string, character?: string) => {
    if (character) return CONTROLS[character] ?? character;
    // An escape of no known kind has neither, and throws here.
    return String.fromCodePoint(Number.parseInt(short ?? long ?? '', 16));
  });
}
