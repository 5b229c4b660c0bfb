import { randomBytes } from 'node:crypto';
import { extname } from 'node:path';
import type { Resources, SourceFile } from '../config/resources.js';
import { messageOf, OrchestratorError, type Place } from '../errors.js';
import { lineAt } from '../util/text.js';
import type { Dialect, Slots, Variables } from './dialect.js';
import { escapeValue, type Landing, landings, SLOT, type Syntax } from './escape.js';
import { compileNunjucks } from './nunjucks.js';
import { originOf } from './origin.js';
import { compileThymeleaf } from './thymeleaf.js';

/** Stands for the URI when a template is rendered once for all. No escape changes it, no data holds it, and it has parts to split. */
export const PLACEHOLDER = `http://uri.invalid/a/b/c/d/e/${randomBytes(8).toString('hex')}`;

const OTHER_DIALECT = /\$\{\s*uri\s*\}|\{\{\s*uri\s*\}\}/;
const NUMBERED_SLOT = new RegExp(`${SLOT}(\\d+)${SLOT}`, 'g');

export interface Template {
  /** The file, for messages. */
  readonly file: string;
  /** Why the output for a URI is not just that for `PLACEHOLDER` with the URI in its place, if it is not. */
  readonly computesWithUri: string | undefined;
  /** The output for `PLACEHOLDER`. */
  readonly example: string;
  /** The URI must be a legal IRI. */
  render(uri: string): string;
  /** Where a line of `example` was written, which may be in an included file. */
  placeOf(line: number): Place;
}

export interface TemplateOptions {
  syntax: Syntax;
  entityConfig: Variables;
  /** The names under which the template sees the URI. */
  uriNames: string[];
  resources: Resources;
  /** Throws if an option of `entityConfig` is missing through a fault of the configuration. */
  requireOption?(name: string): void;
}

interface Rendering {
  texts: string[];
  values: unknown[];
  landings: Landing[];
}

/** Reads and compiles a template, and renders it once so that its faults show at start. */
export function loadTemplate(name: string, place: Place, options: TemplateOptions): Template {
  const source = options.resources.read(name, place);
  for (const [, option = ''] of source.text.matchAll(/\bentityConfig\.(\w+)/g)) options.requireOption?.(option);
  return compileTemplate(source, options);
}

export function compileTemplate(
  source: SourceFile,
  options: TemplateOptions,
  extension = extname(source.file).slice(1).toLowerCase(),
): Template {
  const { file } = source;
  const variablesFor = (uri: string): Variables => ({
    entityConfig: options.entityConfig,
    ...Object.fromEntries(options.uriNames.map((name) => [name, uri])),
  });
  // The same file gives the same documents, whichever system saved it.
  const text = source.text.replaceAll('\r\n', '\n');
  const dialect = dialectOf(extension, { file, text }, variablesFor(PLACEHOLDER), options);

  const placeIn = (output: string, line: number): Place =>
    originOf(output, line, [{ file, text }, ...(dialect.included?.() ?? [])]);

  function prepare(uri: string): Rendering {
    // Slots are numbered because a template may write a captured one twice, or out of order.
    const seen: unknown[] = [];
    const slots: Slots = {
      put: (value) => SLOT + (seen.push(value) - 1) + SLOT,
      restore: (text) => text.replace(NUMBERED_SLOT, (_, number) => String(seen[number])),
      isTrial: uri === PLACEHOLDER,
    };
    const parts = dialect.render(variablesFor(uri), slots).split(NUMBERED_SLOT);
    const texts = parts.filter((_, i) => i % 2 === 0);
    const values = parts.filter((_, i) => i % 2 === 1).map((number) => seen[Number(number)]);
    return { texts, values, landings: landings(texts.join(SLOT), options.syntax) };
  }

  function fill({ texts, values, landings }: Rendering, uri: string): string {
    let output = texts[0] as string;
    try {
      values.forEach((value, i) => {
        output += escapeValue(value === PLACEHOLDER ? uri : value, landings[i] as Landing) + texts[i + 1];
      });
    } catch (error) {
      const remedy = 'Put it between < and > to make it an IRI, or between quotes to make it a string.';
      const place = placeIn(texts.join(''), lineAt(output, output.length));
      throw new OrchestratorError('template_invalid', `In this query ${messageOf(error)}.`, remedy, place);
    }
    return output;
  }

  const forAll = prepare(PLACEHOLDER);
  const example = fill(forAll, PLACEHOLDER);
  const unread = OTHER_DIALECT.exec(example);
  if (unread) {
    const remedy = 'Write {{ uri }} in a .njk file, and [[${uri}]] in a .thymeleaf file.';
    const place = placeIn(example, lineAt(example, unread.index));
    throw new OrchestratorError('template_invalid', `${unread[0]} is plain text in this file.`, remedy, place);
  }
  const { computesWithUri } = dialect;
  return {
    file,
    computesWithUri,
    example,
    render: (uri) => fill(computesWithUri ? prepare(uri) : forAll, uri),
    placeOf: (line) => placeIn(example, line),
  };
}

/** A query that we wrote, in which `PLACEHOLDER` may stand for the URI. */
export function fixedTemplate(file: string, example: string): Template {
  return {
    file,
    computesWithUri: undefined,
    example,
    render: (uri) => example.replaceAll(PLACEHOLDER, () => uri),
    placeOf: (line) => ({ file, line }),
  };
}

/** Where the text at an offset of a template's example was written. */
export function placeAt(template: Template, offset: number): Place {
  return template.placeOf(lineAt(template.example, Math.max(0, offset)));
}

/** A query that should be about one URI, but is about all, would put every resource's data in each document. */
export function requireUri(template: Template): void {
  const { example, computesWithUri } = template;
  if (computesWithUri || example.includes(PLACEHOLDER)) return;
  const remedy = 'Write <{{ uri }}> (in Thymeleaf, <[[${uri}]]>) where the URI belongs. No variable is bound to it.';
  const at = example.search(/[?$]uri\b|\{\s*uri\s*\}/);
  const place = at < 0 ? { file: template.file, line: 1 } : placeAt(template, at);
  throw new OrchestratorError('query_invalid', 'This query never uses the URI of its document.', remedy, place);
}

function dialectOf(
  extension: string,
  source: SourceFile,
  example: Variables,
  { uriNames, resources }: TemplateOptions,
): Dialect {
  if (extension === 'thymeleaf') return compileThymeleaf(source, example);
  if (extension === 'njk') return compileNunjucks(source, uriNames, resources);
  const remedy = 'Add .njk (Nunjucks) or .thymeleaf to the end of its name, here and in the configuration.';
  throw new OrchestratorError('template_invalid', 'This file is not a template.', remedy, {
    file: source.file,
    line: 1,
  });
}
