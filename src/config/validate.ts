import type { z } from 'zod';
import type { OrchestratorError } from '../errors.js';
import type { Draft } from './normalise.js';
import { type Config, configSchema, FIELD_FORMS } from './schema.js';
import type { Gap, Site } from './site.js';
import type { KeyPath } from './yaml.js';

type Container = Record<PropertyKey, unknown>;

const ENTITIES: KeyPath = ['indexing', 'orchestrator', 'list'];
const REFERENCE = 'docs/options.md lists the options and their values.';

const valueAt = (root: unknown, path: KeyPath): unknown =>
  path.reduce((value, key) => (value as Container | undefined)?.[key], root);

/**
 * Adds every invalid value to the draft's faults, and gives the configuration without them, so that the rest can be
 * compiled. Gives nothing if there is no list of entities.
 */
export function validate(draft: Draft): Config | undefined {
  for (;;) {
    const parsed = configSchema.safeParse(draft.value, { reportInput: true });
    if (parsed.success) return parsed.data;
    const [first] = parsed.error.issues.map((issue) => report(issue, draft));
    // One at a time, since each may take others with it.
    if (!first || !setAside(draft, first)) return undefined;
  }
}

/** A single value that stands for a list has no entries to point to. */
function pathOf({ path }: z.core.$ZodIssue, { value }: Draft): KeyPath {
  return typeof valueAt(value, path.slice(0, -1)) === 'string' ? path.slice(0, -1) : path;
}

function report(issue: z.core.$ZodIssue, draft: Draft): Gap {
  const path = pathOf(issue, draft);
  const here = draft.site.at(...path);
  const known = here.fault ?? draft.guesses.find((guess) => guess.path.join() === path.join())?.fault;
  const gap = { path, fault: known ?? invalidValue(here, path, issue) };
  if (!known) draft.faults.push(gap.fault);
  if (!here.fault) draft.gaps.push(gap);
  return gap;
}

/** Removes a value, or the section that cannot do without it. Entities and facets keep their places, which give their lines. */
function setAside(draft: Draft, { path, fault }: Gap): boolean {
  if (path.every((key, i) => key === ENTITIES[i])) return false;
  draft.gaps.push({ path, fault });
  const [above, key] = [path.slice(0, -1), path.at(-1) as PropertyKey];
  const parent = valueAt(draft.value, above) as Container;
  const isEntry = typeof key === 'number';
  if (isEntry && (above.at(-1) === 'list' || above.at(-1) === 'facets')) parent[key] = {};
  else if (above.length === ENTITIES.length + 1 && above[2] === 'list' && /^(name|index|shacl)$/.test(String(key)))
    parent[key] = `entity-${Number(above.at(-1)) + 1}`;
  else if (!isEntry && Object.hasOwn(parent, key)) delete parent[key];
  else return setAside(draft, { path: above, fault });
  return true;
}

function invalidValue(site: Site, path: KeyPath, issue: z.core.$ZodIssue): OrchestratorError {
  const { input } = issue;
  const key = String(path.at(-1));
  if (input === undefined) return site.error('a value is required.', `Add it; ${REFERENCE}`);
  const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
  if (expected === 'object' && path.at(-2) === 'fields') {
    const form = FIELD_FORMS.find((one) => one === input);
    return site.error(
      'a field takes options, or `false` to leave it out.',
      form
        ? `Write \`${key}: { as: ${form} }\`.`
        : `Every field of the shapes is indexed without being named here. Remove this, or write options such as \`${key}: { sort: true }\`.`,
    );
  }
  if (expected === 'object' && path.at(-2) === 'facets')
    return site.error('a facet is keys with values.', 'Write `- body: FILE`.');
  if (expected === 'array') return site.error('expected a list.', 'Start each entry with "- ", on a line of its own.');
  if (expected === 'object' || expected === 'record') {
    const remedy = 'Write each as `key: value` on an indented line below it, with a space after the colon and no "- ".';
    return site.error('expected keys with values.', remedy);
  }
  const isList = key === 'languages' && /[, ]/.test(String(input));
  return site.error(
    `${issue.message}.`,
    isList ? 'Put the list between [ and ], with commas.' : `Correct the value; ${REFERENCE}`,
  );
}
