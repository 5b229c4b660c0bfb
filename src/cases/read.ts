import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { displayPath, isFile, Resources, readSource } from '../config/resources.js';
import type { Config } from '../config/schema.js';
import { Site } from '../config/site.js';
import { lineFinder } from '../config/yaml.js';
import { hasCode, OrchestratorError } from '../errors.js';
import { gather } from '../faults.js';
import { compareText, distinct } from '../util/collections.js';
import { suggest } from '../util/text.js';
import { isGivenByCase } from './given-facets.js';
import type { Sample } from './sample.js';
import { type CaseFile, checkCaseFile, type Expectation, type Given } from './schema.js';
import { parseCaseYaml, type WrittenObject } from './values.js';

export interface Case {
  name: string;
  /** As messages show it. */
  file: string;
  site: Site;
  uri: string;
  entity?: string;
  /** By store; the default one has no name. */
  samples: Map<string | undefined, Sample>;
  facets: WrittenObject;
  /** Its `document` is a full path. */
  expect: Expectation;
}

/** What one level of a file gives, with its names checked and its files found. */
type Layer = Pick<Case, 'entity' | 'samples' | 'facets'>;

export function needsDocument({ document, equals, contains, absent, count }: Expectation): boolean {
  return Boolean(document ?? equals ?? contains ?? absent ?? count);
}

/** The cases in some files and folders. Their faults are thrown together. */
export async function readCases(places: string[], config: Config): Promise<Case[]> {
  const paths = distinct((await gather(places.map((place) => () => caseFilesAt(resolve(place))))).flat());
  const cases = (await gather(paths.map((path) => () => readCaseFile(path, config)))).flat();
  const data = new Set(cases.flatMap(({ samples }) => [...samples.values()].flatMap(({ files }) => files)));
  await gather(cases.map((one) => () => requireOwnFile(one, data)));
  return cases;
}

function caseFilesAt(place: string): string[] {
  if (isFile(place)) return [place];
  const names = existsSync(place) ? globSync('**/*.{yaml,yml}', { cwd: place, caseSensitiveMatch: false }) : [];
  if (names.length > 0) return names.sort(compareText).map((name) => resolve(place, name));
  throw new OrchestratorError(
    'file_missing',
    `No cases found: ${existsSync(place) ? 'this folder has no .yaml file' : 'there is no such file or folder'}.`,
    'Write a case file as docs/cases.md shows, or name the files or folders that hold the cases.',
    { file: displayPath(place) },
  );
}

async function readCaseFile(path: string, config: Config): Promise<Case[]> {
  const source = readSource(path);
  const { file, text } = source;
  const lineOf = lineFinder(text);
  const root = new Site((keys) => ({ file, line: lineOf(keys) }));
  const { cases, ...forAll } = checkCaseFile(parseCaseYaml(source), root);
  const shared = readLayer(forAll, root, path, config);

  const readCase = ({ name, uri, expect, ...given }: CaseFile['cases'][number], i: number): Case => {
    const site = root.at('cases', i);
    if (cases.findIndex((other) => other.name === name) < i)
      throw site.at('name').error(`two cases in this file are named "${name}".`, 'Rename one of them.');
    const layer = merge(shared, readLayer(given, site, path, config));
    const document = expect?.document && resolve(dirname(path), expect.document);
    const one: Case = { name, file, site, uri, ...layer, expect: { ...expect, ...(document && { document }) } };
    checkCase(one, config);
    return one;
  };
  return gather(cases.map((written, i) => () => readCase(written, i)));
}

function readLayer(given: Given, site: Site, path: string, config: Config): Layer {
  const { entity, stores = {}, facets = {} } = given;
  const { list } = config.indexing.orchestrator;
  const requireKnown = (name: string, known: string[], here: Site, kind: string): void => {
    if (!known.includes(name)) throw here.error(`"${name}" is not among the ${kind}.`, suggest(name, known, kind));
  };
  const entities = list.map(({ name }) => name);
  const ofFacets = distinct(list.flatMap((one) => one.facets.filter(isGivenByCase).flatMap(({ name }) => name ?? [])));
  if (entity !== undefined) requireKnown(entity, entities, site.at('entity'), 'entities');
  for (const name of Object.keys(facets))
    requireKnown(name, ofFacets, site.at('facets', name), 'Elasticsearch and function facets');

  const samples: Layer['samples'] = new Map();
  const add = (store: string | undefined, { data = [], turtle }: Given, here: Site): void => {
    const files = data.flatMap((pattern, i) => filesOf(pattern, dirname(path), here.at('data', i)));
    const inline = turtle === undefined ? [] : [{ text: turtle, site: here.at('turtle') }];
    if (files.length + inline.length > 0) samples.set(store, { files, inline, path });
  };
  add(undefined, given, site);
  for (const [name, sample] of Object.entries(stores)) {
    requireKnown(name, Object.keys(config.stores), site.at('stores', name), 'named stores');
    add(name, sample, site.at('stores', name));
  }
  return { entity, samples, facets };
}

function filesOf(pattern: string, folder: string, site: Site): string[] {
  const remedy = 'Give the path of an RDF file from the folder of the case file. Write inline data below `turtle: |`.';
  if (pattern.includes('\n')) throw site.error('this is not the name of a file.', remedy);
  try {
    return new Resources([folder]).match(pattern, {});
  } catch (error) {
    if (!hasCode(error, 'file_missing')) throw error;
    throw new OrchestratorError('file_missing', (error as Error).message, remedy, site.place);
  }
}

function merge(shared: Layer, own: Layer): Layer {
  const samples = new Map(shared.samples);
  for (const [store, sample] of own.samples) {
    const { files, inline } = samples.get(store) ?? { files: [], inline: [] };
    samples.set(store, { ...sample, files: [...files, ...sample.files], inline: [...inline, ...sample.inline] });
  }
  return { entity: own.entity ?? shared.entity, samples, facets: { ...shared.facets, ...own.facets } };
}

function checkCase({ expect, site, entity, samples }: Case, config: Config): void {
  if (Object.keys(expect).length === 0) {
    const remedy =
      'Under `expect`, give `document`, `equals`, `contains`, `absent`, `count`, `selected`, `warnings` or `error`.';
    throw site.error('this case asserts nothing.', remedy);
  }
  if (samples.size === 0)
    throw site.error('this case has no data.', 'Give it, or its file, `data` (RDF files) or `turtle` (inline).');
  if (expect.error && (needsDocument(expect) || expect.warnings))
    throw site.at('expect', 'error').error('a failed build has no document or warnings.', 'Expect one or the other.');
  const needsBuild = needsDocument(expect) || expect.error || expect.warnings;
  if (expect.selected === false && needsBuild && !entity && config.indexing.orchestrator.list.length > 1)
    throw site.error('no entity builds a URI that none selects.', 'Add `entity`, or expect only `selected: false`.');
}

/** An update would write over the data. */
function requireOwnFile({ expect: { document }, site }: Case, data: Set<string>): void {
  if (document && data.has(document))
    throw site.at('expect', 'document').error('this file is also sample data.', 'Give the document a file of its own.');
}
