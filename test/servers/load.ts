import { digestAuthorization } from './digest.js';
import type { StoreName } from './index.js';

/** Virtuoso has no default graph to write to, so triples without a graph go here. */
export const VIRTUOSO_DEFAULT_GRAPH = 'urn:test:default';

/** The graphs of a new Virtuoso database. It needs some of them to answer queries. */
const VIRTUOSO_OWN_GRAPHS = [
  'http://www.openlinksw.com/schemas/virtrdf#',
  'http://www.w3.org/ns/ldp#',
  'http://localhost:8890/sparql',
  'http://localhost:8890/DAV/',
];
/** CLEAR GRAPH takes minutes over thousands of graphs. `log-enable 2` commits row by row, without a log. */
const CLEAR_VIRTUOSO = `DEFINE sql:log-enable 2
  DELETE { GRAPH ?g { ?s ?p ?o } }
  WHERE { GRAPH ?g { ?s ?p ?o } FILTER (?g NOT IN (${VIRTUOSO_OWN_GRAPHS.map((iri) => `<${iri}>`).join(', ')})) }`;
const VIRTUOSO_NQUADS_FLAG = 512;
/** Far above the numbers that Virtuoso gives to blank nodes itself. */
const VIRTUOSO_FIRST_BLANK_NODE = 9_000_000_000;
/** The time that Virtuoso takes to read a literal in a query grows with the square of its length. */
const VIRTUOSO_CHUNK_CHARACTERS = 30_000;

/** IRIs, literals and comments are matched only so that a `_:` inside them is passed over. */
const NQUADS_TOKEN = /<[^>\n]*>|"[^"\\]*(?:\\.[^"\\]*)*"|#.*|_:([^\s<"#]*[^\s<"#.])/g;

async function post(url: string, body: string | URLSearchParams, headers: Record<string, string>): Promise<string> {
  const response = await fetch(url, { method: 'POST', body, headers });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${text.slice(0, 1000)}`);
  return text;
}

function fusekiDataset(url: string): string {
  return url.replace(/\/(sparql|query)$/, '');
}

async function asVirtuosoAdmin(url: string, query: string): Promise<string> {
  const endpoint = `${url}-auth`;
  const authorization = await digestAuthorization(endpoint, 'dba', 'dba');
  return post(endpoint, new URLSearchParams({ query }), { authorization, accept: 'application/sparql-results+json' });
}

/** Runs a SPARQL update on the store whose query endpoint is `url`. On Virtuoso it has to name its graph. */
export async function updateData(name: StoreName, url: string, update: string): Promise<void> {
  if (name === 'virtuoso') await asVirtuosoAdmin(url, update);
  else await post(fusekiDataset(url), update, { 'content-type': 'application/sparql-update' });
}

/** A label holds within one request, whereas Virtuoso reads a `nodeID://` IRI as the same blank node in all. */
function numberBlankNodes(nquads: string): string {
  const numbers = new Map<string, number>();
  return nquads.replace(NQUADS_TOKEN, (token, label?: string) => {
    if (label === undefined) return token;
    if (!numbers.has(label)) numbers.set(label, VIRTUOSO_FIRST_BLANK_NODE + numbers.size);
    return `<nodeID://b${numbers.get(label)}>`;
  });
}

function* wholeLines(text: string, characters: number): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start + characters) + 1 || text.length;
    yield text.slice(start, end);
    start = end;
  }
}

/** Virtuoso's Graph Store endpoint refuses N-Quads, so this calls its parser from a query. */
async function loadVirtuoso(url: string, nquads: string): Promise<void> {
  for (const chunk of wholeLines(numberBlankNodes(nquads), VIRTUOSO_CHUNK_CHARACTERS)) {
    // The parser takes bytes, and a literal with characters beyond ASCII would reach it as a wide string.
    const bytes = `bif:decode_base64("${Buffer.from(chunk).toString('base64')}")`;
    const call = `sql:TTLP(${bytes}, "", "${VIRTUOSO_DEFAULT_GRAPH}", ${VIRTUOSO_NQUADS_FLAG})`;
    await asVirtuosoAdmin(url, `SELECT (${call} AS ?done) {}`);
  }
}

/** Drops all data of the store whose query endpoint is `url`, then loads N-Quads or N-Triples into it. */
export async function replaceData(name: StoreName, url: string, nquads: string): Promise<void> {
  if (name === 'virtuoso') {
    await updateData(name, url, CLEAR_VIRTUOSO);
    await loadVirtuoso(url, nquads);
  } else {
    await updateData(name, url, 'DROP ALL');
    if (nquads) await post(fusekiDataset(url), nquads, { 'content-type': 'application/n-quads' });
  }
}
