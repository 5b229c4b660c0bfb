import { dirname, resolve } from 'node:path';
import { OrchestratorError } from '../errors.js';
import { throwAll } from '../faults.js';
import type { Environment } from './environment.js';
import { keyLineBefore, reindentings } from './indentation.js';
import { type Draft, normalise } from './normalise.js';
import { isFile, Resources, readSource, type SourceFile } from './resources.js';
import type { Config } from './schema.js';
import type { Site } from './site.js';
import { validate } from './validate.js';
import { parseYaml } from './yaml.js';

export interface LoadedConfig {
  config: Config;
  resources: Resources;
  site: Site;
}

export interface ConfigReading {
  /** Without the faulty options, whose sites tell that they are missing. Absent if too little is left. */
  loaded?: LoadedConfig;
  faults: OrchestratorError[];
}

type Reading = ConfigReading & Pick<Draft, 'isOption'>;

/** Throws the first fault, with the `others`. */
export function loadConfig(input: string | object, environment: Environment = process.env): LoadedConfig {
  const { loaded, faults } = readConfig(input, environment);
  throwAll(faults);
  return loaded as LoadedConfig;
}

/** Finds every fault, and keeps what is sound so that its files can be checked too. */
export function readConfig(input: string | object, environment: Environment = process.env): ConfigReading {
  if (typeof input !== 'string') return interpret(input, environment, process.cwd());
  const base = dirname(resolve(input));
  const read = (source: SourceFile): Reading => interpret(parseYaml(source), environment, base, source);
  try {
    const { loaded, faults } = readIndented(readConfigFile(input), read);
    return { loaded, faults: faults.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
  } catch (error) {
    if (!(error instanceof OrchestratorError)) throw error;
    return { faults: [error] };
  }
}

function interpret(value: unknown, environment: Environment, base: string, source?: SourceFile): Reading {
  const draft = normalise(value, environment, source);
  const config = validate(draft);
  const { site, faults, isOption } = draft;
  if (!config || site.at('resources').fault) return { faults, isOption };
  const resources = new Resources(config.resources.map((folder) => resolve(base, folder)));
  return { loaded: { config, resources, site }, faults, isOption };
}

/** Where another indentation of a faulty line clears its fault, reports that instead, and reads on as it was meant. */
function readIndented(source: SourceFile, read: (source: SourceFile) => Reading): ConfigReading {
  const tryToRead = (text: SourceFile): Reading | OrchestratorError => {
    try {
      return read(text);
    } catch (error) {
      if (error instanceof OrchestratorError) return error;
      throw error;
    }
  };
  const first = tryToRead(source);
  const isYaml = !(first instanceof OrchestratorError);
  const faults = isYaml ? first.faults : [first];
  const lines = faults.flatMap(({ line = 1 }) => (isYaml ? line : [line, keyLineBefore(source, line)]));
  for (const line of new Set(lines)) {
    for (const { key, source: mended, fault } of reindentings(source, line)) {
      if (isYaml && first.isOption(key, line)) break;
      const next = tryToRead(mended);
      if (next instanceof OrchestratorError || !next.isOption(key, line)) continue;
      if (next.faults.some((other) => other.line === line)) continue;
      if (isYaml && next.faults.some(({ message }) => !faults.some((old) => old.message === message))) continue;
      const rest = readIndented(mended, read);
      return { ...rest, faults: [fault, ...rest.faults] };
    }
  }
  return isYaml ? first : { faults };
}

function readConfigFile(path: string): SourceFile {
  if (isFile(path)) return readSource(resolve(path));
  const remedy = 'Give the path of a YAML configuration (--config FILE on the command line).';
  throw new OrchestratorError('file_missing', `There is no configuration file "${path}".`, remedy);
}
