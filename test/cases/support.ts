import { join } from 'node:path';
import { runCases } from '../../src/index.js';
import { EX, PREFIXES, projectFiles, thing } from '../support/project.js';

export const SHAPES = `${thing(
  'sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1',
  'sh:path :size ; sh:datatype xsd:decimal ; sh:maxCount 1',
  'sh:path :tag ; sh:datatype xsd:string',
  'sh:path :title ; sh:uniqueLang true',
  'sh:path :part ; sh:node :Part',
)} :Part sh:property [ sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1 ] .`;

/** A case about `:a`. It takes one line, so that the first of a `suite` is on line 3. */
export const about = (name, rest) => `  - { name: ${name}, uri: "${EX}a", ${rest} }`;

/** A project with one case file, whose cases share `turtle`. */
export function suite(turtle, cases: string[], { options, ...description }: any = {}) {
  const project = projectFiles({ shapes: SHAPES, ...description });
  project.write('tests/cases.yaml', `turtle: '${PREFIXES}${turtle}'\ncases:\n${cases.join('\n')}\n`);
  const run = (more = {}) => runCases(project.file, { ...options, ...more });
  /** The error that the run throws, and its others. */
  const faults = (more = {}) =>
    run(more).then(
      () => Promise.reject(new Error('The cases ran.')),
      (error) => [error, ...error.others],
    );
  return { ...project, run, faults, path: (name) => join(project.folder, name) };
}

export const statuses = ({ cases }) => cases.map(({ status }) => status);
