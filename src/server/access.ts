import { createHash, timingSafeEqual } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { FastifyRequest } from 'fastify';
import { OrchestratorError } from '../errors.js';

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Throws for a request that may not be served. */
export function checkAccess(request: FastifyRequest, token: string | undefined): void {
  if (request.routeOptions.url === '/health') return;
  const { authorization = '', origin } = request.headers;
  if (token !== undefined) {
    if (timingSafeEqual(digest(authorization.replace(/^Bearer +/i, '')), digest(token))) return;
    throw new OrchestratorError(
      'unauthorized',
      'The token is missing or wrong.',
      'Send `Authorization: Bearer TOKEN`.',
    );
  }
  // Any page in the operator's browser can reach loopback, also under a name of its own that resolves to it.
  if (!isLoopback(request.hostname) || (origin !== undefined && origin !== `http://${request.host}`)) {
    const remedy = 'Call it by its loopback address from a program, or set `server.token` and send it.';
    throw new OrchestratorError('forbidden', 'This request names another host, or comes from another site.', remedy);
  }
}
