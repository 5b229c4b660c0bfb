import type { FastifyRequest } from 'fastify';

const PROXY_HEADER = /^(forwarded|via|x-real-ip|x-forwarded-.+)$/;

/** Whether a request shows signs of a proxy. Left to itself nginx adds no header, but speaks HTTP/1.0. */
export function isProxied({ headers, raw }: FastifyRequest): boolean {
  return raw.httpVersion === '1.0' || Object.keys(headers).some((name) => PROXY_HEADER.test(name));
}

/** The root of the API, relative to the address of a request. It holds whatever prefix a proxy strips or adds. */
export function relativeRoot({ routeOptions, server }: FastifyRequest): string {
  const depth = (routeOptions.url ?? '').slice(prefixOf(server).length).split('/').length - 2;
  return Array<string>(depth).fill('..').join('/') || '.';
}

/** A `Location` for a path of the API: from the root of the host, unless a proxy may have moved that. */
export function locationOf(request: FastifyRequest, path: string): string {
  return (isProxied(request) ? relativeRoot(request) : prefixOf(request.server)) + path;
}

function prefixOf({ prefix }: { prefix: string }): string {
  return prefix.replace(/\/$/, '');
}
