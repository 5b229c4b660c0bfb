import type { FastifyPluginAsync } from 'fastify';
import type { SearchRequest } from '../api.js';
import { OrchestratorError } from '../errors.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import { checkRequest, checkUriRequest, REQUESTS } from '../requests.js';
import { handleError, sendProblem } from './problem.js';

export interface RoutesOptions {
  orchestrator: IndexOrchestrator;
}

/** The HTTP API as a Fastify plugin. It mounts under any prefix, and leaves access control to the host. */
export const routes: FastifyPluginAsync<RoutesOptions> = async (app, { orchestrator }) => {
  app.setErrorHandler(handleError);

  app.post('/index-all', async (request, reply) => {
    // Ignoring `{"dryRun": true}` in a body would do for real what was meant as a trial.
    if (request.body && Object.keys(request.body).length > 0) {
      throw new OrchestratorError(
        'request_invalid',
        '/index-all takes no body.',
        'Put the options in the query string.',
      );
    }
    const { wait, ...options } = checkRequest(REQUESTS.wait, request.query);
    const { id, done } = orchestrator.startIndexAll(options);
    if (wait) return done;
    return reply
      .code(202)
      .header('location', `${app.prefix.replace(/\/$/, '')}/runs/${id}`)
      .send(await orchestrator.runs.get(id));
  });

  app.post('/index-one', async (request, reply) => {
    const { uri, entity } = checkUriRequest(request.body);
    const report = await orchestrator.indexOne(uri, entity);
    const problem = report.error ?? report.failures[0];
    return problem ? sendProblem(reply, problem, { report }) : report;
  });

  app.get('/preview', (request) => {
    const { uri, entity } = checkUriRequest(request.query);
    return orchestrator.preview(uri, entity);
  });

  app.get<{ Querystring: SearchRequest }>('/search', (request) => orchestrator.search(request.query));

  app.get('/runs', () => orchestrator.runs.list());

  app.get<{ Params: { id: string } }>('/runs/:id', async (request) => {
    const report = await orchestrator.runs.get(request.params.id);
    if (report) return report;
    throw new OrchestratorError('not_found', 'There is no run with this id.', '/runs lists the runs that are kept.');
  });

  app.get('/entities', async () => orchestrator.entities);

  app.get('/health', async () => ({ status: 'ok' }));
};
