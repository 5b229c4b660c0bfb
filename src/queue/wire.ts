/* What passes between processes as JSON, and is an object with methods on either side. */
import { asError, OrchestratorError, Outage, type Problem } from '../errors.js';
import { Failed } from '../pipeline/entity.js';
import { detailOf } from '../runs/failures.js';
import type { Result } from '../runs/tally.js';
import type { Task } from '../runs/task.js';
import type { Generation, Reader } from '../targets/target.js';

export interface WireError extends Problem {
  detail?: string;
  /** Set for an outage. */
  hasAnswered?: boolean;
}

export function toWire(thrown: unknown): WireError {
  const error = asError(thrown);
  return {
    ...error.toJSON(),
    detail: detailOf(error),
    hasAnswered: error instanceof Outage ? error.hasAnswered : undefined,
  };
}

export function fromWire({
  code,
  message,
  remedy,
  file,
  line,
  detail,
  hasAnswered,
  others = [],
}: WireError): OrchestratorError {
  const error =
    hasAnswered === undefined
      ? new OrchestratorError(code, message, remedy)
      : new Outage(code as 'store_unavailable', message, remedy, hasAnswered);
  // The message has the place in front already.
  return Object.assign(error, { file, line, detail, others: others.map(fromWire) });
}

export interface WireResult extends Omit<Result, 'outcome' | 'leftOut'> {
  outcome: Exclude<Result['outcome'], Failed> | { step: Failed['step']; error: WireError };
  leftOut?: string[];
}

export function resultToWire({ outcome, leftOut = [], warnings, key, entity }: Result): WireResult {
  const predicates = [...leftOut];
  return {
    key,
    entity,
    outcome: outcome instanceof Failed ? { step: outcome.step, error: toWire(outcome.error) } : outcome,
    warnings: warnings?.length ? warnings : undefined,
    leftOut: predicates.length > 0 ? predicates : undefined,
  };
}

export function resultFromWire({ outcome, ...rest }: WireResult): Result {
  return {
    ...rest,
    outcome: typeof outcome === 'string' ? outcome : new Failed(outcome.step, fromWire(outcome.error)),
  };
}

/** On the wire a generation, or another index, is only its name. */
export type Named = Pick<Reader, 'name'>;

/** A task with each of its generations or other indices replaced. */
export async function withReaders(
  task: Task,
  replace: (reader: Named, isOther: boolean) => Named | Promise<Named>,
): Promise<Task> {
  if (task.kind === 'compare')
    return { ...task, reader: task.reader && ((await replace(task.reader, task.isOther)) as Reader) };
  const options = { ...task.options };
  for (const name of ['generation', 'previous'] as const) {
    const generation = options[name];
    if (generation) options[name] = (await replace(generation, false)) as Generation;
  }
  return { ...task, options };
}
