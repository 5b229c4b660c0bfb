import { randomUUID } from 'node:crypto';
import { project as anyProject, open } from '../support/project.js';

/**
 * Projects with an index of their own on a target. `target` is its section of the configuration. With a `queue` there,
 * each project has a worker beside it.
 */
export function projectsOn(target) {
  async function project({ entity, config, ...rest }: any) {
    const name = `ops-${randomUUID()}`;
    const queue = target.queue && { ...target.queue, prefix: name };
    const made = await anyProject({
      ...rest,
      config: { ...target, queue, ...config },
      entity: { index: name, ...entity },
    });
    if (queue) await (await open(made.file, { ...rest.options, resume: false })).work();
    return made;
  }

  /** With a function facet that notes each key, and fails or waits as `hook` does. */
  async function hooked({ entity, ...description }: any) {
    const state = { hook: (_uri): unknown => undefined, built: [] as string[] };
    const hook = (uri) => state.built.push(uri) && state.hook(uri);
    const options = { facets: { hook } };
    const made = await project({ ...description, entity: { ...entity, facets: [{ name: 'hook' }] }, options });
    /** Another orchestrator on the same configuration and state folder. */
    const reopen = () => open(made.file, options);
    return Object.assign(state, made, { reopen, index: made.orchestrator.entities[0].index });
  }
  return { project, hooked };
}

/** A hook at which one key waits until it is let go. */
export function gateAt(key) {
  const gate: any = {};
  gate.reached = new Promise((reach) => {
    const opened = new Promise<void>((open) => {
      gate.open = () => open();
    });
    gate.hook = async (uri) => {
      if (!uri.endsWith(key)) return;
      reach(undefined);
      await opened;
    };
  });
  return gate;
}
