import { OrchestratorError } from './errors.js';

type Steps<T extends unknown[]> = { [K in keyof T]: () => T[K] | Promise<T[K]> };

/** Some errors and their `others` as one list. Equal ones count once. */
export function flatten(errors: OrchestratorError[]): OrchestratorError[] {
  const all = errors.flatMap((error) => [error, ...error.others]);
  return all
    .filter((error, i) => all.findIndex(({ message }) => message === error.message) === i)
    .map((error) => (error.others.length > 0 ? error.beside([]) : error));
}

/** Throws the first of some errors, with the rest as its `others`. */
export function throwAll(errors: OrchestratorError[]): void {
  const [first, ...others] = flatten(errors);
  if (first) throw others.length > 0 ? first.beside(others) : first;
}

/** The result of a step, or nothing if it fails with an error of ours, which is then added to `faults`. */
export async function attempt<T>(step: () => T | Promise<T>, faults: OrchestratorError[] = []): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof OrchestratorError)) throw error;
    faults.push(error);
    return undefined;
  }
}

/** Runs every step in turn, also after one has failed, so that the user hears of all faults at once. */
export async function gather<T extends unknown[]>(steps: [...Steps<T>]): Promise<T> {
  const [results, errors]: [unknown[], OrchestratorError[]] = [[], []];
  for (const step of steps) results.push(await attempt(step, errors));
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
