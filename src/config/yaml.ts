import {
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  load,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { OrchestratorError } from '../errors.js';
import { lineAt } from '../util/text.js';
import type { SourceFile } from './resources.js';

export type KeyPath = readonly PropertyKey[];

const RUNS_INTO_VALUE = /^ *[\w.-]+:(?!\/\/)\S/;

export function parseYaml({ file, text }: SourceFile): unknown {
  try {
    // Without numbers, which would make 7123 of the password 007123.
    return load(text, { schema: FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag) });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The reason alone: the full message quotes the lines around it, which may hold a password.
    const lines = text.split('\n');
    const noticed = (error.mark?.line ?? 0) + 1;
    // A key without its space is read as text, which fails only on the next line.
    const line = RUNS_INTO_VALUE.test(lines[noticed - 2] ?? '') ? noticed - 1 : noticed;
    const remedy = yamlRemedy(error.reason, lines[line - 1] ?? '');
    throw new OrchestratorError('config_invalid', `This is not valid YAML: ${error.reason}.`, remedy, { file, line });
  }
}

function yamlRemedy(reason: string, line: string): string {
  if (/^ *\t/.test(line)) return 'Indent with spaces in the place of tabs, in the whole file.';
  if (RUNS_INTO_VALUE.test(line)) return 'Put a space after the colon.';
  if (/duplicate/.test(reason)) return 'Give each key once. A further entity or facet starts with "- ".';
  if (/[[{].*\$\{/.test(line)) return `Between [ ] or { }, put "\${NAME}" in quotes.`;
  if (/[:[,-]\s*[*@%`]/.test(line)) return 'Put quotes around a value that starts with *, @, % or `.';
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
