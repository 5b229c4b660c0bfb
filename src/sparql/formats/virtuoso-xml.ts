import { DataFactory } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { interned } from '../../util/text.js';
import { IriCache } from './iri-cache.js';
import { type Solutions, toSolutions, virtuosoLiteralOf } from './solutions.js';

const HEAD = /^<sparql [^>]*>\s*<head>((?:\s*<variable name="[^"]+"\/>)*)\s*<\/head>\s*<results[^>]*>/;
const BINDING = '   <binding name="';
const LITERAL = /<literal(?: xml:lang="([^"]*)")?(?: datatype="([^"]*)")?>([^<]*)<\/literal>|<bnode>([^<]*)<\/bnode>/y;
const TAIL = /^\s*<\/results>\s*<\/sparql>\s*$/;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/**
 * Reads SPARQL XML exactly as Virtuoso lays it out, which it does in two thirds of the time that JSON takes it.
 * This is no XML parser: it throws on any other layout, and on a document that is not whole.
 */
export function parseVirtuosoXml(body: string): Solutions {
  const head = HEAD.exec(body);
  if (!head) throw new Error("not Virtuoso's XML");
  const variables = [...(head[1] ?? '').matchAll(/"([^"]+)"/g)].map(([, name]) => interned(decoded(name as string)));
  const openings = variables.map((name) => `\n${BINDING}${name}">`);
  const iris = new IriCache(body, decoded);
  const rows: Row[] = [];
  let at = head[0].length;
  const skip = (text: string): boolean => {
    const isThere = body.substring(at, at + text.length) === text;
    if (isThere) at += text.length;
    return isThere;
  };
  const readTerm = (): Term | undefined => {
    if (skip('<uri>')) {
      const start = at;
      at = body.indexOf('<', start);
      return at >= 0 && skip('</uri>') ? iris.at(start, at - '</uri>'.length) : undefined;
    }
    LITERAL.lastIndex = at;
    const found = LITERAL.exec(body);
    if (!found) return undefined;
    at = LITERAL.lastIndex;
    const [, language, datatype, value, label] = found;
    return value === undefined
      ? DataFactory.blankNode(label)
      : virtuosoLiteralOf(decoded(value), language, datatype && decoded(datatype));
  };
  while (skip('\n  <result>')) {
    const row: Row = {};
    // Bindings come in the order of the head.
    for (let column = 0; column < variables.length; column++) {
      if (!skip(openings[column] as string)) continue;
      const term = readTerm();
      if (!term || !skip('</binding>')) throw new Error('a binding cannot be read');
      row[variables[column] as string] = term;
    }
    if (!skip('\n  </result>')) throw new Error('a result cannot be read');
    rows.push(row);
  }
  if (!TAIL.test(body.slice(at))) throw new Error('the XML is not whole');
  return toSolutions(variables, rows);
}

function decoded(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:(amp|lt|gt|quot|apos);|#(x[\da-fA-F]+|\d+);|)/g, (_, name?: string, code?: string) =>
    // An entity of no known kind has neither, and throws here.
    name ? (ENTITIES[name] as string) : String.fromCodePoint(code ? Number(code.replace('x', '0x')) : Number.NaN),
  );
}
