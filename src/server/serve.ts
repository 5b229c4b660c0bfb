import Fastify, { type FastifyInstance } from 'fastify';
import { messageOf, OrchestratorError } from '../errors.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import { checkLocal, hasTokens, isLoopback } from './access.js';
import { handleError } from './problem.js';
import { routes } from './routes.js';

/** For a client to send its request. */
const REQUEST_TIMEOUT_MS = 30_000;

/** Serves the routes. `port` overrides the configuration's. */
export async function serve(
  orchestrator: IndexOrchestrator,
  port?: number,
): Promise<{ app: FastifyInstance; url: string }> {
  const options = orchestrator.serverOptions();
  const { host } = options;
  if (!isLoopback(host) && !hasTokens(options)) {
    const remedy = 'Set `server.token`, or listen on 127.0.0.1.';
    throw new OrchestratorError(
      'config_invalid',
      `server.host: ${host} is open to others, so it needs a token.`,
      remedy,
    );
  }
  const app = Fastify({
    requestTimeout: REQUEST_TIMEOUT_MS,
    frameworkErrors: handleError,
    // In the form of the command line's log, with which these lines share a stream.
    logger: {
      level: 'warn',
      stream: process.stderr,
      base: null,
      messageKey: 'message',
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
      formatters: { level: (level) => ({ level }) },
    },
  });
  app.setErrorHandler(handleError);
  // A page cannot send a token that it does not have.
  if (!hasTokens(options)) app.addHook('onRequest', async (request) => checkLocal(request));
  app.setNotFoundHandler(async ({ method }) => {
    const remedy = 'Try GET /search or /runs. /docs lists the routes.';
    throw new OrchestratorError('not_found', `There is no ${method} route at this address.`, remedy);
  });
  await app.register(routes, { orchestrator });
  try {
    return { app, url: await app.listen({ host, port: port ?? options.port }) };
  } catch (error) {
    const remedy = 'Stop the program that has the port, or choose another with --port or `server.port`.';
    throw new OrchestratorError('config_invalid', `The server cannot listen: ${messageOf(error)}.`, remedy);
  }
}
