import { setMaxListeners } from 'node:events';
import type { FastifyInstance, FastifyPluginAsync, FastifyRequest } from 'fastify';
import { MAX_CHANGE_BYTES } from '../changes/change.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import { checkRequest, REQUESTS } from '../requests.js';
import { accessOf, checkAccess } from './access.js';
import { consolePages } from './console.js';
import { closeAfter } from './events.js';
import { API_HEADERS } from './headers.js';
import { isText, type Operation, TEXT_TYPES } from './operation.js';
import { GROUPS } from './operations/groups.js';
import { handleError, handleOwnError } from './problem.js';

const MAX_BODY_BYTES = 64 * 1024;

export interface RoutesOptions {
  orchestrator: IndexOrchestrator;
  /** `false` leaves out the console, and so leaves `/` to the host. */
  console?: boolean;
}

/** The HTTP API and the console as a Fastify plugin. It mounts under any prefix, and demands the configuration's tokens if it has any. */
export const routes: FastifyPluginAsync<RoutesOptions> = async (app, { orchestrator, console: hasConsole = true }) => {
  const server = orchestrator.serverOptions();
  const closer = new AbortController();
  const closing = closer.signal;
  // One listener for each stream of events.
  setMaxListeners(0, closing);
  app.addHook('preClose', async () => closer.abort());
  app.addHook('onSend', async (_, reply) => {
    if (closing.aborted) closeAfter(reply);
  });
  app.setErrorHandler(handleOwnError);
  if (hasConsole) await app.register(consolePages);

  function register(scope: FastifyInstance, operation: Operation, bodyLimit: number): void {
    scope.route<{ Params: Record<string, string> }>({
      method: operation.method,
      url: operation.path,
      bodyLimit,
      async onRequest(request, reply) {
        reply.headers(API_HEADERS);
        checkAccess(accessOf(request, server), operation.access);
      },
      async handler(request, reply) {
        const options = optionsOf(request, operation);
        const access = accessOf(request, server);
        const { params } = request;
        if (isText(operation.answer)) reply.type(TEXT_TYPES[operation.answer]);
        return operation
          .handle({ orchestrator, options, params, access, hasConsole, closing, request, reply })
          .catch((error) => handleError(error, request, reply));
      },
    });
  }

  for (const operation of GROUPS.flatMap(({ operations }) => operations)) {
    if (operation.body !== 'change') register(app, operation, MAX_BODY_BYTES);
    else {
      // In a scope of its own, since it takes every body as it is, and tells the format from its start.
      await app.register(async (scope) => {
        scope.removeAllContentTypeParsers();
        scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, bytes, done) => done(null, bytes));
        register(scope, operation, MAX_CHANGE_BYTES);
      });
    }
  }
};

/** From the query string and a JSON body alike: ignoring `{"dryRun": true}` would do for real what was meant as a trial. */
function optionsOf(request: FastifyRequest, { method, options, body }: Operation): Record<string, unknown> {
  if (!options) return {};
  if (method === 'GET' || body === 'change') return checkRequest(options, request.query);
  const { wait, ...given } = { ...checkRequest(REQUESTS.wait, request.body ?? {}), ...(request.query as object) };
  // A route without `wait` always waits, so that is the one option that does no harm when it is ignored.
  return checkRequest(options, 'wait' in options.shape ? { ...given, wait } : given);
}
