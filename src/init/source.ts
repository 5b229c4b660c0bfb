import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { resolveConnection } from '../config/connection.js';
import { isFile, Resources } from '../config/resources.js';
import { DEFAULT_STORE } from '../config/schema.js';
import { Site } from '../config/site.js';
import { OrchestratorError } from '../errors.js';
import { EmbeddedEndpoint } from '../sparql/embedded-endpoint.js';
import { HttpEndpoint } from '../sparql/http-endpoint.js';
import { EndpointStore } from '../sparql/store.js';
import { distinct } from '../util/collections.js';

const HAS_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;
const LIKE_ADDRESS = /^(?:[^/]*@)?(?:localhost|[\w.-]+:\d+)(?:[/?]|$)|^[^/]*:.*@|\/sparql(?:\?|$)/;
const GRAPH_PARAMETER = /^(?:default|named)-graph-uri$/;
/** What a URL has if it was copied from a store's query form. */
const FORM_PARAMETER = /^(?:query|format|output)$/;
/** A query that takes longer is given up for a cheaper one. */
const QUERY_TIMEOUT_MS = 12_000;

/** A server's URL, taken apart so that no secret is written or shown. */
export interface Address {
  /** As it was given, for connecting. */
  secretUrl: string;
  /** Without credentials, and with no parameters but those that name graphs. */
  url: string;
  namesGraphs: boolean;
  /** The environment variables that stand for the rest. */
  variables: Partial<Record<'user' | 'password' | 'parameters', { name: string; value: string }>>;
}

export type Source = { files: string[] } | { address: Address };

/** `prefix` starts the names of the environment variables. */
export function readAddress(text: string, prefix: string, what: string): Address {
  const given = URL.canParse(text) ? new URL(text) : undefined;
  if (!given || !/^https?:$/.test(given.protocol)) {
    const remedy = 'Write it as http://HOST:PORT/PATH or https://…, and percent-encode any of #/?@ in a password.';
    throw new OrchestratorError('request_invalid', `The address of ${what} is not an HTTP URL.`, remedy);
  }
  const parameters = given.search
    .slice(1)
    .split('&')
    .filter((pair) => pair !== '' && !FORM_PARAMETER.test(pair.replace(/=.*/, '')));
  given.search = parameters.join('&');
  given.hash = '';
  const graphs = parameters.filter((pair) => GRAPH_PARAMETER.test(pair.replace(/=.*/, '')));
  const named = graphs.filter((pair) => /=./.test(pair));
  const secrets = {
    user: percentDecode(given.username),
    password: percentDecode(given.password),
    parameters: parameters.filter((pair) => !graphs.includes(pair)).join('&'),
  };
  const variables = Object.entries(secrets)
    .filter(([, value]) => value !== '')
    .map(([part, value]) => [part, { name: `${prefix}_${part.toUpperCase()}`, value }]);
  return {
    secretUrl: given.href,
    url: given.origin + given.pathname + (named.length > 0 ? `?${named.join('&')}` : ''),
    namesGraphs: named.length > 0,
    variables: Object.fromEntries(variables),
  };
}

export function readSource(names: string[]): Source {
  const [first = '', second] = names;
  if (!names.some((name) => HAS_SCHEME.test(name))) return { files: distinct(names.flatMap(filesNamed)) };
  if (second === undefined) return { address: readAddress(first, 'SPARQL', 'the endpoint') };
  const remedy = 'Give either one URL or some files. Further stores go under `stores` in the configuration.';
  throw new OrchestratorError('request_invalid', 'An endpoint cannot be sampled together with other data.', remedy);
}

/** The absolute paths that a name or a glob stands for. */
export function filesNamed(name: string): string[] {
  if (isFile(name)) return [resolve(name)];
  // These are not quoted, since they may hold a password.
  if (HAS_SCHEME.test(name))
    throw new OrchestratorError(
      'request_invalid',
      'A URL stands where a file must.',
      'Download it, and give its path.',
    );
  if (LIKE_ADDRESS.test(name)) {
    const message = 'This is no file, and looks like an address without its scheme.';
    throw new OrchestratorError('request_invalid', message, "Start an endpoint's URL with http:// or https://.");
  }
  if (existsSync(name) && statSync(name).isDirectory())
    throw new OrchestratorError('request_invalid', `"${name}" is a folder.`, 'Name its RDF files, as in data/*.ttl.');
  try {
    return new Resources([process.cwd()]).match(name, {});
  } catch {
    throw new OrchestratorError('file_missing', `There is no file "${name}".`, 'Correct the path.');
  }
}

/** The remedy for a remote context names an option of the configuration, which does not exist yet. */
export function withRemedyForInit(error: unknown): unknown {
  if (!(error instanceof OrchestratorError) || error.code !== 'rdf_invalid' || !error.remedy.includes('`contexts`'))
    return error;
  const remedy =
    'In the file, replace that URL with the "@context" object that it serves (for schema.org, {"@vocab": "https://schema.org/"} is a start), or convert the file to Turtle.';
  return Object.assign(new OrchestratorError(error.code, error.message, remedy), {
    file: error.file,
    line: error.line,
  });
}

export function openStore(source: Source): EndpointStore {
  const { concurrency, read_timeout } = DEFAULT_STORE;
  if ('files' in source) return new EndpointStore(new EmbeddedEndpoint(() => source.files, {}, read_timeout), 1);
  const options = { ...DEFAULT_STORE, url: source.address.secretUrl, read_timeout: QUERY_TIMEOUT_MS };
  const connection = resolveConnection(options, new Resources([]), new Site(() => ({})));
  return new EndpointStore(HttpEndpoint.connect(connection), concurrency);
}
