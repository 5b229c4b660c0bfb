import { unescape as percentDecode } from 'node:querystring';
import { readSecret } from './connection.js';
import type { Resources } from './resources.js';
import type { QueueConfig } from './schema.js';
import type { Site } from './site.js';

/** How to reach Valkey or Redis, with every secret read from its file. */
export interface QueueConnection {
  /** Scheme, host, port and database, safe to show. */
  label: string;
  prefix: string;
  /** As ioredis names them. It is given no URL, whose parts would override the options. */
  client: { host: string; port: number; db: number; username?: string; password?: string; tls?: { ca?: string } };
}

const DEFAULT_PORT = 6379;
const WITH_TLS = ['rediss:', 'valkeys:'];

/** Gives nothing without a `url`, so that `${QUEUE_URL:}` lets one file serve with and without a queue. */
export function resolveQueue(options: QueueConfig, resources: Resources, site: Site): QueueConnection | undefined {
  if (options.url === undefined) return undefined;
  const url = new URL(options.url);
  // A `/`, `?` or `#` in a password ends the host early, and then no part of the URL is safe to show.
  if (!url.hostname || !/^(\/\d*)?$/.test(url.pathname + url.search + url.hash)) {
    const remedy =
      'Write redis://HOST:PORT or redis://HOST:PORT/0. Percent-encode a password, or put it in `password`.';
    throw site.at('url').error('expected a host, and after it at most the number of a database.', remedy);
  }
  const db = Number(url.pathname.slice(1));
  const ca = options.ca_file && resources.read(options.ca_file, site.at('ca_file').place).text;
  return {
    label: `${url.protocol}//${url.host}${db > 0 ? `/${db}` : ''}`,
    prefix: options.prefix,
    client: {
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port || DEFAULT_PORT),
      db,
      username: percentDecode(url.username) || undefined,
      password: readSecret(options, 'password', resources, site) ?? (percentDecode(url.password) || undefined),
      ...((ca || WITH_TLS.includes(url.protocol)) && { tls: { ca } }),
    },
  };
}
