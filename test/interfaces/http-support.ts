import { onTestFinished } from 'vitest';
import { GROUPS } from '../../src/server/operations/groups.js';
import { serve } from '../../src/server/serve.js';
import { project, things } from '../support/project.js';

export const OPERATIONS = GROUPS.flatMap(({ operations }) => operations);
export const TOKENS = { server: { token: 'adm1n', read_token: 'r3ad' } };
export const [ADMIN, READER] = [{ authorization: 'Bearer adm1n' }, { authorization: 'Bearer r3ad' }];

export async function served(description = {}) {
  const made = await project({ data: things(2), ...description });
  const { app, url } = await serve(made.orchestrator, 0);
  onTestFinished(() => app.close());
  const call = (line, payload?, headers?) =>
    app.inject({ method: line.split(' ')[0], url: line.split(' ')[1], payload, headers });
  return { ...made, app, call, url };
}

/** A project whose runs do not end before `release`. */
export function held() {
  let release = (_: string) => {};
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const description = { entity: { facets: [{ name: 'held' }] }, options: { facets: { held: () => gate } } };
  return { description, release: () => release('done') };
}

/** All that a stream sends. `meanwhile` is called once it has begun. */
export async function readStream(response: Response, meanwhile: () => unknown) {
  let text = '';
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if (text === '') meanwhile();
    text += chunk;
  }
  return text;
}
