import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IndexOrchestrator } from '../../src/index.js';
import { ROOT } from '../support/cli.js';
import { folderWith } from '../support/project.js';

export const CONFIG = 'config/config.yaml';
export const SHAPES = 'shapes/museum.ttl';
export const PREFIXES = 'templates/prefixes.sparql';
export const SELECT = 'templates/object/select.sparql.njk';
export const CONSTRUCT = 'templates/object/construct.sparql.njk';
export const MATERIALS = 'templates/object/materials.sparql.njk';
export const EXHIBITION = 'templates/object/exhibition.sparql.njk';
export const WORK = 'templates/maker/work.sparql.thymeleaf';

/** A file, a text in it, and what to write in its place. */
export type Edit = [file: string, from: string | RegExp, to: string];

/** A copy of the example project with some edits, and without the `fields` that a faulty shape would fail as well. */
export function example(...edits: Edit[]) {
  const { folder } = folderWith();
  for (const name of ['config', 'templates', 'shapes'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  const read = (file: string) => readFileSync(join(folder, file), 'utf8');
  const edit = (...[file, from, to]: Edit) => {
    const text = read(file).replace(from, () => to);
    if (text === read(file)) throw new Error(`${file} has no ${from}`);
    writeFileSync(join(folder, file), text);
  };
  edit(CONFIG, /$/, `state_dir: ${JSON.stringify(join(folder, 'state'))}\n`);
  edit(CONFIG, /^ {8}fields:\n( {10}.*\n)+/m, '');
  for (const one of edits) edit(...one);
  const file = join(folder, CONFIG);
  return {
    folder,
    file,
    edit,
    check: (options?) => IndexOrchestrator.check(file, options),
    /** The place of the first line that holds a text. */
    placeOf: (name: string, text: string) => ({
      file: join(folder, name),
      line:
        read(name)
          .split('\n')
          .findIndex((line) => line.includes(text)) + 1,
    }),
  };
}
