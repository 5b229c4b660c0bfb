import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import type { Draft, Warning } from '../../src/documents/document.js';
import type { FieldSchema, IndexSchema, ObjectSchema } from '../../src/documents/schema.js';
import { OrchestratorError } from '../../src/errors.js';
import { parseSearch } from '../../src/search/request.js';
import { search } from '../../src/search/search.js';
import type { Generation, Index, IndexDefinition } from '../../src/targets/target.js';
import type { Json, JsonObject } from '../../src/util/json.js';

type SimpleType = Exclude<FieldSchema['type'], 'object'>;
export type Fields = Record<string, SimpleType | FieldSchema>;

/** An equal version is taken, so tests that are not about order use one for all. */
export const VERSION = 1000;
export const NAME_PREFIX = 'targets-test-';
export const CONTEXT = { title: { '@id': 'http://purl.org/dc/terms/title', '@container': '@language' } };

export function object(fields: Fields): ObjectSchema {
  const expand = (field: SimpleType | FieldSchema): FieldSchema =>
    field === 'language_map' ? { type: field, languages: [] } : typeof field === 'string' ? { type: field } : field;
  return { type: 'object', fields: new Map(Object.entries(fields).map(([name, field]) => [name, expand(field)])) };
}

export function schemaOf(fields: Fields, options: Partial<IndexSchema> = {}): IndexSchema {
  const root = object({ '@context': 'unindexed', '@id': 'keyword', ...fields });
  return { root, maxDepth: 2, languages: [], declared: new Map(), ...options };
}

export function definitionOf(fields: Fields, settings?: JsonObject): IndexDefinition {
  return {
    name: NAME_PREFIX + randomBytes(4).toString('hex'),
    schema: schemaOf(fields),
    fingerprint: 'print',
    ...(settings && { settings: { file: 'settings.json', body: settings } }),
  };
}

export function draft(key: string, fields: JsonObject = {}, entity = 'thing'): Draft {
  return { key, entity, body: { '@context': CONTEXT, '@id': key, ...fields } };
}

/** Writes drafts that must all be taken, and gives the warnings of each. */
export async function put(index: Index, drafts: Draft[], into?: Generation): Promise<Warning[][]> {
  const generation = into ?? (await index.open());
  const sealed = drafts.map((each) => index.seal(each));
  const outcomes = await generation.write(sealed, VERSION);
  await generation.refresh();
  return outcomes.map((outcome, position) => {
    if (outcome instanceof OrchestratorError) throw outcome;
    return [...(sealed[position]?.warnings ?? []), ...outcome];
  });
}

/** The stored documents that we wrote, as the drafts that they came from. */
export async function draftsIn(generation: Generation, ids: string[]): Promise<Map<string, Draft>> {
  const stored = [...(await generation.read(ids))];
  return new Map(stored.flatMap(([id, { key, entity, body }]) => (entity ? [[id, { key, entity, body }]] : [])));
}

export const searchIn = async (indices: Index[], request) => search(indices, parseSearch(request));

/** The sorted ids that a search finds. */
export async function find(index: Index, q = ''): Promise<string[]> {
  const { hits } = await search([index], { ...parseSearch({ limit: 100 }), text: q });
  return hits.map(({ id }) => id).sort();
}

/** Labels in 200 languages, each with a word of its own, such as `p3xbc`. */
export function manyLabels(property: string): JsonObject {
  const letter = (n: number): string => String.fromCharCode(97 + n);
  const tags = Array.from({ length: 200 }, (_, n) => letter(n % 26) + letter(Math.floor(n / 26)));
  return Object.fromEntries(tags.map((tag) => [tag, `label ${property}x${tag}`]));
}

/** As dense as DCAT-AP: 33 shapes that each link to 30 others. */
export function denseSchema(): IndexSchema {
  const shapes = Array.from({ length: 33 }, () =>
    object({ '@id': 'keyword', '@type': 'keyword', title: 'language_map', note: 'text', issued: 'date' }),
  );
  for (const [position, shape] of shapes.entries()) {
    const others = [...shapes.slice(position + 1), ...shapes].slice(0, 30);
    for (const [n, other] of others.entries()) shape.fields.set(`link${n}`, other);
  }
  return schemaOf(Object.fromEntries(shapes[0]?.fields ?? []), { maxDepth: 8 });
}

/** JSON whose few keys often meet, with values of every kind. */
export const awkwardJson: fc.Arbitrary<Json> = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<Json>(null, true, 5, 75.5, 1e300, '', 'n/a', '2020-01-01', '1870?'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(
      fc.constantFrom('a', 'b', 'en', 'a.b', 'a.keyword', '', ' ', 'a..b', '.', '7', '_id', '__proto__'),
      tie('value'),
      {
        maxKeys: 3,
        noNullPrototype: true,
      },
    ),
  ),
})).value;
