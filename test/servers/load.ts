import { createReadStream, statSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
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
/** Far above the numbers that Virtuoso gives to blank nodes itself. */
const VIRTUOSO_FIRST_BLANK_NODE = 9_000_000_000;

const IRI = '<[^>\\n]*>';
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
/** IRIs, strings and comments are matched only so that a `_:` inside them is passed over. */
const BLANK_NODE = new RegExp(`${IRI}|${STRING}|#.*|_:([^\\s<"#]*[^\\s<"#.])`, 'g');
/** Captures the triple and the graph of a line that has both, and no blank node labels. */
const QUAD = new RegExp(`^(\\s*${IRI}\\s*${IRI}\\s*(?:${IRI}|${STRING}(?:\\^\\^${IRI}|@[\\w-]+)?))\\s*(${IRI})\\s*\\.`);

async function post(url: string, body: string, headers: Record<string, string>, method = 'POST'): Promise<void> {
  const response = await fetch(url, { method, body, headers });
  const answer = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${answer.slice(0, 1000)}`);
}

function fusekiDataset(url: string): string {
  return url.replace(/\/(sparql|query)$/, '');
}

async function postAsVirtuosoAdmin(url: string, body: string, type: string): Promise<void> {
  await post(url, body, { 'content-type': type, authorization: await digestAuthorization(url, 'dba', 'dba') });
}

/** Runs a SPARQL update on the store whose query endpoint is `url`. On Virtuoso it has to name its graph. */
export async function updateData(name: StoreName, url: string, update: string): Promise<void> {
  const form = new URLSearchParams({ update }).toString();
  const type = 'application/x-www-form-urlencoded';
  if (name === 'virtuoso') await postAsVirtuosoAdmin(`${url}-auth`, form, type);
  else if (name === 'oxigraph') await post(new URL('update', url).href, form, { 'content-type': type });
  else await post(fusekiDataset(url), form, { 'content-type': type });
}

/** A label holds within one request, whereas Virtuoso reads a `nodeID://` IRI as the same blank node in all. */
function numberBlankNodes(nquads: string): string {
  const numbers = new Map<string, number>();
  return nquads.replace(BLANK_NODE, (token, label?: string) => {
    if (label === undefined) return token;
    if (!numbers.has(label)) numbers.set(label, VIRTUOSO_FIRST_BLANK_NODE + numbers.size);
    return `<nodeID://b${numbers.get(label)}>`;
  });
}

function triplesByGraph(nquads: string): Map<string, string[]> {
  const graphs = new Map<string, string[]>();
  for (const line of nquads.match(/[^\r\n]+/g) ?? []) {
    const quad = QUAD.exec(line);
    const graph = quad?.[2]?.slice(1, -1) ?? VIRTUOSO_DEFAULT_GRAPH;
    const triples = graphs.get(graph) ?? [];
    triples.push(quad ? `${quad[1]} .\n` : `${line}\n`);
    graphs.set(graph, triples);
  }
  return graphs;
}

/** Virtuoso's Graph Store endpoint refuses N-Quads, so each graph goes in a request of its own. */
async function loadVirtuoso(url: string, nquads: string): Promise<void> {
  for (const [graph, triples] of triplesByGraph(numberBlankNodes(nquads))) {
    const endpoint = `${url}-graph-crud-auth?graph-uri=${encodeURIComponent(graph)}`;
    await postAsVirtuosoAdmin(endpoint, triples.join(''), 'text/turtle');
  }
}

/** Drops all data of the store whose query endpoint is `url`, then loads N-Quads or N-Triples into it. */
export async function replaceData(name: StoreName, url: string, nquads: string): Promise<void> {
  if (name === 'virtuoso') {
    await updateData(name, url, CLEAR_VIRTUOSO);
    await loadVirtuoso(url, nquads);
  } else if (name === 'oxigraph') {
    await post(new URL('store', url).href, nquads, { 'content-type': 'application/n-quads' }, 'PUT');
  } else {
    await updateData(name, url, 'DROP ALL');
    if (nquads) await post(fusekiDataset(url), nquads, { 'content-type': 'application/n-quads' });
  }
}

/** Replaces all data of Oxigraph with an RDF file of any size, which is streamed. */
export function streamIntoOxigraph(url: string, file: string, type = 'application/n-triples'): Promise<void> {
  const headers = { 'content-type': type, 'content-length': statSync(file).size };
  return new Promise((resolve, reject) => {
    const sent = request(new URL('store', url), { method: 'PUT', headers, agent: false }, (response) => {
      const { statusCode = 0 } = response;
      text(response).then((answer) => {
        if (statusCode < 300) resolve();
        else reject(new Error(`${url} answered ${statusCode}: ${answer.slice(0, 1000)}`));
      }, reject);
    });
    createReadStream(file).on('error', reject).pipe(sent.on('error', reject));
  });
}
