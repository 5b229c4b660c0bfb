import { isDeepStrictEqual } from 'node:util';
import type { FieldConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import { gather } from '../faults.js';
import { getOrAdd } from '../util/collections.js';
import type { Path } from './path.js';
import { parsePath } from './path-text.js';

/** What to ask a store about each value of a field. Fields that ask the same share one. */
export interface Lookup {
  /** The path of the first such field. */
  name: string;
  site: Site;
  /** In order of preference. */
  label: Path[];
  /** To a value's parents. */
  ancestors?: Path;
  store?: string;
}

export function pathsOf(lookup: Lookup | undefined): Path[] {
  return lookup ? lookup.label.concat(lookup.ancestors ?? []) : [];
}

/** What the `fields:` of an index's entities say of one path, and of those below it. */
export interface Adjustment {
  /** Where the path is first written. */
  site: Site;
  options: Omit<FieldConfig, 'drop'>;
  lookup?: Lookup;
  /** The names of the entities that leave it out. Every other option holds for the whole index. */
  droppedBy: Set<string>;
  /** By the key that the shapes give. */
  children: Map<string, Adjustment>;
}

export interface EntityFields {
  name: string;
  fields: Record<string, FieldConfig>;
  prefixes: ReadonlyMap<string, string>;
  site: Site;
}

const blank = (site: Site): Adjustment => ({ site, options: {}, droppedBy: new Set(), children: new Map() });

/** Merges the dotted paths of some entities into one tree. */
export async function readAdjustments(entities: EntityFields[], site: Site): Promise<Adjustment> {
  const root = blank(site);
  const lookups = new Map<string, Lookup>();
  const entries = entities
    .flatMap((entity) => Object.entries(entity.fields).map(([path, config]) => ({ entity, path, config })))
    .sort((a, b) => a.path.split('.').length - b.path.split('.').length);

  const add = ({ entity, path, config: { drop, ...options } }: (typeof entries)[number]): void => {
    const here = entity.site.at(path);
    const adjustment = descend(root, path.split('.'), here);
    if (drop) adjustment.droppedBy.add(entity.name);
    for (const [option, value] of Object.entries(options)) {
      const earlier = adjustment.options[option as keyof typeof options];
      if (earlier === undefined || isDeepStrictEqual(earlier, value)) continue;
      const remedy = 'Give it one value: a field has the same form in every document of an index.';
      throw here.at(option).error('this field has another value for it elsewhere.', remedy);
    }
    Object.assign(adjustment.options, options);
    const { label = [], ancestors, store } = adjustment.options;
    if (label.length === 0 && ancestors === undefined) {
      if (store !== undefined) throw here.at('store').error('nothing is looked up.', 'Add `label` or `ancestors`.');
      return;
    }
    const paths = {
      label: label.map((text) => parsePath(text, entity.prefixes, here.at('label'))),
      ancestors: ancestors === undefined ? undefined : parsePath(ancestors, entity.prefixes, here.at('ancestors')),
      store,
    };
    adjustment.lookup = getOrAdd(lookups, JSON.stringify(paths), () => ({ ...paths, name: path, site: here }));
  };
  await gather(entries.map((entry) => () => add(entry)));
  return root;
}

/** On the way, a renamed field goes by either name. */
function descend(from: Adjustment, [key = '', ...rest]: string[], site: Site): Adjustment {
  const renamed = rest.length > 0 && [...from.children.values()].find(({ options }) => options.name === key);
  const next = from.children.get(key) ?? (renamed || getOrAdd(from.children, key, () => blank(site)));
  return rest.length > 0 ? descend(next, rest, site) : next;
}
