import { DataFactory } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { interned } from '../../util/text.js';
import { IriCache, viewOf } from './bytes.js';
import { literalOf, type Solutions, toSolutions } from './solutions.js';

const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|([tbnrf"'\\])|)/g;
const CONTROLS: Readonly<Record<string, string>> = { t: '\t', b: '\b', n: '\n', r: '\r', f: '\f' };
const BARE: [RegExp, string][] = [
  [/^[+-]?\d+$/, `${XSD}integer`],
  [/^(?:true|false)$/, `${XSD}boolean`],
  [/^[+-]?\d*\.\d+$/, `${XSD}decimal`],
  [/^[+-]?(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+$/, `${XSD}double`],
];
const [TAB, LINE_FEED, QUOTE, LESS_THAN, GREATER_THAN, AT, CARET] = [9, 10, 34, 60, 62, 64, 94];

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
  const view = viewOf(bytes);
  const last = variables.length - 1;
  const rows: Row[] = [];
  for (let at = headEnd + 1; at < bytes.length; ) {
    const row: Row = {};
    for (let column = 0; column <= last; column++) {
      const end = endOfCell(bytes, view, at);
      if (bytes[end] !== (column === last ? LINE_FEED : TAB)) throw new Error('a line has the wrong number of cells');
      if (end > at) row[variables[column] as string] = toTerm(bytes, at, end, iris);
      at = end + 1;
    }
    rows.push(row);
  }
  return toSolutions(variables, rows);
}

/** The next tab or line feed, of which the answer ends in one. */
function endOfCell(bytes: Buffer, view: DataView, start: number): number {
  let end = start;
  // Four bytes at a time, while none of them is a line feed or lower.
  for (const limit = bytes.length - 4; end <= limit; end += 4) {
    const word = view.getInt32(end, true);
    if (((word - 0x0b0b0b0b) & ~word & 0x80808080) !== 0) break;
  }
  while (bytes[end] !== TAB && bytes[end] !== LINE_FEED) end++;
  return end;
}

function toTerm(bytes: Buffer, start: number, end: number, iris: IriCache): Term {
  const isBracketed = bytes[end - 1] === GREATER_THAN;
  if (bytes[start] === LESS_THAN && isBracketed && bytes[start + 1] !== LESS_THAN) return iris.at(start + 1, end - 1);
  let close = bytes[start] === QUOTE ? end - 1 : start;
  while (close > start && bytes[close] !== QUOTE) close--;
  if (close > start) {
    const value = unescaped(bytes.toString(undefined, start + 1, close));
    if (close === end - 1) return literalOf(value);
    // Tags repeat as IRIs do. A text direction follows the tag after two hyphens.
    if (bytes[close + 1] === AT) return literalOf(value, withoutDirection(iris.at(close + 2, end).id));
    const isTyped = bytes[close + 1] === CARET && bytes[close + 3] === LESS_THAN && isBracketed;
    if (isTyped) return literalOf(value, undefined, iris.at(close + 4, end - 1).id);
  }
  const text = bytes.toString(undefined, start, end);
  if (/^_:\S+$/.test(text)) return DataFactory.blankNode(text.slice(2));
  const bare = toLiteral(text);
  if (!bare) throw new Error('a cell is not a term');
  return bare;
}

/** A number or boolean as Turtle writes it without quotes. */
export function toLiteral(text: string): Term | undefined {
  const bare = BARE.find(([pattern]) => pattern.test(text));
  return bare && literalOf(text, undefined, bare[1]);
}

function withoutDirection(tag: string): string {
  return tag.length > 5 ? tag.replace(/--(?:ltr|rtl)$/, '') : tag;
}

export function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, short?: string, long?: string, character?: string) => {
    if (character) return CONTROLS[character] ?? character;
    // An escape of no known kind has neither, and throws here.
    return String.fromCodePoint(Number.parseInt(short ?? long ?? '', 16));
  });
}
