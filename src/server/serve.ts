import Fastify, { type FastifyInstance } from 'fastify';
import { messageOf, OrchestratorError } from '../errors.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import { checkAccess, isLoopback } from './access.js';
import { handleError } from './problem.js';
import { routes } from './routes.js';

const MAX_BODY_BYTES = 64 * 1024;

/** Serves the routes on a loopback address. `port` overrides the configuration's. */
export async function serve(
  orchestrator: IndexOrchestrator,
  port?: number,
): Promise<{ app: FastifyInstance; url: string }> {
  const options = orchestrator.serverOptions();
  const { host, token } = options;
  if (!isLoopback(host)) {
    const remedy = 'Use 127.0.0.1, and put a reverse proxy in front to serve other machines.';
    throw new OrchestratorError('config_invalid', `server.host: ${host} is not a loopback address.`, remedy);
  }
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    frameworkErrors: handleError,
    logger: { level: 'warn', stream: process.stderr },
  });
  app.setErrorHandler(handleError);
  app.addHook('onRequest', async (request) => checkAccess(request, token));
  app.setNotFoundHandler(async ({ method }) => {
    const remedy = 'Use GET /search, /preview, /entities, /runs or /health, or POST /index-all or /index-one.';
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
