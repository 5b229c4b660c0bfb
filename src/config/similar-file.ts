import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { isSlipOf } from '../util/spelling.js';

const SHOWN_FILES = 8;
const GLOB = /[*?{[]/;

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

const stemOf = (name: string): string => name.replace(/(?<=.)\..*/, '').toLowerCase();

/** Walks down from a folder, forgiving each step a slip, and the last its extension. A glob is kept as it is. */
function walk(folder: string, [step, ...rest]: string[]): string | undefined {
  if (step === undefined) return folder;
  if (GLOB.test(step)) return join(folder, step, ...rest);
  const entries = entriesOf(folder);
  const near = entries.filter(
    (entry) => isSlipOf(step, entry) || (rest.length === 0 && stemOf(entry) === stemOf(step)),
  );
  const next = /^\.{0,2}$/.test(step) || entries.includes(step) ? step : near.length > 0 && closest(step, near);
  return next === false ? undefined : walk(join(folder, next), rest);
}

/** What to do about a file that none of the folders has. */
export function missingFileRemedy(name: string, folders: readonly string[]): string {
  if (/,\s/.test(name)) return 'To name several files, put the list between [ and ].';
  if (/\s.*[{}]/s.test(name)) return 'Put the query in a file that ends in .sparql.njk, and name that file here.';
  const root = isAbsolute(name) ? parse(name).root : '';
  const steps = name.slice(root.length).split(/[\\/]/);
  for (const folder of root ? [root] : folders) {
    const found = walk(folder, steps);
    if (found && found !== join(folder, ...steps)) return `Did you mean "${root ? found : relative(folder, found)}"?`;
  }
  const globAt = steps.findIndex((step) => GLOB.test(step));
  const fixed = join(root, ...(globAt < 0 ? steps : steps.slice(0, globAt)));
  const has = (folder: string): boolean => existsSync(join(folder, fixed));
  if (!root && !folders.some(has) && folders.some((folder) => has(dirname(folder))))
    return `It is one folder higher: write "../${name}", or add that folder to \`resources\`.`;
  const parent = globAt < 0 ? dirname(fixed) : fixed;
  const beside = (root ? [''] : folders).flatMap((folder) => entriesOf(join(folder, parent)));
  const listed = beside.length > 0 && beside.length <= SHOWN_FILES ? ` That folder has: ${beside.join(', ')}.` : '';
  return `Correct the path, or add its folder to \`resources\`.${listed}`;
}
