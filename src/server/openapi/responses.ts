import { ERROR_CODES, type ErrorCode } from '../../errors.js';
import type { Access } from '../access.js';
import { isText, type Operation, TEXT_TYPES } from '../operation.js';
import { PROBLEM_TYPE } from '../problem.js';
import generated from './bodies.json' with { type: 'json' };

const REFUSALS: Record<Access, ErrorCode[]> = {
  anyone: [],
  reader: ['unauthorized'],
  admin: ['unauthorized', 'forbidden'],
};

const header = (description: string): object => ({ description, schema: { type: 'string' } });
const HEADERS: Record<number, object> = {
  202: { Location: header('The address of the run, which may be relative to that of the request.') },
  302: { Location: header('Relative to the address of the request.') },
  429: { 'Retry-After': header('In seconds.') },
};
const PROBLEM = { [PROBLEM_TYPE]: { schema: generated.bodies.problem } };

export function responsesOf({ answer, statuses, access, options, problems = [] }: Operation): object {
  const content = isText(answer)
    ? { [TEXT_TYPES[answer]]: { schema: { type: 'string' } } }
    : { 'application/json': { schema: generated.bodies[answer] } };
  const responses: Record<string, object> = { default: { description: 'Any other problem.', content: PROBLEM } };
  const codes: ErrorCode[] = [...(options ? (['request_invalid'] as const) : []), ...REFUSALS[access], ...problems];
  for (const status of new Set(codes.map((code) => ERROR_CODES[code].status))) {
    const named = codes.filter((code) => ERROR_CODES[code].status === status).map((code) => `\`${code}\``);
    responses[status] = { description: named.join(', '), headers: HEADERS[status], content: PROBLEM };
  }
  for (const [status, description] of Object.entries(statuses)) {
    responses[status] = { description, headers: HEADERS[Number(status)], ...(status !== '302' && { content }) };
  }
  return responses;
}
