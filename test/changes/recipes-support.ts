import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { ROOT } from '../support/cli.js';
import { project, thing } from '../support/project.js';

export const TOKEN = 'a-token-for-the-recipes';
export const eventually = (read) => expect.poll(read, { timeout: 15_000, interval: 50 });

/** The code block of docs/recipes.md whose first line names this file. */
export function block(name) {
  const blocks = readFileSync(join(ROOT, 'docs/recipes.md'), 'utf8').split(/^```.*\n/m);
  const found = blocks.find((text) => text.startsWith(`# ${name}\n`));
  if (!found) throw new Error(`docs/recipes.md has no block for ${name}.`);
  return found;
}

const NAME = 'sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1';
const SHAPES = `${thing(NAME, 'sh:path :publisher ; sh:node :Named', 'sh:path :contact ; sh:node :Named', 'sh:path :note')}
  :Named a sh:NodeShape ; sh:property [ ${NAME} ] .`;

export const CATALOGUE = `
  :lakes a :Thing ; :name "Lakes" ; :publisher :agency .
  :rivers a :Thing ; :name "Rivers" ; :publisher :agency .
  :roads a :Thing ; :name "Roads" .
  :agency :name "Waterworks" .`;

/** An indexed project over the store at `url`, served with a token. */
export async function catalogue(url, { config = {}, ...rest }: any = {}) {
  const made = await project({
    shapes: SHAPES,
    config: { sparql: { url }, server: { token: TOKEN }, ...config },
    ...rest,
  });
  expect(await made.orchestrator.indexAll()).toMatchObject({ status: 'succeeded' });
  const { app, url: service } = await serve(made.orchestrator, 0);
  onTestFinished(() => app.close());
  return { ...made, service };
}
