import { Readable } from 'node:stream';
import type { FastifyPluginAsync, FastifyReply, FastifyRequest, RouteShorthandOptions } from 'fastify';
import type { PageRequest, SearchRequest, StartedRun } from '../api.js';
import { MAX_CHANGE_BYTES } from '../changes/change.js';
import { OrchestratorError } from '../errors.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import { checkRequest, checkUriRequest, REQUESTS } from '../requests.js';
import type { Report } from '../runs/report.js';
import { type Access, accessOf, checkAccess } from './access.js';
import { handleError, sendProblem } from './problem.js';

const MAX_BODY_BYTES = 64 * 1024;

export interface RoutesOptions {
  orchestrator: IndexOrchestrator;
}

type Named = { Params: { id: string }; Querystring: PageRequest };

/** The HTTP API as a Fastify plugin. It mounts under any prefix, and demands the configuration's tokens if it has any. */
export const routes: FastifyPluginAsync<RoutesOptions> = async (app, { orchestrator }) => {
  const { runs, start } = orchestrator;
  const server = orchestrator.serverOptions();
  const only = (access: Access): RouteShorthandOptions => ({
    bodyLimit: MAX_BODY_BYTES,
    onRequest: async (request) => checkAccess(accessOf(request, server), access),
  });
  app.setErrorHandler(handleError);

  async function requireRun(id: string): Promise<Report> {
    const report = await runs.get(id);
    if (report) return report;
    throw new OrchestratorError('not_found', 'There is no run with this id.', '/runs lists the runs that are kept.');
  }

  /** For callers that look only at the status. */
  function reportOrProblem(report: Report, reply: FastifyReply): Report | FastifyReply {
    const problem = report.error ?? report.failures[0];
    return problem ? sendProblem(reply, problem, { report }) : report;
  }

  function accepted(report: Report, reply: FastifyReply): FastifyReply {
    return reply
      .code(202)
      .header('location', `${app.prefix.replace(/\/$/, '')}/runs/${report.id}`)
      .send(report);
  }

  /** Answers 202 with the run's address, or with `wait` its report. */
  function postRun(path: string, begin: (options: object, id: string) => Promise<StartedRun>): void {
    app.post<Named>(path, only('admin'), async (request, reply) => {
      const { wait, ...options } = checkRequest(REQUESTS.wait, optionsOf(request));
      const { id, done } = await begin(options, request.params.id);
      return wait ? done : accepted(await requireRun(id), reply);
    });
  }

  postRun('/index-all', (options) => start.indexAll(options));
  postRun('/verify', (options) => start.verify(options));
  postRun('/runs/:id/retry', (options, id) => start.retry(id, options));

  /** These always wait, so `wait` is the one option that does no harm when it is ignored. */
  const withoutWait = ({ wait: _, ...options }: Record<string, unknown>): object => options;
  app.post<Named>('/indices/:id/promote', only('admin'), async (request, reply) =>
    reportOrProblem(await orchestrator.promote(request.params.id, withoutWait(optionsOf(request))), reply),
  );
  app.post<Named>('/indices/:id/rollback', only('admin'), async (request, reply) => {
    checkRequest(REQUESTS.none, withoutWait(optionsOf(request)));
    return reportOrProblem(await orchestrator.rollback(request.params.id), reply);
  });
  app.post('/index-one', only('admin'), async (request, reply) => {
    const { uri, entity } = checkUriRequest(withoutWait(optionsOf(request)));
    return reportOrProblem(await orchestrator.indexOne(uri, entity), reply);
  });
  app.post<Named>('/runs/:id/cancel', only('admin'), (request) => runs.cancel(request.params.id));

  // In a scope of its own, since it takes every body as it is, and tells the format from its start.
  await app.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, bytes, done) => done(null, bytes));
    scope.post('/changes', { ...only('admin'), bodyLimit: MAX_CHANGE_BYTES }, async ({ body, query }, reply) => {
      const { wait = false } = checkRequest(REQUESTS.notify, query);
      const report = await orchestrator.notify((body as Buffer | undefined) ?? '', { wait });
      return wait && report.finishedAt ? report : accepted(report, reply);
    });
  });
  app.get('/changes', only('reader'), () => orchestrator.changes());

  // These show documents that are not selected, such as drafts.
  app.get('/preview', only('admin'), (request) => {
    const { uri, entity } = checkUriRequest(request.query);
    return orchestrator.preview(uri, entity);
  });
  app.get('/explain', only('admin'), (request) => {
    const { uri, entity } = checkUriRequest(request.query);
    return orchestrator.explain(uri, entity);
  });

  app.get<{ Querystring: SearchRequest }>('/search', only('reader'), (request) => orchestrator.search(request.query));
  app.get('/entities', only('reader'), async () => orchestrator.entities);
  app.get<Named>('/runs', only('reader'), ({ query }) => runs.list(query));
  app.get<Named>('/runs/:id', only('reader'), ({ params }) => requireRun(params.id));
  app.get<Named>('/runs/:id/failures', only('reader'), ({ params, query }) => runs.failures(params.id, query));
  app.get<Named>('/runs/:id/differences', only('reader'), ({ params, query }) => runs.differences(params.id, query));

  app.get<Named>('/runs/:id/events', only('reader'), async ({ params }, reply) => {
    await requireRun(params.id);
    const gone = new AbortController();
    reply.raw.once('close', () => gone.abort());
    async function* events(): AsyncIterable<string> {
      for await (const report of runs.watch(params.id, gone.signal)) {
        yield `event: ${report.finishedAt ? 'end' : 'progress'}\ndata: ${JSON.stringify(report)}\n\n`;
      }
    }
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
    return reply.headers(headers).send(Readable.from(events()));
  });

  app.get<Named>('/failures/:id', only('admin'), async ({ params }) => {
    const record = await runs.failure(params.id);
    if (record) return record;
    throw new OrchestratorError('not_found', 'There is no failure with this id.', 'It is kept as long as its run.');
  });

  app.get('/status', only('reader'), () => orchestrator.status());
  app.get('/ready', only('anyone'), async (request, reply) => {
    const { ready, servers } = await orchestrator.ready();
    const isStranger = accessOf(request, server) === 'anyone';
    reply.code(ready ? 200 : 503);
    return { ready, servers: isStranger ? servers.map(({ name, ok }) => ({ name, ok })) : servers };
  });
  app.get('/metrics', only('reader'), async (_, reply) =>
    reply.type('text/plain; version=0.0.4; charset=utf-8').send(await orchestrator.metrics()),
  );
  app.get('/access', only('anyone'), async (request) => ({ access: accessOf(request, server) }));
  app.get('/health', only('anyone'), async () => ({ status: 'ok' }));
};

/** From the query string and a JSON body alike: ignoring `{"dryRun": true}` would do for real what was meant as a trial. */
function optionsOf({ query, body }: FastifyRequest): Record<string, unknown> {
  return { ...checkRequest(REQUESTS.wait, body ?? {}), ...(query as object) };
}
