import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { Store as Oxigraph } from 'oxigraph';
import { afterAll, onTestFinished } from 'vitest';
import type { Connection } from '../../src/config/connection.js';
import type { Resources } from '../../src/config/resources.js';
import { OrchestratorError, type Outcome } from '../../src/errors.js';
import type { Term, Triple } from '../../src/rdf/terms.js';
import { RDF, RDFS, XSD } from '../../src/rdf/vocabulary.js';
import { EmbeddedEndpoint } from '../../src/sparql/embedded-endpoint.js';
import type { Endpoint } from '../../src/sparql/endpoint.js';
import type { Solutions } from '../../src/sparql/formats/solutions.js';
import { HttpEndpoint } from '../../src/sparql/http-endpoint.js';
import { EndpointStore, type Store } from '../../src/sparql/store.js';
import { compileTemplate, type Template } from '../../src/templates/template.js';
import { getOrAdd } from '../../src/util/collections.js';
import type { StoreName } from '../servers/index.js';
import { replaceData } from '../servers/load.js';

export const EX = 'http://example.org/';
export const PREFIXES = `PREFIX : <${EX}> PREFIX xsd: <${XSD}> PREFIX rdf: <${RDF}> PREFIX rdfs: <${RDFS}> `;

export function templateOf(text: string, file = 'query.sparql.njk'): Template {
  const options = { syntax: 'sparql' as const, entityConfig: {}, uriNames: ['uri'], resources: {} as Resources };
  return compileTemplate({ file, text }, options);
}

/** A template with the usual prefixes, in which `$U` is the URI as an IRI. */
export function query(text: string): Template {
  return templateOf(PREFIXES + text.replaceAll('$U', '<{{ uri }}>'));
}

const TRIG = 'application/trig';

export function oxigraphOf(data: string, format = TRIG): Oxigraph {
  const oxigraph = new Oxigraph();
  oxigraph.load(format === TRIG ? PREFIXES + data : data, { format });
  return oxigraph;
}

export function toNQuads(trig: string): string {
  return oxigraphOf(trig).dump({ format: 'application/n-quads' });
}

/** Oxigraph on the test's own thread, which spares a worker for each generated graph. */
export function memoryStore(data: string, dataFormat = TRIG): Store {
  const oxigraph = oxigraphOf(data, dataFormat);
  const endpoint: Endpoint = {
    label: '(memory)',
    mayCap: false,
    async send(text, format) {
      try {
        return { body: Buffer.from(String(oxigraph.query(text, { results_format: format }))) };
      } catch (error) {
        throw new OrchestratorError('store_refused', String(error), '');
      }
    },
    refresh: async () => {},
    close: async () => {},
  };
  return new EndpointStore(endpoint, 1);
}

export function httpStore(url: string, more: Partial<Connection> = {}): EndpointStore {
  const connection = { url, label: url, headers: {}, connectTimeoutMs: 10_000, readTimeoutMs: 60_000, ...more };
  return new EndpointStore(HttpEndpoint.connect(connection), 2);
}

/** A store that notes every query which passes through it. */
export function recorded(store: Store): Store & { queries: string[] } {
  const queries: string[] = [];
  const note = (text: string): string => {
    queries.push(text);
    return text;
  };
  return {
    queries,
    select: (text, limit) => store.select(note(text), limit),
    construct: (text) => store.construct(note(text)),
    get rowCap() {
      return store.rowCap;
    },
  };
}

/** Serves SPARQL POSTs on the loopback interface until the test ends, and gives the endpoint's URL. */
export async function serve(
  handle: (query: string, response: ServerResponse, request: IncomingMessage) => unknown,
  whenFinished = onTestFinished,
): Promise<string> {
  const server = createServer(async (request, response) => {
    await handle(new URLSearchParams(await readText(request)).get('query') ?? '', response, request);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  whenFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/sparql`;
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (outcome instanceof OrchestratorError) throw outcome;
  return outcome;
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A term much as Turtle writes it, with `-` for unbound and `_` for any blank node. */
export function show(term: Term | undefined): string {
  if (!term) return '-';
  if (term.termType === 'BlankNode') return '_';
  if (term.termType === 'Literal' && term.datatype.value === `${XSD}integer`) return term.value;
  return term.id.replace(term.termType === 'NamedNode' ? EX : XSD, term.termType === 'NamedNode' ? ':' : 'xsd:');
}

export type Tuple = (Term | undefined)[];

export function rowTuples({ rows }: Solutions, variables: string[]): Tuple[] {
  return rows.map((row) => variables.map((name) => row[name]));
}

export function tripleTuples(triples: Triple[]): Tuple[] {
  const tuples = triples.map(({ subject, predicate, object }) => [subject, predicate, object]);
  return [...new Map(tuples.map((tuple) => [tuple.map(({ id }) => id).join(' '), tuple])).values()];
}

export function lines(tuples: Tuple[]): string[] {
  return tuples.map((tuple) => tuple.map(show).join(' '));
}

/** Sorted lines in which each blank node is named after its surroundings, since labels hold in one answer only. */
export function canonical(tuples: Tuple[]): string[] {
  let names = new Map<string, string>();
  const line = (tuple: Tuple): string => tuple.map((term) => show(term) + (names.get(term?.id ?? '') ?? '')).join(' ');
  for (let round = 0; round < 2; round++) {
    const places = new Map<string, string[]>();
    for (const tuple of tuples) {
      tuple.forEach((term, i) => {
        if (term?.termType === 'BlankNode') getOrAdd(places, term.id, () => []).push(i + line(tuple));
      });
    }
    const digest = (texts: string[]): string => createHash('md5').update(texts.sort().join()).digest('hex').slice(0, 6);
    names = new Map([...places].map(([id, texts]) => [id, digest(texts)]));
  }
  return tuples.map(line).sort();
}

/** A folder with some files in it, which is removed when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), 'sparql-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Replaces a store's data with some TriG, and gives the store. */
export type Load = (trig: string) => Promise<Store>;

/** The embedded store, on its worker thread. */
export function embeddedLoader(): Load {
  const folder = mkdtempSync(join(tmpdir(), 'sparql-test-'));
  const file = join(folder, 'data.trig');
  const endpoint = new EmbeddedEndpoint(() => [file], {}, 60_000);
  afterAll(async () => {
    await endpoint.close();
    rmSync(folder, { recursive: true });
  });
  return async (trig) => {
    writeFileSync(file, PREFIXES + trig);
    await endpoint.refresh();
    return new EndpointStore(endpoint, 2);
  };
}

export function serverLoader(name: StoreName, url: string): Load {
  const store = httpStore(url);
  afterAll(() => store.endpoint.close());
  return async (trig) => {
    await replaceData(name, url, toNQuads(trig));
    return store;
  };
}
