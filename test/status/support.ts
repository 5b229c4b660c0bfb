import { EX, open, project, things } from '../support/project.js';

/** A project whose function facet throws what `fail` gives for a key's number, with the lines of its log. */
export async function flaky({ count = 4, ...description }: any = {}) {
  const state = { fail: (_number): unknown => undefined, lines: [] as any[] };
  const hook = async (uri) => {
    const fault = await state.fail(Number(uri.slice(`${EX}t`.length)));
    if (fault) throw fault instanceof Error ? fault : new Error(String(fault));
  };
  const log = (level) => (fields, message) => void state.lines.push({ level, message, ...fields });
  const options = { facets: { hook }, logger: { info: log('info'), warn: log('warn') } };
  const made = await project({ data: things(count), entity: { facets: [{ name: 'hook' }] }, options, ...description });
  return Object.assign(state, made, {
    reopen: (more = {}) => open(made.file, { ...options, ...more }),
    entity: async () => (await made.orchestrator.status()).entities[0],
  });
}
