import {
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  load,
  mergeTag,
  nullCoreTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from 'js-yaml';
import { OrchestratorError } from '../errors.js';
import { lineAt } from '../util/text.js';
import type { SourceFile } from './resources.js';

export type KeyPath = readonly PropertyKey[];

const RUNS_INTO_VALUE = /^ *[\w.-]+:(?!\/\/)\S/;
/** After the indentation, a dash or a key. Text that is copied from a web page or a chat has them. */
const ODD_SPACE = /(?<=^[ \t-]*(?:[\w.-]+:)?)[^\P{Zs} ]+/gmu;
const DOCUMENT_MARK = /^(---|\.\.\.)(\s|$)/;
const QUOTE_IT = 'Put quotes around a value that starts with *, &, !, |, >, @, % or `.';

interface Fault {
  line: number;
  /** Never with a part of the text, which may be a password. */
  cause: string;
  remedy: string;
}

export function parseYaml({ file, text }: SourceFile): unknown {
  const result = tryToLoad(text);
  const fault = result instanceof YAMLException ? faultOfSyntax(text, result) : silentFault(text);
  if (!fault) return result;
  const { cause, remedy, line } = fault;
  throw new OrchestratorError('config_invalid', `This is not valid YAML: ${cause}.`, remedy, { file, line });
}

function tryToLoad(text: string): unknown {
  try {
    // Without numbers, which would make 7123 of the password 007123.
    return load(text, { schema: FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag) });
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}

function faultOfSyntax(text: string, { reason, mark }: YAMLException): Fault {
  const odd = text.search(ODD_SPACE);
  if (odd >= 0) {
    const mended = tryToLoad(text.replace(ODD_SPACE, (spaces) => ' '.repeat(spaces.length)));
    if (!(mended instanceof YAMLException) || mended.mark?.line !== mark?.line) return oddSpaceAt(text, odd);
  }
  const lines = text.split('\n');
  if (/single document/.test(reason)) {
    const start = lines.findIndex((line) => /^\s*[^\s#%]/.test(line));
    const line = lines.findIndex((one, i) => i > start && DOCUMENT_MARK.test(one)) + 1;
    const remedy = 'Remove this line and give each section once, or keep each document in a file of its own.';
    return { line, cause: 'a second document starts here, and a file holds only one', remedy };
  }
  const noticed = (mark?.line ?? 0) + 1;
  // These reasons quote the value.
  if (/\balias\b/.test(reason)) {
    const remedy = `${QUOTE_IT} An alias needs its &anchor further up.`;
    return { line: noticed, cause: 'a value that starts with * is read as an alias', remedy };
  }
  if (/\btag\b/.test(reason)) return tagOn(noticed);
  // A key without its space is read as text, which fails only on the next line.
  const line = RUNS_INTO_VALUE.test(lines[noticed - 2] ?? '') ? noticed - 1 : noticed;
  return { line, cause: reason, remedy: yamlRemedy(reason, lines[line - 1] ?? '') };
}

/** What YAML takes, and nobody means. */
function silentFault(text: string): Fault | undefined {
  const odd = [...text.matchAll(ODD_SPACE)].map(({ index }) => index);
  if (odd.length === 0 && !/[&!]/.test(text)) return undefined;
  for (const event of parseEvents(text, {})) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN) continue;
    const { valueStart, valueEnd, anchorStart, tagStart } = event;
    const space = odd.find((offset) => offset >= valueStart && offset < valueEnd);
    if (space !== undefined) return oddSpaceAt(text, space);
    if (valueEnd > valueStart) continue;
    if (tagStart >= 0) return tagOn(lineAt(text, tagStart));
    if (anchorStart < 0) continue;
    const cause = 'a value that starts with & is read as an anchor, and this one is on nothing';
    return { line: lineAt(text, anchorStart), cause, remedy: QUOTE_IT };
  }
  return undefined;
}

function tagOn(line: number): Fault {
  return { line, cause: 'a value that starts with ! is read as a tag', remedy: QUOTE_IT };
}

function oddSpaceAt(text: string, offset: number): Fault {
  const code = text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0');
  return {
    line: lineAt(text, offset),
    cause: `a no-break or other special space (U+${code}) stands in the place of a plain one`,
    remedy: 'Replace it with a plain space, in the whole file.',
  };
}

function yamlRemedy(reason: string, line: string): string {
  if (/^ *\t/.test(line)) return 'Indent with spaces in the place of tabs, in the whole file.';
  if (RUNS_INTO_VALUE.test(line)) return 'Put a space after the colon.';
  if (/duplicate/.test(reason)) return 'Give each key once. A further entity or facet starts with "- ".';
  if (/[[{].*\$\{/.test(line)) return `Between [ ] or { }, put "\${NAME}" in quotes.`;
  if (/[:[,-]\s*([*&@%`]|[|>]\w)/.test(line)) return QUOTE_IT;
  return 'Put the keys of a section in line with each other, start each entity or facet with "- ", and quote values that hold ": ".';
}

/** Gives a function for the line of the key or list item at a path as it is written, or of the nearest one above it. */
export function lineFinder(text: string): (path: KeyPath) => number {
  let offsets: Map<string, number> | undefined;
  return (path) => {
    offsets ??= offsetsOfPaths(text);
    for (let length = path.length; length > 0; length--) {
      const offset = offsets.get(`.${path.slice(0, length).join('.')}`);
      if (offset !== undefined) return lineAt(text, offset);
    }
    return 1;
  };
}

function offsetsOfPaths(text: string): Map<string, number> {
  const offsets = new Map<string, number>();
  const open: { path: string; isMapping: boolean; children: number; key: string }[] = [];
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const offset =
      event.type === EVENT_ID.SCALAR
        ? event.valueStart
        : event.type === EVENT_ID.ALIAS
          ? event.anchorStart
          : event.start;
    const parent = open.at(-1);
    let here = '';
    if (parent) {
      const position = parent.children++;
      if (!parent.isMapping) parent.key = String(position);
      else if (position % 2 === 0 && event.type === EVENT_ID.SCALAR) parent.key = getScalarValue(text, event);
      here = `${parent.path}.${parent.key}`;
      if (!offsets.has(here)) offsets.set(here, offset);
    }
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      open.push({ path: here, isMapping: event.type === EVENT_ID.MAPPING, children: 0, key: '' });
    }
  }
  return offsets;
}
