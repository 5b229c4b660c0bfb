import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { IndexOrchestrator } from '../../src/index.js';
import { type InitRequest, init } from '../../src/init/init.js';
import { USUAL_PREFIXES } from '../../src/rdf/vocabulary.js';
import { folderWith } from '../support/project.js';

const PREFIXES = Object.entries(USUAL_PREFIXES)
  .map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}>\n`)
  .join('');

export const times = (count: number, text: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => text(i)).join('\n');

/** Indexes a configuration, with its state beside it and not in the working folder. */
export async function indexed(file: string, folder: string) {
  const { config } = loadConfig(file);
  const resources = [join(file, '..')];
  const own = { ...config, resources, state_dir: join(folder, 'state') };
  const orchestrator = await IndexOrchestrator.create(own);
  onTestFinished(() => orchestrator.close());
  return { orchestrator, report: await orchestrator.indexAll() };
}

/** A folder with some Turtle as its data, and `init` to run there. */
export function withData(data: string, { shapes, ...request }: Partial<InitRequest> = {}) {
  const { folder, write } = folderWith({ 'data.ttl': PREFIXES + data });
  const config = join(folder, 'config.yaml');
  const shapesFile = shapes === undefined ? undefined : write('given.ttl', PREFIXES + shapes);
  return {
    folder,
    write,
    config,
    run: (more: Partial<InitRequest> = {}) =>
      init({ data: [join(folder, 'data.ttl')], config, shapes: shapesFile, ...request, ...more }),
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    listing: () => readdirSync(folder).sort(),
    index: () => indexed(config, folder),
  };
}

/** The error of a run, which must have left the folder as it was. */
export async function refusal(project: ReturnType<typeof withData>, request: Partial<InitRequest> = {}) {
  const before = project.listing().join();
  const error = await project.run(request).then(
    () => Promise.reject(new Error('init succeeded.')),
    (thrown) => thrown,
  );
  if (project.listing().join() !== before) throw new Error(`init left files behind: ${project.listing()}`);
  return { code: error.code, text: `${error.message} ${error.remedy}` };
}
