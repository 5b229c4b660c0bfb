/** Each error code with the HTTP status and the exit code that it leads to. `docs/errors.md` explains them. */
export const ERROR_CODES = {
  config_invalid: { status: 500, exit: 2 },
  file_missing: { status: 500, exit: 2 },
  template_invalid: { status: 500, exit: 2 },
  query_invalid: { status: 500, exit: 2 },
  shape_invalid: { status: 500, exit: 2 },
  rdf_invalid: { status: 500, exit: 2 },
  request_invalid: { status: 400, exit: 2 },
  change_invalid: { status: 400, exit: 2 },
  uri_invalid: { status: 400, exit: 2 },
  entity_unknown: { status: 404, exit: 2 },
  not_found: { status: 404, exit: 2 },
  unauthorized: { status: 401, exit: 2 },
  forbidden: { status: 403, exit: 2 },
  busy: { status: 429, exit: 1 },
  closed: { status: 503, exit: 1 },
  store_unavailable: { status: 502, exit: 1 },
  store_refused: { status: 502, exit: 1 },
  answer_cut: { status: 502, exit: 1 },
  queue_unavailable: { status: 503, exit: 1 },
  feed_unavailable: { status: 502, exit: 1 },
  target_unavailable: { status: 502, exit: 1 },
  target_refused: { status: 502, exit: 1 },
  facet_failed: { status: 502, exit: 1 },
  validation_failed: { status: 422, exit: 1 },
  document_too_large: { status: 422, exit: 1 },
  document_rejected: { status: 422, exit: 1 },
  reset_needed: { status: 409, exit: 1 },
  removal_refused: { status: 409, exit: 1 },
  too_many_failures: { status: 409, exit: 1 },
  config_differs: { status: 409, exit: 1 },
  index_locked: { status: 409, exit: 1 },
  index_differs: { status: 409, exit: 1 },
  nothing_to_do: { status: 409, exit: 1 },
  interrupted: { status: 503, exit: 1 },
  state_unavailable: { status: 500, exit: 1 },
  internal: { status: 500, exit: 1 },
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

export const MAX_DETAIL_LENGTH = 4000;

/** Where in the user's files something stands. */
export interface Place {
  file?: string;
  line?: number;
}

/** An error as reports, `--json` and HTTP answers carry it. */
export interface Problem extends Place {
  code: ErrorCode;
  message: string;
  remedy: string;
  /** Further faults of the same configuration. */
  others?: readonly Problem[];
}

export class OrchestratorError extends Error {
  override readonly name = 'OrchestratorError';
  readonly code: ErrorCode;
  readonly remedy: string;
  readonly file: string | undefined;
  readonly line: number | undefined;
  /** Further faults of the same configuration. */
  others: readonly OrchestratorError[] = [];
  /** What the message leaves out, free of secrets. Only the detailed record of a failure has it. */
  declare detail?: string;

  /** The message is prefixed with `file:line`, so that it stands alone in any log. */
  constructor(code: ErrorCode, message: string, remedy: string, { file, line }: Place = {}) {
    super(file ? `${file}${line ? `:${line}` : ''}: ${message}` : message);
    this.code = code;
    this.remedy = remedy;
    this.file = file;
    this.line = line;
  }

  /** The stack of a `cause` serves as its detail. */
  with(more: { detail?: string; cause?: unknown }): this {
    return Object.assign(this, more);
  }

  /** A copy with other `others`. */
  beside(others: OrchestratorError[]): OrchestratorError {
    const { code, message, remedy, file, line, stack } = this;
    return Object.assign(new OrchestratorError(code, message, remedy), { file, line, stack, others });
  }

  toJSON(): Problem {
    const { code, message, remedy, file, line } = this;
    const others = this.others.length > 0 && this.others.map((other) => other.toJSON());
    return { code, message, remedy, ...(file && { file }), ...(line && { line }), ...(others && { others }) };
  }
}

/** A server is down or overloaded. Unlike wrong credentials, that may pass, so a long run waits and tries again. */
export class Outage extends OrchestratorError {
  /** `hasAnswered` is false if this process has never reached the server, whose address may simply be wrong. */
  constructor(
    code: 'store_unavailable' | 'target_unavailable',
    message: string,
    remedy: string,
    readonly hasAnswered = true,
  ) {
    super(code, message, remedy);
  }
}

export function badRequest(message: string, remedy: string): OrchestratorError {
  return new OrchestratorError('request_invalid', message, remedy);
}

export function formatProblem({ code, message, remedy, others = [] }: Problem): string {
  return [`${message} [${code}]\n  ${remedy}`, ...others.map(formatProblem)].join('\n');
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof OrchestratorError && codes.includes(error.code);
}

/** Passes our errors through, and marks anything else as a fault of this program. */
export function asError(error: unknown): OrchestratorError {
  if (error instanceof OrchestratorError) return error;
  const wrapped = new OrchestratorError('internal', messageOf(error), 'Report this as a bug, with the configuration.');
  wrapped.cause = error;
  return wrapped;
}

/** What a step gives for one key of its batch. A step throws only when the whole run cannot go on. */
export type Outcome<T> = T | OrchestratorError;
