import { pathToFileURL } from 'node:url';
import type { Site } from '../config/site.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { type Contexts, type RdfFile, rdfError, readRdfFile } from '../rdf/files.js';
import { excerpt, lineAt } from '../util/text.js';

/** Turtle or TriG in a case file. */
export interface Inline {
  text: string;
  site: Site;
}

/** The data that a case gives to one store. */
export interface Sample {
  files: string[];
  /** Read as one text, so that the prefixes of the file hold in its cases. */
  inline: Inline[];
  /** The case file. */
  path: string;
}

/** RDF that is ready to load, and can say where a fault in it stands. */
export interface RdfText extends RdfFile {
  fault(error: unknown): OrchestratorError;
}

export async function fileText(path: string, contexts: Contexts): Promise<RdfText> {
  const file = await readRdfFile(path, contexts);
  return { ...file, fault: (error) => rdfError(path, error, file.text) };
}

export function inlineText({ inline, path }: Sample): RdfText {
  return {
    text: inline.map(({ text }) => text).join('\n'),
    format: 'application/trig',
    baseIri: pathToFileURL(path).href,
    fault: (error) => inlineFault(inline, messageOf(error)),
  };
}

/** Oxigraph counts lines in the joined text, and the user in the case file. */
function inlineFault(inline: Inline[], message: string): OrchestratorError {
  let line = Number(/\bline (\d+)/.exec(message)?.[1] ?? 1);
  let [part, ...later] = inline as [Inline, ...Inline[]];
  for (const next of later) {
    const length = lineAt(part.text, part.text.length);
    if (line <= length) break;
    line -= length;
    part = next;
  }
  const { file, line: ofKey = 1 } = part.site.place;
  // A block starts on the line below its key.
  const below = part.text.includes('\n') ? Math.min(line, lineAt(part.text, part.text.trimEnd().length)) : 0;
  return new OrchestratorError(
    'rdf_invalid',
    `This is not Turtle or TriG: ${excerpt(message.replace(/^Parser error [^:]*: /, ''))}`,
    'Correct it, and declare its prefixes. Write it below `turtle: |`, and the names of files after `data:`.',
    { file, line: ofKey + below },
  );
}
