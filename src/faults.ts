import { OrchestratorError } from './errors.js';

type Steps<T extends unknown[]> = { [K in keyof T]: () => T[K] | Promise<T[K]> };

/** Throws the first of some errors, with the rest as its `others`. Equal ones count once. */
export function throwAll(errors: OrchestratorError[]): void {
  const all = errors.flatMap((error) => [error, ...error.others]);
  const [first, ...others] = all.filter((error, i) => all.findIndex(({ message }) => message === error.message) === i);
  if (first) throw others.length > 0 ? first.beside(others.map((other) => other.beside([]))) : first;
}

/** Runs every step in turn, also after one has failed, so that the user hears of all faults at once. */
export async function gather<T extends unknown[]>(steps: [...Steps<T>]): Promise<T> {
  const [results, errors]: [unknown[], OrchestratorError[]] = [[], []];
  for (const step of steps) {
    try {
      results.push(await step());
    } catch (error) {
      if (!(error instanceof OrchestratorError)) throw error;
      errors.push(error);
    }
  }
  throwAll(errors);
  return results as T;
}

/** A step that others depend on. It runs when it is first needed, and each of them meets its result or its error. */
export function once<T>(step: () => T | Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= Promise.resolve().then(step);
    return result;
  };
}
