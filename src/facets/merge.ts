import type { FieldSchema, ObjectSchema } from '../documents/schema.js';
import { OrchestratorError, type Outcome } from '../errors.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import type { Facet, FacetValue } from './facet.js';

const MAX_NESTING = 64;

/** What follows walks values recursively, so one that nests without bound ends here. */
export function withinDepth(answer: Outcome<FacetValue[]>, { name }: Facet): Outcome<FacetValue[]> {
  const isTooDeep = (value: Json, depth: number): boolean =>
    typeof value === 'object' &&
    value !== null &&
    (depth === MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1)));
  if (answer instanceof OrchestratorError || !answer.some(([, value]) => isTooDeep(value, 0))) return answer;
  return new OrchestratorError(
    'document_too_large',
    `The facet "${name}" nests deeper than ${MAX_NESTING} levels.`,
    'Flatten its value.',
  );
}

/** Puts a facet's value into a document's `facets`. Values that meet at one path are all kept. */
export function addValue(facets: JsonObject, [path, value]: FacetValue): void {
  let parent = facets;
  for (let i = 0; i < path.length - 1; i++) {
    const key = path[i] as string;
    if (!Object.hasOwn(parent, key)) parent[key] = {};
    parent = parent[key] as JsonObject;
  }
  const key = path.at(-1) as string;
  parent[key] = Object.hasOwn(parent, key) ? merge(parent[key] as Json, value) : value;
}

function merge(a: Json, b: Json): Json {
  if (isObject(a) && isObject(b)) {
    const merged = new Map(Object.entries(a));
    for (const [key, value] of Object.entries(b))
      merged.set(key, merged.has(key) ? merge(merged.get(key) as Json, value) : value);
    return Object.fromEntries(merged);
  }
  const values = [...new Map([a, b].flat().map((value) => [JSON.stringify(value), value])).values()];
  return values.length === 1 && !Array.isArray(a) && !Array.isArray(b) ? a : values;
}

/** The schema of `facets` in an index. `clash` makes the error for a path that is both a value and an object. */
export function facetsSchema(
  facets: Facet[],
  clash: (facet: Facet, message: string) => OrchestratorError,
): ObjectSchema {
  const root: ObjectSchema = { type: 'object', fields: new Map() };
  const makers = new Map<string, Facet>();
  for (const facet of facets) {
    for (const { path, schema } of facet.outputs) {
      let parent = root;
      for (const [i, key] of path.entries()) {
        const dotted = path.slice(0, i + 1).join('.');
        const wanted: FieldSchema = i === path.length - 1 ? schema : { type: 'object', fields: new Map() };
        const present = parent.fields.get(key) ?? wanted;
        if (
          present.type !== wanted.type &&
          [present, wanted].some(({ type }) => type === 'object' || type === 'language_map')
        ) {
          throw clash(
            facet,
            `facets.${dotted} is both ${[present, wanted].map(nounOf).sort().join(' and ')}, in ${makers.get(dotted)?.name} and ${facet.name}.`,
          );
        }
        parent.fields.set(key, present.type === wanted.type ? present : widest(present, wanted));
        makers.set(dotted, facet);
        if (present.type === 'object') parent = present;
      }
    }
  }
  return root;
}

function nounOf({ type }: FieldSchema): string {
  return type === 'object' ? 'an object' : type === 'language_map' ? 'a language map' : 'a value';
}

function widest(a: FieldSchema, b: FieldSchema): FieldSchema {
  return { type: (['unindexed', 'json'] as const).find((type) => a.type === type || b.type === type) ?? 'scalar' };
}
