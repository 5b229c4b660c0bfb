import { randomBytes } from 'node:crypto';
import type { Draft, Warning } from '../../src/documents/document.js';
import type { FieldSchema, IndexSchema, ObjectSchema } from '../../src/documents/schema.js';
import { OrchestratorError } from '../../src/errors.js';
import type { Generation, Index, IndexDefinition, Target } from '../../src/targets/target.js';
import type { JsonObject } from '../../src/util/json.js';

type SimpleType = Exclude<FieldSchema['type'], 'object'>;
export type Fields = Record<string, SimpleType | FieldSchema>;

export const NAME_PREFIX = 'targets-test-';
export const CONTEXT = { title: { '@id': 'http://purl.org/dc/terms/title', '@container': '@language' } };

export function object(fields: Fields): ObjectSchema {
  const expand = (field: SimpleType | FieldSchema): FieldSchema =>
    field === 'language_map' ? { type: field, languages: [] } : typeof field === 'string' ? { type: field } : field;
  return { type: 'object', fields: new Map(Object.entries(fields).map(([name, field]) => [name, expand(field)])) };
}

export function schemaOf(fields: Fields, options: Partial<IndexSchema> = {}): IndexSchema {
  const root = object({ '@context': 'unindexed', '@id': 'keyword', ...fields });
  return { root, maxDepth: 2, languages: [], ...options };
}

export function definitionOf(fields: Fields, settings?: JsonObject): IndexDefinition {
  return {
    name: NAME_PREFIX + randomBytes(4).toString('hex'),
    schema: schemaOf(fields),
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
  const outcomes = await generation.write(sealed);
  await generation.refresh();
  return outcomes.map((outcome, position) => {
    if (outcome instanceof OrchestratorError) throw outcome;
    return [...(sealed[position]?.warnings ?? []), ...outcome];
  });
}

/** The sorted ids that a search finds. */
export async function find(target: Target, { name }: Index, text = ''): Promise<string[]> {
  const { hits } = await target.search({ indices: [name], text, limit: 100 });
  return hits.map(({ id }) => id).sort();
}

/** Labels in 200 languages, each with a word of its own, such as `p3xbc`. */
export function manyLabels(property: string): JsonObject {
  const letter = (n: number): string => String.fromCharCode(97 + n);
  const tags = Array.from({ length: 200 }, (_, n) => letter(n % 26) + letter(Math.floor(n / 26)));
  return Object.fromEntries(tags.map((tag) => [tag, `label ${property}x${tag}`]));
}
