import type { Environment } from '../config/environment.js';
import { isFile, readSource } from '../config/resources.js';
import { parseYaml } from '../config/yaml.js';
import { isObject } from '../util/json.js';

/** The sections that decide what documents hold. The others are about servers and the state folder. */
const ABOUT_DOCUMENTS = /^(indexing|resources)(\.|$)/i;
const REFERENCE = /\$\{([\w.-]+)([:}])/g;
const NOWHERE = 'nowhere.invalid';

interface Reference {
  name: string;
  /** The keys above it, with dots between them. */
  option: string;
  hasDefault: boolean;
  before: string;
  after: string;
}

/** The variables of a configuration. Those that only servers need take their default or a stand-in, set or not. */
export function offlineEnvironment(config: string | object): Environment {
  const written = typeof config !== 'string' ? config : isFile(config) ? parseYaml(readSource(config)) : undefined;
  const references = referencesIn(written, []);
  const environment: Record<string, string | undefined> = {};
  for (const reference of references) {
    const { name, hasDefault, after } = reference;
    if (!hasDefault || after.startsWith('}')) environment[name] ||= standIn(reference);
  }
  for (const { name, option } of references) {
    // A local copy of a JSON-LD context also serves the data of cases.
    const isContext = /(^|\.)contexts\./i.test(option) && process.env[name];
    if (ABOUT_DOCUMENTS.test(option) || isContext) environment[name] = process.env[name];
  }
  return environment;
}

function referencesIn(value: unknown, keys: string[]): Reference[] {
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item, keys));
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => referencesIn(inner, [...keys, key]));
  if (typeof value !== 'string') return [];
  return [...value.matchAll(REFERENCE)].map(({ 0: head, 1: name = '', 2: delimiter, index }) => ({
    name,
    option: keys.join('.'),
    hasDefault: delimiter === ':',
    // A reference that opens a default stands where the outer one does.
    before: value.slice(0, index).replace(/(\$\{[\w.-]+:)+$/, ''),
    after: value.slice(index + head.length),
  }));
}

/** Text that the option's type takes at that place. */
function standIn({ option, before, after }: Reference): string {
  if (/mechanism$/i.test(option)) return '';
  if (!/(^|\.)url$/i.test(option)) return '1';
  const scheme = /^queue\./i.test(option) ? 'redis' : 'http';
  if (before === '') return /^\}*:\/\//.test(after) ? scheme : `${scheme}://${NOWHERE}`;
  return /(:\/\/|@)$/.test(before) ? NOWHERE : '';
}
