import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { onTestFinished } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';

export const EX = 'http://example.org/';
export const PREFIXES = Object.entries({
  '': EX,
  sh: 'http://www.w3.org/ns/shacl#',
  xsd: 'http://www.w3.org/2001/XMLSchema#',
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  rdfs: 'http://www.w3.org/2000/01/rdf-schema#',
})
  .map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}> `)
  .join('');

/** A folder with some files, removed after the test. RDF and SPARQL get the usual prefixes on their first line. */
export function folderWith(files = {}, prefix = 'orchestrator é ') {
  const folder = mkdtempSync(join(tmpdir(), prefix));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const write = (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isText = typeof content === 'string';
    writeFileSync(path, isText && /\.(ttl|trig|sparql\.\w+)$/.test(name) ? PREFIXES + content : content);
    return path;
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { folder, write };
}

/** The shape of `:Thing`, with a property shape for each argument. */
export const thing = (...properties) =>
  `:ThingShape a sh:NodeShape ; sh:targetClass :Thing ${properties.map((property) => `; sh:property [ ${property} ]`).join(' ')} .`;

export const NAMED_THING = thing('sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1');

/** Writes a project with one entity, `thing`, unless `entities` lists others. */
export function projectFiles({
  data = '',
  shapes = NAMED_THING,
  files = {},
  entity = {},
  entities = [{}],
  config = {},
  indexing = {},
}: any = {}) {
  const { folder, write } = folderWith({ 'data.trig': data, 'shapes.ttl': shapes, ...files });
  const list = entities.map((own) => ({ name: 'thing', index: 'things', shacl: 'shapes.ttl', ...entity, ...own }));
  const whole = {
    sparql: { files: ['data.trig'] },
    state_dir: join(folder, 'state'),
    ...config,
    indexing: { orchestrator: { ...indexing, list } },
  };
  return { folder, write, file: write('config.yaml', dump(JSON.parse(JSON.stringify(whole)))) };
}

export async function open(file, options?) {
  const orchestrator = await IndexOrchestrator.create(file, options);
  onTestFinished(() => orchestrator.close());
  return orchestrator;
}

export async function project(description: any = {}) {
  const files = projectFiles(description);
  const orchestrator = await open(files.file, description.options);
  return {
    ...files,
    orchestrator,
    setData: (data) => files.write('data.trig', data),
    /** The fields of `:name`'s document, as a preview gives them. */
    fields: async (name, entity?) => {
      const { document, error } = await orchestrator.preview(EX + name, entity);
      if (!document) throw new Error(error?.message);
      const { '@context': _, '@id': __, '@type': ___, _orchestrator, ...fields } = document;
      return fields as any;
    },
    /** The local names of the documents that a search finds. */
    found: async (q = '', entity?) =>
      (await orchestrator.search({ q, entity, limit: 1000 })).hits.map(({ id }) => id.replace(EX, '')).sort(),
  };
}

/** The error that a project gives at start. */
export async function startError(description) {
  const file = typeof description === 'string' ? description : projectFiles(description).file;
  return open(file, description.options).then(
    () => Promise.reject(new Error('The project started.')),
    (error) => error,
  );
}

export const things = (count, from = 0) =>
  Array.from({ length: count }, (_, i) => `:t${from + i} a :Thing ; :name "Thing ${from + i}" .`).join('\n');
