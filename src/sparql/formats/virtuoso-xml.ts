import { DataFactory, NamedNode } from 'n3';
import type { Row, Term } from '../../rdf/terms.js';
import { type Solutions, toSolutions, virtuosoLiteralOf } from './solutions.js';

const HEAD = /^<sparql [^>]*>\s*<head>((?:\s*<variable name="[^"]+"\/>)*)\s*<\/head>\s*<results[^>]*>/;
const PART =
  /\s*(?:<binding name="([^"]+)">(?:<uri>([^<]*)<\/uri>|<literal(?: xml:lang="([^"]*)")?(?: datatype="([^"]*)")?>([^<]*)<\/literal>|<bnode>([^<]*)<\/bnode>)<\/binding>|<(\/?)result>)/y;
const TAIL = /^\s*<\/results>\s*<\/sparql>\s*$/;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/**
 * Reads SPARQL XML exactly as Virtuoso lays it out, which it does in two thirds of the time that JSON takes it.
 * This is no XML parser: it throws on any other layout, and on a document that is not whole.
 */
export function parseVirtuosoXml(body: string): Solutions {
  const head = HEAD.exec(body);
  if (!head) throw new Error("not Virtuoso's XML");
  const variables = [...(head[1] ?? '').matchAll(/"([^"]+)"/g)].map(([, name]) => decoded(name as string));
  const iris = new Map<string, Term>();
  const rows: Row[] = [];
  let row: Row = {};
  let at = head[0].length;
  PART.lastIndex = at;
  for (let part = PART.exec(body); part; part = PART.exec(body)) {
    at = PART.lastIndex;
    const name = part[1];
    const iri = part[2];
    if (name === undefined) {
      if (part[7]) rows.push(row);
      else row = {};
    } else if (iri !== undefined) {
      let term = iris.get(iri);
      if (!term) {
        term = new NamedNode(decoded(iri));
        iris.set(iri, term);
      }
      row[name] = term;
    } else if (part[5] === undefined) row[name] = DataFactory.blankNode(part[6]);
    else row[name] = virtuosoLiteralOf(decoded(part[5]), part[3], part[4] && decoded(part[4]));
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
