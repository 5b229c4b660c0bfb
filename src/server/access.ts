import { createHash, timingSafeEqual } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { FastifyRequest } from 'fastify';
import type { ServerOptions } from '../api.js';
import { OrchestratorError } from '../errors.js';
import { isProxied } from './proxy.js';

/** Who may call a route. */
export type Access = 'anyone' | 'reader' | 'admin';

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}

export function hasTokens({ token, readToken }: ServerOptions): boolean {
  return token !== undefined || readToken !== undefined;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The most that the request's token allows: everything, where there are no tokens. */
export function accessOf({ headers }: FastifyRequest, options: ServerOptions): Access {
  if (!hasTokens(options)) return 'admin';
  const given = digest(/^Bearer +(.*)/i.exec(headers.authorization ?? '')?.[1] ?? '');
  const is = (token?: string): boolean => token !== undefined && timingSafeEqual(given, digest(token));
  return is(options.token) ? 'admin' : is(options.readToken) ? 'reader' : 'anyone';
}

export function checkAccess(given: Access, needed: Access): void {
  if (needed === 'anyone' || given === 'admin' || given === needed) return;
  if (given === 'reader')
    throw new OrchestratorError('forbidden', 'This token is for search and status only.', 'Send `server.token`.');
  throw new OrchestratorError('unauthorized', 'The token is missing or wrong.', 'Send `Authorization: Bearer TOKEN`.');
}

/** Any page in the operator's browser can reach loopback, also under a name of its own that resolves to it. */
export function checkLocal(request: FastifyRequest): void {
  // A proxy is a local program too, and may name loopback as the host of a request from anywhere.
  if (isProxied(request)) {
    const message = 'This request seems to come through a proxy, and the service has no token.';
    const remedy = 'Set `server.token` and send it, or call the service directly with HTTP/1.1.';
    throw new OrchestratorError('forbidden', message, remedy);
  }
  const { hostname, host, headers } = request;
  const isOwnOrigin = headers.origin === undefined || headers.origin === `http://${host}`;
  // An image or a script of another site is fetched without an Origin.
  const isEmbedded =
    /^(cross|same)-site$/.test(String(headers['sec-fetch-site'])) && headers['sec-fetch-dest'] !== 'document';
  if (isLoopback(hostname) && isOwnOrigin && !isEmbedded) return;
  const remedy = 'Call it by its loopback address from a program, or set `server.token` and send it.';
  throw new OrchestratorError('forbidden', 'This request names another host, or comes from another site.', remedy);
}
