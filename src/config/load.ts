import { dirname, resolve } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { OrchestratorError, type Place } from '../errors.js';
import { isObject } from '../util/json.js';
import { type Environment, expand } from './environment.js';
import { isFile, Resources, readSource, type SourceFile } from './resources.js';
import { type Config, configSchema } from './schema.js';
import { type KeyPath, lineOfPath, parseYaml } from './yaml.js';

/** A spot in the configuration, which can say where it was written. */
export class Site {
  constructor(
    private readonly placeOf: (path: KeyPath) => Place,
    private readonly path: KeyPath = [],
  ) {}

  at(...path: KeyPath): Site {
    return new Site(this.placeOf, [...this.path, ...path]);
  }

  get place(): Place {
    return this.placeOf(this.path);
  }

  error(message: string, remedy: string): OrchestratorError {
    const name = z.core.toDotPath([...this.path]);
    return new OrchestratorError('config_invalid', name ? `${name}: ${message}` : message, remedy, this.place);
  }
}

export interface LoadedConfig {
  config: Config;
  resources: Resources;
  site: Site;
}

export function loadConfig(input: string | object, environment: Environment = process.env): LoadedConfig {
  const source = typeof input === 'string' ? readConfigFile(input) : undefined;
  const spellings = new Map<string, KeyPath>();
  const site = new Site((path) => {
    if (!source) return {};
    let known = path;
    while (known.length > 0 && !spellings.has(known.join('\n'))) known = known.slice(0, -1);
    return { file: source.file, line: lineOfPath(source.text, spellings.get(known.join('\n')) ?? []) };
  });

  /** Gives keys their one spelling and expands the environment, guided by the schema so that names of the user's stay. */
  function normalise(value: unknown, schema: z.ZodType | undefined, path: KeyPath, written: KeyPath): unknown {
    spellings.set(path.join('\n'), written);
    const inner = unwrap(schema);
    if (typeof value === 'string') {
      const text = expand(value, environment, (name) => {
        const remedy = `Set it, or give a default: \${${name}:value}.`;
        throw site.at(...path).error(`the environment variable ${name} is not set.`, remedy);
      });
      return text === '' || text === '#{null}' ? undefined : text;
    }
    if (Array.isArray(value)) {
      const element = inner instanceof z.ZodArray ? (inner.element as z.ZodType) : undefined;
      return value.map((item, i) => normalise(item, element, [...path, i], [...written, i]));
    }
    if (!isObject(value)) return value ?? undefined;
    const result = new Map<string, unknown>();
    for (const [spelled, child] of Object.entries(value)) {
      const { key, childSchema, rest } = optionFor(spelled, inner);
      spellings.set([...path, key].join('\n'), [...written, spelled]);
      if (inner instanceof z.ZodObject && !childSchema) throw unknownKey(site.at(...path, key), key, inner);
      const normal = normalise(rest ? { [rest]: child } : child, childSchema, [...path, key], [...written, spelled]);
      if (normal !== undefined) result.set(key, merge(result.get(key), normal, site.at(...path, key)));
      // Read as absent, an emptied allow-list would open every graph.
      else if (key === 'graphs' && inner instanceof z.ZodObject && child !== undefined) result.set(key, []);
    }
    return Object.fromEntries(result);
  }

  const normal = normalise(source ? parseYaml(source) : input, configSchema, [], []);
  const parsed = configSchema.safeParse(normal, { reportInput: true });
  if (!parsed.success) throw invalidValue(site, parsed.error.issues[0] as z.core.$ZodIssue);
  const base = typeof input === 'string' ? dirname(resolve(input)) : process.cwd();
  const resources = new Resources(parsed.data.resources.map((folder) => resolve(base, folder)));
  return { config: parsed.data, resources, site };
}

/** Dotted keys can give one section in several places. */
function merge(earlier: unknown, later: unknown, site: Site): unknown {
  if (earlier === undefined) return later;
  if (!isObject(earlier) || !isObject(later)) throw site.error('this option is given twice.', 'Keep one of the two.');
  const merged = new Map<string, unknown>(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) merged.set(key, merge(merged.get(key), value, site.at(key)));
  return Object.fromEntries(merged);
}

function readConfigFile(path: string): SourceFile {
  if (isFile(path)) return readSource(resolve(path));
  const remedy = 'Give the path of a YAML configuration (--config FILE on the command line).';
  throw new OrchestratorError('file_missing', `There is no configuration file "${path}".`, remedy);
}

export function unwrap(schema: z.ZodType | undefined): z.ZodType | undefined {
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  if (schema instanceof z.ZodPipe && schema.out instanceof z.ZodObject) return schema.out;
  return isWrapper ? unwrap(schema.unwrap() as z.ZodType) : schema;
}

const fold = (key: string): string => key.replace(/[-_]/g, '').toLowerCase();

/** As in Spring, case, `-` and `_` do not matter, and `a.b: x` means `a: { b: x }`. */
function optionFor(spelled: string, parent?: z.ZodType): { key: string; childSchema?: z.ZodType; rest?: string } {
  if (parent instanceof z.ZodRecord) return { key: spelled, childSchema: parent.valueType as z.ZodType };
  if (!(parent instanceof z.ZodObject)) return { key: spelled };
  const [first = '', ...rest] = spelled.split('.');
  const key = Object.keys(parent.shape).find((known) => fold(known) === fold(first));
  return key ? { key, childSchema: parent.shape[key], rest: rest.join('.') } : { key: spelled };
}

function unknownKey(site: Site, key: string, parent: z.ZodObject): OrchestratorError {
  const known = Object.keys(parent.shape);
  const nearest = closest(key.toLowerCase(), known);
  return site.error(
    `unknown key. The nearest valid key is "${nearest}".`,
    `Check its spelling and indentation. The keys here are: ${known.join(', ')}.`,
  );
}

function invalidValue(site: Site, issue: z.core.$ZodIssue): OrchestratorError {
  const here = site.at(...issue.path);
  const remedy = 'docs/options.md lists the options and their values.';
  if (issue.input === undefined) return here.error('a value is required.', `Add it; ${remedy}`);
  const forms: Record<string, string> = { array: 'a list', object: 'keys with values', record: 'keys with values' };
  const form = issue.code === 'invalid_type' ? forms[issue.expected] : undefined;
  return here.error(`${form ? `expected ${form}` : issue.message}.`, `Correct the value; ${remedy}`);
}
