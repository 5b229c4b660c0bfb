import { DataFactory, Literal } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { interned } from '../../util/text.js';
import { IriCache } from './bytes.js';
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
const [TAB, LINE_FEED, QUOTE, LESS_THAN, GREATER_THAN] = [9, 10, 34, 60, 62];

/**
 * Reads SPARQL TSV, which is half the size of JSON and several times quicker to read. It throws on any cell or line
 * that is not well formed, but cannot tell whether lines are missing at the end.
 */
export function parseTsvResults(bytes: Buffer): Solutions {
  const headEnd = bytes.indexOf(LINE_FEED);
  const head = bytes.toString(undefined, 0, headEnd).split('\t');
  if (headEnd < 0 || !head.every((name) => /^\?[^\s"]+$/.test(name))) throw new Error('not SPARQL TSV');
  if (bytes.at(-1) !== LINE_FEED) throw new Error('the last line is cut short');
  const variables = head.map((name) => interned(name.slice(1)));
  const iris = new IriCache(bytes, unescaped);
  const last = variables.length - 1;
  const rows: Row[] = [];
  for (let at = headEnd + 1; at < bytes.length; ) {
    const row: Row = {};
    for (let column = 0; column <= last; column++) {
      let end = at;
      for (let byte = bytes[end] as number; byte > LINE_FEED || byte < TAB; byte = bytes[end] as number) end++;
      if (bytes[end] !== (column === last ? LINE_FEED : TAB)) throw new Error('a line has the wrong number of cells');
      if (end > at) {
        const isIri = bytes[at] === LESS_THAN && bytes[end - 1] === GREATER_THAN;
        row[variables[column] as string] = isIri
          ? iris.at(at + 1, end - 1)
          : toTerm(bytes.toString(undefined, at, end));
      }
      at = end + 1;
    }
    rows.push(row);
  }
  return toSolutions(variables, rows);
}

function toTerm(text: string): Term {
  const first = text.charCodeAt(0);
  // Such a cell is already the id that N3 would give it.
  if (first === QUOTE && SIMPLE_LITERAL.test(text)) return new Literal(text);
  const close = first === QUOTE ? text.lastIndexOf('"') : 0;
  if (close > 0) {
    const [value, suffix] = [unescaped(text.slice(1, close)), text.slice(close + 1)];
    if (suffix === '' || /^@[\w-]+$/.test(suffix)) return literalOf(value, suffix.slice(1));
    if (suffix.startsWith('^^<') && suffix.endsWith('>'))
      return literalOf(value, undefined, unescaped(suffix.slice(3, -1)));
  }
  if (/^_:\S+$/.test(text)) return DataFactory.blankNode(text.slice(2));
  const bare = BARE.find(([pattern]) => pattern.test(text));
  if (!bare) throw new Error('a cell is not a term');
  return literalOf(text, undefined, bare[1]);
}

function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, short?: string, long?: string, character?: string) => {
    if (character) return CONTROLS[character] ?? character;
    // An escape of no known kind has neither, and throws here.
    return String.fromCodePoint(Number.parseInt(short ?? long ?? '', 16));
  });
}
