import { validateHeaderName, validateHeaderValue } from 'node:http';
import { unescape as percentDecode } from 'node:querystring';
import type { Resources } from './resources.js';
import type { ElasticsearchConfig } from './schema.js';
import type { Site } from './site.js';

/** How to reach a server, with every secret read from its file. */
export interface Connection {
  /** Without user and password, which are moved out of it. It may still have a query string: show `label`. */
  url: string;
  /** Origin and path, safe to show. */
  label: string;
  /** The user's own headers and `authorization`, with lower-case names. */
  headers: Record<string, string>;
  /** For a server that answers Basic with a Digest challenge. */
  login?: { user: string; password: string };
  /** PEM text. */
  ca?: string;
  connectTimeoutMs: number;
  readTimeoutMs: number;
}

type ServerOptions = Omit<ElasticsearchConfig, 'proxy_path'>;
type SecretName = 'password' | 'token' | 'api_key';

/** A secret given as a value, or in the file that `<name>_file` names. */
export function readSecret(
  options: Partial<Record<SecretName | `${SecretName}_file`, string>>,
  name: SecretName,
  resources: Resources,
  site: Site,
): string | undefined {
  const file = options[`${name}_file`];
  if (file === undefined) return options[name];
  const here = site.at(`${name}_file`);
  if (options[name] !== undefined) throw here.error(`\`${name}\` is given as well.`, 'Keep one of the two.');
  const secret = resources.read(file, here.place).text.replace(/[\r\n]+$/, '');
  if (!secret) throw here.error('the file is empty.', 'Put the secret in it.');
  return secret;
}

export function resolveConnection(options: ServerOptions, resources: Resources, site: Site): Connection {
  const url = new URL(options.url);
  const secret = (name: SecretName): string | undefined => readSecret(options, name, resources, site);
  const user = options.user ?? (percentDecode(url.username) || undefined);
  const password = secret('password') ?? (percentDecode(url.password) || undefined);
  url.username = '';
  url.password = '';
  if (password !== undefined && user === undefined) throw site.error('a password needs a user.', 'Add `user`.');

  const login = user === undefined ? undefined : { user, password: password ?? '' };
  const [token, apiKey] = [secret('token'), secret('api_key')];
  const [authorization, second] = [
    login && `Basic ${Buffer.from(`${login.user}:${login.password}`).toString('base64')}`,
    token && `Bearer ${token}`,
    apiKey && `ApiKey ${apiKey}`,
  ].filter(Boolean);
  if (second) throw site.error('there is more than one way to log in.', 'Keep one of `user`, `token` and `api_key`.');

  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...options.headers, ...(authorization && { authorization }) })) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      const remedy = 'Remove line breaks and characters outside Latin-1 from its name and value.';
      throw site.at('headers', name).error('this cannot be sent as an HTTP header.', remedy);
    }
    headers[name.toLowerCase()] = value;
  }
  return {
    url: url.href,
    label: url.origin + url.pathname.replace(/\/$/, ''),
    headers,
    login,
    ca: options.ca_file && resources.read(options.ca_file, site.at('ca_file').place).text,
    connectTimeoutMs: options.connect_timeout,
    readTimeoutMs: options.read_timeout,
  };
}
