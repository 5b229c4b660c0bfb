import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import type { OrchestratorError } from '../errors.js';
import { isObject } from '../util/json.js';
import { type Environment, expand } from './environment.js';
import { homesOf, intendedOption, nameOfSection, optionFor, unwrap } from './keys.js';
import type { SourceFile } from './resources.js';
import { configSchema } from './schema.js';
import { type Gap, Site } from './site.js';
import { type KeyPath, lineFinder } from './yaml.js';

/** A configuration on its way in, with all that was found wrong so far. */
export interface Draft {
  value: unknown;
  site: Site;
  faults: OrchestratorError[];
  /** Shared with `site`. */
  gaps: Gap[];
  /** The options that were read from a misspelt key. */
  guesses: Gap[];
  /** Whether a line sets an option of its section, and not an unknown key or a name of the user's. */
  isOption(key: string, line: number): boolean;
}

const idOf = (path: KeyPath): string => path.join('\n');

/** Gives keys their one spelling and expands the environment, guided by the schema so that names of the user's stay. */
export function normalise(input: unknown, environment: Environment, source?: SourceFile): Draft {
  const [faults, gaps, guesses]: [OrchestratorError[], Gap[], Gap[]] = [[], [], []];
  const spellings = new Map<string, KeyPath>();
  const sections: { path: KeyPath; section: z.ZodObject }[] = [];
  const strays: { key: string; fault: OrchestratorError }[] = [];
  const lineOf = lineFinder(source?.text ?? '');
  const site = new Site(
    (path) => {
      if (!source) return {};
      let known = path;
      while (known.length > 0 && !spellings.has(idOf(known))) known = known.slice(0, -1);
      return { file: source.file, line: lineOf(spellings.get(idOf(known)) ?? []) };
    },
    [],
    gaps,
  );

  function expandText(value: string, path: KeyPath): string | undefined {
    const before = gaps.length;
    const text = expand(value, environment, (name) => {
      const remedy = `Set it, or give a default: \${${name}:value}.`;
      const fault = site.at(...path).error(`the environment variable ${name} is not set.`, remedy);
      faults.push(fault);
      gaps.push({ path, fault });
      return '';
    });
    return gaps.length > before || text === '' || text === '#{null}' ? undefined : text;
  }

  /** Reports an unknown key, and gives the option to read its value as, if there is a likely one. */
  function guess(
    spelled: string,
    siblings: string[],
    section: z.ZodObject,
    path: KeyPath,
    written: KeyPath,
  ): string | undefined {
    const given = siblings.map((key) => optionFor(key.replace(/\..*/s, ''), section));
    const absent = Object.keys(section.shape).filter((option) => !given.includes(option));
    const intended = intendedOption(spelled, absent);
    // Without a space after the colon, the value is part of the key, and may be a password.
    const key = spelled.replace(/:.*/s, ':');
    spellings.set(idOf([...path, key]), written);
    const fault = unknownKey(site.at(...path, key), key, section, intended);
    faults.push(fault);
    if (intended) guesses.push({ path: [...path, intended], fault });
    else {
      gaps.push({ path: [...path, key], fault });
      strays.push({ key: key.replace(/:$/, ''), fault });
    }
    return intended;
  }

  /** `isDotted` marks the rest of a key such as `a.b`, which has no line of its own. */
  function visit(
    value: unknown,
    schema: z.ZodType | undefined,
    path: KeyPath,
    written: KeyPath,
    isDotted = false,
  ): unknown {
    spellings.set(idOf(path), written);
    const inner = unwrap(schema);
    if (typeof value === 'string') return expandText(value, path);
    if (Array.isArray(value)) {
      const element = inner instanceof z.ZodArray ? (inner.element as z.ZodType) : undefined;
      return value.map((item, i) => visit(item, element, [...path, i], [...written, i]));
    }
    if (!isObject(value)) return value ?? undefined;
    const section = inner instanceof z.ZodObject ? inner : undefined;
    if (section) sections.push({ path, section });
    const ofRecord = inner instanceof z.ZodRecord ? (inner.valueType as z.ZodType) : undefined;
    const result = new Map<string, unknown>();
    for (const [spelled, child] of Object.entries(value)) {
      const at = isDotted ? written : [...written, spelled];
      const [first = '', ...rest] = section ? spelled.split('.') : [spelled];
      const key = section ? (optionFor(first, section) ?? guess(first, Object.keys(value), section, path, at)) : first;
      if (key === undefined) continue;
      const own = rest.length > 0 ? { [rest.join('.')]: child } : child;
      const normal = visit(own, section?.shape[key] ?? ofRecord, [...path, key], at, rest.length > 0);
      if (normal !== undefined) result.set(key, merge(result.get(key), normal, site.at(...path, key)));
      // Read as absent, an emptied allow-list would open every graph.
      else if (key === 'graphs' && section && child !== undefined) result.set(key, []);
    }
    return Object.fromEntries(result);
  }

  /** Dotted keys can give one section in several places. */
  function merge(earlier: unknown, later: unknown, here: Site): unknown {
    if (earlier === undefined) return later;
    if (!isObject(earlier) || !isObject(later)) {
      faults.push(here.error('this option is given twice.', 'Keep one of the two.'));
      return earlier;
    }
    const merged = new Map<string, unknown>(Object.entries(earlier));
    for (const [key, value] of Object.entries(later)) merged.set(key, merge(merged.get(key), value, here.at(key)));
    return Object.fromEntries(merged);
  }

  const value = visit(input, configSchema, [], []);
  // An option in the wrong place may be the one that any of its proper sections lacks.
  for (const { key, fault } of strays) {
    for (const { path, section } of sections) {
      const option = optionFor(key, section);
      if (option && !spellings.has(idOf([...path, option]))) gaps.push({ path: [...path, option], fault });
    }
  }
  const isOption = (key: string, line: number): boolean =>
    sections.some(({ path, section }) => {
      const option = [...path, optionFor(key, section) ?? ''];
      return spellings.has(idOf(option)) && site.at(...option).place.line === line;
    });
  return { value, site, faults, gaps, guesses, isOption };
}

function unknownKey(site: Site, key: string, section: z.ZodObject, intended?: string): OrchestratorError {
  if (key.endsWith(':')) return site.error('this key runs into its value.', 'Put a space after the colon.');
  const known = Object.keys(section.shape);
  const options = `The keys here are: ${known.join(', ')}.`;
  const homes = intended ? [] : homesOf(key);
  if (homes.length > 0) {
    return site.error(
      `unknown key. It belongs to ${homes.join(' or ')}, not to ${nameOfSection(section)}.`,
      `Move it there, in line with the other keys. ${options}`,
    );
  }
  return site.error(
    `unknown key. The nearest valid key is "${intended ?? closest(key.toLowerCase(), known)}".`,
    intended ? `Write \`${intended}\`.` : `Correct or remove it. ${options}`,
  );
}
