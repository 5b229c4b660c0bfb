import { DataFactory, NamedNode } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { literalOf, type Solutions, toSolutions } from './solutions.js';

const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|([tbnrf"'\\])|)/g;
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
  // As property names they are internalised, which makes each store in a row quick.
  const variables = Object.keys(Object.fromEntries(head.map((name) => [name.slice(1), 0]))).sort(
    (a, b) => head.indexOf(`?${a}`) - head.indexOf(`?${b}`),
  );
  // One term for each IRI, so that later lookups by it find its hash ready.
  const iris = new Map<string, Term>();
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

function toTerm(body: string, start: number, end: number, iris: Map<string, Term>): Term {
  const first = body.charCodeAt(start);
  if (first === LESS_THAN && body.charCodeAt(end - 1) === GREATER_THAN) {
    const text = body.slice(start + 1, end - 1);
    let term = iris.get(text);
    if (!term) {
      if (/[<\t]/.test(text)) throw new Error('a cell is not one IRI');
      term = new NamedNode(unescaped(text));
      iris.set(text, term);
    }
    return term;
  }
  const close = first === QUOTE ? body.lastIndexOf('"', end - 1) : start;
  if (close > start) {
    const [value, suffix] = [unescaped(body.slice(start + 1, close)), body.slice(close + 1, end)];
    if (suffix === '' || /^@[\w-]+$/.test(suffix)) return literalOf(value, suffix.slice(1));
    if (suffix.startsWith('^^<') && suffix.endsWith('>'))
      return literalOf(value, undefined, unescaped(suffix.slice(3, -1)));
  }
  const text = body.slice(start, end);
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
