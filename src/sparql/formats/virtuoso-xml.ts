import { DataFactory } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { interned } from '../../util/text.js';
import { IriCache, sameBytes, viewOf } from './bytes.js';
import { type Solutions, toSolutions, virtuosoLiteralOf } from './solutions.js';

const HEAD = /^<sparql [^>]*>\s*<head>((?:\s*<variable name="[^"]+"\/>)*)\s*<\/head>\s*<results[^>]*>/;
const LITERAL = /^<literal(?: xml:lang="([^"]*)")?(?: datatype="([^"]*)")?>/;
const TAIL = /^\s*<\/results>\s*<\/sparql>\s*$/;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const LESS_THAN = 60;
const markup = (text: string): DataView => viewOf(Buffer.from(text));
const [RESULT, RESULT_END] = [markup('\n  <result>'), markup('\n  </result>')];
const [URI, URI_END] = [markup('<uri>'), markup('</uri></binding>')];
const [BLANK, BLANK_END] = [markup('<bnode>'), markup('</bnode></binding>')];
const LITERAL_END = markup('</literal></binding>');

/**
 * Reads SPARQL XML exactly as Virtuoso lays it out, which it does in two thirds of the time that JSON takes it.
 * This is no XML parser: it throws on any other layout, and on a document that is not whole.
 */
export function parseVirtuosoXml(bytes: Buffer): Solutions {
  const head = HEAD.exec(bytes.toString(undefined, 0, bytes.indexOf('>', bytes.indexOf('<results')) + 1));
  if (!head) throw new Error("not Virtuoso's XML");
  const variables = [...(head[1] ?? '').matchAll(/"([^"]+)"/g)].map(([, name]) => interned(decoded(name as string)));
  const bindings = variables.map((name) => markup(`\n   <binding name="${name}">`));
  const reader = new Reader(bytes, Buffer.byteLength(head[0]));
  const rows: Row[] = [];
  while (reader.skip(RESULT)) {
    const row: Row = {};
    // Bindings come in the order of the head.
    for (let column = 0; column < variables.length; column++) {
      if (reader.skip(bindings[column] as DataView)) row[variables[column] as string] = reader.term();
    }
    reader.expect(RESULT_END);
    rows.push(row);
  }
  if (!TAIL.test(bytes.toString(undefined, reader.at))) throw new Error('the XML is not whole');
  return toSolutions(variables, rows);
}

class Reader {
  private readonly view: DataView;
  private readonly iris: IriCache;

  constructor(
    private readonly bytes: Buffer,
    public at: number,
  ) {
    this.view = viewOf(bytes);
    this.iris = new IriCache(bytes, decoded);
  }

  skip(text: DataView): boolean {
    const length = text.byteLength;
    const isThere = this.at + length <= this.bytes.length && sameBytes(this.view, this.at, text, 0, length);
    if (isThere) this.at += length;
    return isThere;
  }

  expect(text: DataView): void {
    if (!this.skip(text)) throw new Error(`the XML is not as expected at byte ${this.at}`);
  }

  term(): Term {
    if (this.skip(URI)) {
      const start = this.at;
      return this.iris.at(start, this.upTo(start, URI_END));
    }
    const isBlank = this.skip(BLANK);
    const start = this.at;
    if (isBlank) return DataFactory.blankNode(this.bytes.toString(undefined, start, this.upTo(start, BLANK_END)));
    const text = this.bytes.toString(undefined, start, this.upTo(start + 1, LITERAL_END));
    const tag = LITERAL.exec(text);
    if (!tag) throw new Error('a binding holds no term');
    return virtuosoLiteralOf(decoded(text.slice(tag[0].length)), tag[1], tag[2] && decoded(tag[2]));
  }

  /** Moves past the next tag, which must be `closing`, and gives where it began. */
  private upTo(from: number, closing: DataView): number {
    const { bytes } = this;
    let end = from;
    while (end < bytes.length && bytes[end] !== LESS_THAN) end++;
    this.at = end;
    this.expect(closing);
    return end;
  }
}

function decoded(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:(amp|lt|gt|quot|apos);|#(x[\da-fA-F]+|\d+);|)/g, (_, name?: string, code?: string) =>
    // An entity of no known kind has neither, and throws here.
    name ? (ENTITIES[name] as string) : String.fromCodePoint(code ? Number(code.replace('x', '0x')) : Number.NaN),
  );
}
