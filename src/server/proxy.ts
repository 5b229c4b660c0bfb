import type { FastifyRequest } from 'fastify';

const PROXY_HEADER = /^(forwarded|via|x-real-ip|x-forwarded-.+)$/;

/** Whether a request shows signs of a proxy. Left to itself nginx adds no header, but speaks HTTP/1.0. */
export function isProxied({ headers, raw }: FastifyRequest): boolean {
  return raw.httpVersion === '1.0' || Object.keys(headers).some((name) => PROXY_HEADER.test(name));
}

/** The root of the API, relative to the address of a request. It holds whatever prefix a proxy strips or adds. */
export function relativeRoot({ routeOptions, server, url }: FastifyRequest): string {
  // The host's router may ignore a slash at the end, but a client that resolves an address does not.
  const slash = /^[^?]*\/(\?|$)/.test(url) ? '/' : '';
  const depth = `${routeOptions.url}${slash}`.slice(prefixOf(server).length).split('/').length - 2;
  return Array<string>(depth).fill('..').join('/') || '.';
}

/** A `Location` for a path of the API: from the root of the host, unless a proxy may have moved that or the prefix has parameters. */
export function locationOf(request: FastifyRequest, path: string): string {
  const prefix = prefixOf(request.server);
  return (isProxied(request) || prefix.includes(':') ? relativeRoot(request) : prefix) + path;
}

function prefixOf({ prefix }: { prefix: string }): string {
  return prefix.replace(/\/$/, '');
}
