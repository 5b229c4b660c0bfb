import { formatProblem, type OrchestratorError } from '../errors.js';

/** Data may hold escape sequences, which a terminal would obey. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printError(error: OrchestratorError, asJson: boolean): void {
  if (asJson) printJson({ error });
  process.stderr.write(`${harmless(formatProblem(error))}\n`);
  if (error.cause instanceof Error) process.stderr.write(`${error.cause.stack}\n`);
}
