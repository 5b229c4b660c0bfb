import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { asError, ERROR_CODES, OrchestratorError, type Problem } from '../errors.js';
import type { Report } from '../runs/report.js';
import type { ProblemDetails } from './bodies.js';
import { API_HEADERS } from './headers.js';

export const PROBLEM_TYPE = 'application/problem+json';

/** Answers as RFC 9457 says, with our `code` and `remedy` beside its members. */
export function sendProblem(
  reply: FastifyReply,
  { message, ...problem }: Problem,
  extra: { status?: number; report?: Report } = {},
): FastifyReply {
  const { status } = { ...ERROR_CODES[problem.code], ...extra };
  if (problem.code === 'unauthorized') reply.header('www-authenticate', 'Bearer');
  if (problem.code === 'busy') reply.header('retry-after', '5');
  const body: ProblemDetails = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    detail: message,
    ...problem,
    ...extra,
  };
  return reply.code(status).headers(API_HEADERS).type(PROBLEM_TYPE).send(body);
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const status = error.statusCode ?? 500;
  if (!(error instanceof OrchestratorError) && status < 500) {
    const remedy =
      'Encode the address. Send either a JSON object of at most 64 KB as `application/json`, or no body and no type. A change may have 32 MB.';
    return sendProblem(reply, { code: 'request_invalid', message: error.message, remedy }, { status });
  }
  if (!(error instanceof OrchestratorError)) request.log.error(error);
  return sendProblem(reply, asError(error).toJSON());
}

/** Passes on what the host's hooks throw, such as a refused login: only the host knows how to answer, and what to hide. */
export function handleOwnError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const isOfBody = String(error.code).startsWith('FST_ERR_CTP_');
  if (error instanceof OrchestratorError || isOfBody) return handleError(error, request, reply);
  throw error;
}
