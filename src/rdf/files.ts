import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { displayPath } from '../config/resources.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { excerpt, lineAt } from '../util/text.js';

const JSON_LD = 'application/ld+json';
const FORMATS: Readonly<Record<string, string>> = {
  ttl: 'text/turtle',
  turtle: 'text/turtle',
  shacl: 'text/turtle',
  nt: 'application/n-triples',
  nq: 'application/n-quads',
  trig: 'application/trig',
  rdf: 'application/rdf+xml',
  owl: 'application/rdf+xml',
  xml: 'application/rdf+xml',
  jsonld: JSON_LD,
  json: JSON_LD,
};

/** Everything is held in memory, and the embedded store cannot address more than 4 GiB. */
export const MAX_RDF_BYTES = 400 * 2 ** 20;

export interface RdfFile {
  text: string;
  /** A media type. JSON-LD arrives as N-Quads. */
  format: string;
  baseIri: string;
}

/** From the URL of a JSON-LD context to the path of a local copy, or to a URL that may be fetched. */
export type Contexts = Record<string, string>;

export async function readRdfFile(path: string, contexts: Contexts = {}): Promise<RdfFile> {
  const [, extension = '', gzip] = /\.(\w+?)(\.gz)?$/i.exec(path) ?? [];
  const format = FORMATS[extension.toLowerCase()];
  if (!format) {
    const remedy = `End it in one of .${Object.keys(FORMATS).join(', .')}, with or without .gz.`;
    throw new OrchestratorError('rdf_invalid', 'The name does not tell the syntax.', remedy, {
      file: displayPath(path),
    });
  }
  let text = '';
  try {
    const bytes = readFileSync(path);
    if (bytes.length > MAX_RDF_BYTES) throw tooLarge(path);
    const plain = gzip ? gunzipSync(bytes, { maxOutputLength: MAX_RDF_BYTES }) : bytes;
    text = new TextDecoder('utf-8', { fatal: true }).decode(plain);
    const baseIri = pathToFileURL(path).href;
    if (format !== JSON_LD) return { text, format, baseIri };
    return { text: await toNQuads(JSON.parse(text), baseIri, contexts), format: 'application/n-quads', baseIri };
  } catch (error) {
    throw (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(path) : rdfError(path, error, text);
  }
}

async function toNQuads(document: object, base: string, contexts: Contexts): Promise<string> {
  const { default: jsonld } = await import('jsonld');
  let refusal: OrchestratorError | undefined;
  const documentLoader = async (url: string) => {
    const source = contexts[url];
    if (source === undefined) {
      const remedy = "Put the context in the file, or name a local copy of it under the store's `contexts`.";
      refusal = new OrchestratorError('rdf_invalid', `The remote context ${url} is not fetched.`, remedy);
      throw refusal;
    }
    const isRemote = /^https?:/.test(source);
    const text = isRemote
      ? await (await fetch(source, { headers: { accept: JSON_LD }, signal: AbortSignal.timeout(30_000) })).text()
      : new TextDecoder().decode(readFileSync(source));
    return { documentUrl: url, document: JSON.parse(text) };
  };
  try {
    return String(await jsonld.toRDF(document, { base, documentLoader, format: 'application/n-quads' }));
  } catch (error) {
    throw refusal ?? error;
  }
}

export function tooLarge(path: string): OrchestratorError {
  return new OrchestratorError(
    'rdf_invalid',
    `With this file the data is too large to hold in memory (${MAX_RDF_BYTES / 2 ** 20} MB, or about 3 million triples).`,
    'Load the data into a SPARQL server and give its `url` instead of `files`.',
    { file: displayPath(path) },
  );
}

/** Takes the line from the wording of Oxigraph, N3 or `JSON.parse`. */
export function rdfError(path: string, error: unknown, text: string): OrchestratorError {
  if (error instanceof OrchestratorError && error.file) return error;
  const message = messageOf(error);
  const [, line, position] = /\bline (\d+)|\bposition (\d+)/.exec(message) ?? [];
  const remedy = 'Correct the file and save it as UTF-8. Its name must tell its syntax.';
  return new OrchestratorError(
    'rdf_invalid',
    excerpt(message),
    error instanceof OrchestratorError ? error.remedy : remedy,
    {
      file: displayPath(path),
      line: position ? lineAt(text, Number(position)) : Number(line) || undefined,
    },
  );
}
