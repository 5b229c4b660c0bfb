import type { FastifyReply } from 'fastify';
import type { StartedRun } from '../../api.js';
import { OrchestratorError } from '../../errors.js';
import type { IndexOrchestrator } from '../../orchestrator.js';
import type { Report } from '../../runs/report.js';
import { sendProblem } from '../problem.js';
import { locationOf } from '../proxy.js';

/** Those of `endedOrAccepted`. */
export const RUN_ANSWERS = {
  200: 'With `wait`, the report of the run, however it ended.',
  202: 'The run is queued or has begun.',
};

export async function requireRun({ runs }: IndexOrchestrator, id: string): Promise<Report> {
  const report = await runs.get(id);
  if (report) return report;
  throw new OrchestratorError('not_found', 'There is no run with this id.', '/runs lists the runs that are kept.');
}

export function accepted(report: Report, reply: FastifyReply): Report {
  reply.code(202).header('location', locationOf(reply.request, `/runs/${report.id}`));
  return report;
}

export async function endedOrAccepted(
  { id, done }: StartedRun,
  { orchestrator, reply, wait }: { orchestrator: IndexOrchestrator; reply: FastifyReply; wait?: boolean },
): Promise<Report> {
  return wait ? done : accepted(await requireRun(orchestrator, id), reply);
}

/** For callers that look only at the status. */
export function reportOrProblem(report: Report, reply: FastifyReply): Report | FastifyReply {
  const problem = report.error ?? report.failures[0];
  return problem ? sendProblem(reply, problem, { report }) : report;
}
