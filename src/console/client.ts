import type { Problem } from '../index.js';
import { kept } from './storage.js';

/** A problem of the service, or one on the way to it. */
export type Trouble = Pick<Problem, 'message' | 'remedy'> & { code: string };

export type Query = Record<string, string | number | boolean | string[] | undefined>;

export class ApiError extends Error {
  constructor(readonly trouble: Trouble) {
    super(trouble.message);
  }
}

/** Several services may share an origin, each under its own path. */
const keptToken = kept('sessionStorage', `token ${location.pathname}`);
/** Fired on the window when the token has changed, or no longer works. */
export const ACCESS_CHANGED = 'accesschange';

export const hasToken = (): boolean => keptToken.get() !== undefined;

export function setToken(token: string | undefined): void {
  keptToken.set(token);
  dispatchEvent(new Event(ACCESS_CHANGED));
}

/** Leaves out what is empty. */
export function withQuery(path: string, query: Query = {}): string {
  const entries = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === undefined || value === '' ? [] : [[name, String(value)]])),
  );
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

export function troubleOf(error: unknown): Trouble {
  if (error instanceof ApiError) return error.trouble;
  const remedy = 'Check that it is running, and that the network is up.';
  return { code: 'unreachable', message: 'The service does not answer.', remedy };
}

interface Call {
  body?: object;
  signal?: AbortSignal;
  token?: string;
}

/** `path` starts from the console's own address. */
export async function call(path: string, { body, signal, token = keptToken.get() }: Call = {}): Promise<Response> {
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: {
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    signal,
  });
  if (response.ok) return response;
  // The event has `access` asked again, which a proxy with a login of its own may refuse too.
  if (response.status === 401 && path !== 'access') dispatchEvent(new Event(ACCESS_CHANGED));
  const problem = await response.json().catch(() => undefined);
  if (problem?.code && problem.detail) throw new ApiError({ ...problem, message: problem.detail });
  const remedy = 'Check that the service is running, and any proxy in front of it.';
  throw new ApiError({ code: 'unreachable', message: `The answer was HTTP ${response.status}.`, remedy });
}

export async function ask<T>(path: string, options?: Call): Promise<T> {
  return (await call(path, options)).json();
}
