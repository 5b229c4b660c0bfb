import { languageTag } from '../config/schema.js';
import { NO_LANGUAGE } from '../documents/languages.js';
import type { FieldSchema, IndexSchema } from '../documents/schema.js';
import { fieldsAt, isFacetPath } from '../documents/schema-fields.js';
import { splitIri } from '../rdf/iri.js';
import type { Position } from '../shapes/field.js';
import type { Path } from '../shapes/path.js';
import { CONTEXT } from '../targets/seal.js';
import { suggest } from '../util/text.js';
import { isPosition } from './paths.js';

/** The fields whose inner keys no schema tells. */
const OPEN: FieldSchema['type'][] = ['json', 'unindexed', 'geo_point', 'geo_shape'];

/** What the documents of an index can hold. */
export interface Layout {
  schema: IndexSchema;
  root: Position;
}

/**
 * Gives a remedy if no document of an index can have a path. `isProperty` tells the keys that shapes could give: a
 * case may well guard against a property that they leave out today.
 */
export function whyImpossible(
  path: string,
  { schema, root }: Layout,
  isProperty: (key: string, isOfRoot: boolean) => boolean,
): string | undefined {
  let field: FieldSchema = schema.root;
  let position: Position | undefined = root;
  const steps = path.split('.').filter((step, i) => i === 0 || !isPosition(step));
  for (const [depth, step] of steps.entries()) {
    const above = steps.slice(0, depth).join('.');
    if (OPEN.includes(field.type)) return undefined;
    if (field.type === 'language_map') {
      if (step !== NO_LANGUAGE && languageTag.safeParse(step).data !== step)
        return `The keys of "${above}" are language tags in lower case, and ${NO_LANGUAGE}.`;
      field = { type: 'text' };
      continue;
    }
    if (field.type !== 'object') return `"${above}" holds plain values, with no fields below them.`;
    const fields: Map<string, FieldSchema> = new Map(fieldsAt(field, schema, above, depth));
    fields.delete(CONTEXT);
    const next = fields.get(step);
    if (next) {
      field = next;
      position = position?.fields.find(({ key }) => key === step)?.child;
      continue;
    }
    const rest = steps.slice(depth);
    const isDropped = Boolean(position?.adjustment?.children.get(step)?.droppedBy.size);
    const real = position && !isDropped ? keysShowing(rest, position).filter((key) => fields.has(key)) : [];
    if (real.length > 0)
      return `Documents have it as ${real.map((key) => `"${above && `${above}.`}${key}"`).join(' and ')}. Write that.`;
    const isLeftOut =
      !isFacetPath(above) && rest.every((key, i) => (i === 0 && isDropped) || isProperty(key, depth + i === 0));
    return isLeftOut ? undefined : suggest(step, [...fields.keys()], above ? `fields of "${above}"` : 'fields');
  }
  return undefined;
}

/** The keys under which a position shows what some names stand for: renamed, prefixed, in a longer path or looked up. */
function keysShowing(names: string[], { fields, adjustment }: Position): string[] {
  const renamed = adjustment?.children.get(names[0] as string);
  const { label = [], ancestors = [] } = adjustment?.lookup ?? {};
  const lookedUp: Record<string, Path[]> = { label, parents: [ancestors].flat() };
  return fields.flatMap((field) => {
    const paths = field.isAdded ? (lookedUp[field.key] ?? []) : [field.path];
    const shows = (renamed && field.adjustment === renamed) || paths.some((path) => after(path, names).length > 0);
    return shows ? field.key : [];
  });
}

/** What remains of some names, for each way in which the local names of a path start them. */
function after(path: Path, names: string[]): string[][] {
  if (path.type === 'step') return splitIri(path.predicate).local === names[0] ? [names.slice(1)] : [];
  if ('part' in path) return after(path.part, names);
  if (path.type === '|') return path.parts.flatMap((part) => after(part, names));
  return path.parts.reduce((rests, part) => rests.flatMap((rest) => after(part, rest)), [names]);
}
