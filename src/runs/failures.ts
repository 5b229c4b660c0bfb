import { randomUUID } from 'node:crypto';
import { MAX_DETAIL_LENGTH, type OrchestratorError } from '../errors.js';
import type { Causes } from './causes.js';
import type { Failure } from './report.js';

const MAX_CHAIN = 4;

/** A failure on its way to the history and the log. */
export interface NewFailure {
  failure: Failure;
  detail?: string;
  /** Among those of its cause, from 1. */
  position: number;
}

/** Gives a failure its id, and counts it under its cause. */
export function newFailure(facts: Omit<Failure, 'id' | 'cause'>, causes: Causes, detail?: string): NewFailure {
  const { id: cause, count: position } = causes.add(facts);
  return { failure: { id: randomUUID(), cause, ...facts }, detail, position };
}

export function detailOf({ detail, cause }: OrchestratorError): string | undefined {
  const text = detail ?? stacksOf(cause);
  return text.length > MAX_DETAIL_LENGTH ? `${text.slice(0, MAX_DETAIL_LENGTH)}…` : text || undefined;
}

/** Without the messages: those of a host's code may hold secrets that we do not know, and so cannot take out. */
function stacksOf(thrown: unknown): string {
  const stacks: string[] = [];
  for (let error = thrown; error instanceof Error && stacks.length < MAX_CHAIN; error = error.cause) {
    const { name, code, message, stack } = error as NodeJS.ErrnoException;
    const frames =
      String(stack)
        .replace(message, '')
        .match(/^ {4}at .*/gm) ?? [];
    stacks.push([/^[A-Z][A-Z_]+$/.test(String(code)) ? `${name} ${code}` : name, ...frames].join('\n'));
  }
  return stacks.join('\nCaused by ');
}
