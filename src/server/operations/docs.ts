import type { FastifyRequest } from 'fastify';
import type { Bodies } from '../bodies.js';
import { prefersHtml } from '../headers.js';
import { type Group, type Operation, operation } from '../operation.js';
import { relativeRoot } from '../proxy.js';

/** The routes that describe all routes, themselves included. */
export function docsOf(groups: () => Group[]): Operation[] {
  async function describe(request: FastifyRequest): Promise<Bodies['openApi']> {
    const { openApiDocument } = await import('../openapi/document.js');
    return openApiDocument(groups(), relativeRoot(request));
  }
  return [
    operation({
      id: 'getDocs',
      method: 'GET',
      path: '/docs',
      access: 'anyone',
      summary: 'Read about this API',
      answer: 'openApi',
      statuses: { 200: 'The OpenAPI document.', 302: 'If `Accept` prefers HTML: to its page in the console.' },
      async handle({ request, reply, hasConsole }) {
        // The host may have set one, as for CORS.
        reply.header('vary', [reply.getHeader('vary') ?? [], 'Accept'].flat().join(', '));
        const isForPage = hasConsole && prefersHtml(request.headers.accept);
        return isForPage ? reply.redirect(`${relativeRoot(request)}/#/api`) : describe(request);
      },
    }),
    operation({
      id: 'getOpenApi',
      method: 'GET',
      path: '/docs/openapi.json',
      access: 'anyone',
      summary: 'Get the OpenAPI document',
      answer: 'openApi',
      statuses: { 200: 'The document, whatever `Accept` says.' },
      handle: ({ request }) => describe(request),
    }),
  ];
}
