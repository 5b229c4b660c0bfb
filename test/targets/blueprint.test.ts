import { describe, expect, it } from 'vitest';
import type { IndexSchema } from '../../src/documents/schema.js';
import { compileBlueprint } from '../../src/targets/elasticsearch/blueprint.js';
import { countFields, type Mapping, propertyOf } from '../../src/targets/elasticsearch/fields.js';
import type { JsonObject } from '../../src/util/json.js';
import { denseSchema, object, schemaOf } from './support.js';

function mappingOf(schema: IndexSchema, body: JsonObject = {}): Mapping {
  return compileBlueprint({ name: 'things', schema, settings: { file: 'settings.json', body } }).mappings;
}

function at(mapping: Mapping, path: string): Mapping | undefined {
  return path.split('.').reduce<Mapping | undefined>(propertyOf, mapping);
}

describe('the generated mapping', () => {
  it.each([100, 1000, 3000])('keeps a dense cyclic schema under a limit of %i fields, shallow ones first', (limit) => {
    const schema = denseSchema();
    schema.root.fields.set('facets', object({ headline: 'text' }));
    const mapping = mappingOf(schema, limit === 1000 ? {} : { settings: { mapping: { total_fields: { limit } } } });
    expect(countFields(mapping)).toBeLessThanOrEqual(limit * 0.9);
    expect(countFields(mapping)).toBeGreaterThan(limit * 0.4);
    for (const path of ['facets.headline', 'note', 'link29.@id']) expect(at(mapping, path), path).toBeDefined();
    expect(at(mapping, 'link0.link0.link0')).toBeUndefined();
  });

  it('maps the fields of small shapes before those of a link that takes any resource', () => {
    const anything = object(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`f${n}`, 'text'])));
    const mapping = mappingOf(schemaOf({ relation: anything, publisher: object({ name: 'text' }) }));
    expect(at(mapping, 'publisher.name')).toBeDefined();
    expect(at(mapping, 'relation.f599')).toBeUndefined();
  });

  it('spends half of the room at most on deep fields', () => {
    const node = object({ note: 'text' });
    for (const name of ['left', 'right']) node.fields.set(name, { type: 'object', fields: node.fields });
    const mapping = mappingOf({ root: node, maxDepth: 16, languages: [], declared: new Map() });
    expect(at(mapping, 'left.right.left.note')).toBeDefined();
    expect(countFields(mapping)).toBeLessThan(500);
  });

  it('stops at maxDepth and at the depth limit, but follows facets to the end', () => {
    const node = object({ '@id': 'keyword', note: 'text' });
    node.fields.set('next', node);
    const schema = schemaOf(
      { next: node, facets: object({ a: object({ b: object({ c: 'long' }) }) }) },
      { maxDepth: 1 },
    );
    expect(Object.keys(at(mappingOf(schema), 'next.next')?.properties ?? {})).toEqual(['@id']);
    expect(at(mappingOf(schema), 'facets.a.b.c')?.type).toBe('long');
    const shallow = mappingOf({ ...schema, maxDepth: 8 }, { settings: { 'index.mapping.depth.limit': 3 } });
    expect(Object.keys(at(shallow, 'next.next')?.properties ?? {})).toEqual(['@id', 'note']);
  });

  it('maps the named languages of every property before any other', () => {
    const maps = Array.from({ length: 100 }, (_, n) => [`p${n}`, { type: 'language_map', languages: ['en-gb'] }]);
    const mapping = mappingOf(schemaOf(Object.fromEntries(maps), { languages: ['fi', 'cy'] }));
    expect(at(mapping, 'p99')).toMatchObject({
      dynamic: false,
      properties: { fi: { analyzer: 'finnish' }, cy: { type: 'text' }, 'en-gb': { analyzer: 'english' }, '@none': {} },
    });
    expect(at(mapping, 'p0.fr')?.analyzer).toBe('french');
    expect(at(mapping, 'p99.fr')).toBeUndefined();
  });
});

describe("the user's settings", () => {
  const schema = schemaOf({ title: 'language_map', note: 'text', facets: object({ views: 'scalar', year: 'long' }) });

  it('win wherever they speak, in dotted names too', () => {
    const properties = { note: { type: 'keyword' }, 'title.en': { type: 'keyword' }, 'facets.views': { type: 'long' } };
    const mapping = mappingOf(schema, { mappings: { properties, dynamic_templates: [{ mine: {} }] } });
    for (const [path, field] of Object.entries(properties)) expect(at(mapping, path)).toEqual(field);
    expect(at(mapping, 'title.fr')?.analyzer).toBe('french');
    expect(at(mapping, 'facets.year')?.type).toBe('long');
    expect(mapping.dynamic_templates?.[0]).toEqual({ mine: {} });
  });

  it('get only @context and _orchestrator added under dynamic: false', () => {
    const facets = { properties: { views: { type: 'long' } } };
    expect(mappingOf(schema, { mappings: { dynamic: false, properties: { facets } } })).toEqual({
      dynamic: false,
      properties: { facets, '@context': { type: 'object', enabled: false }, _orchestrator: expect.anything() },
    });
  });

  it.each<[JsonObject, string]>([
    [
      { mappings: { dynamic: 'strict', properties: { title: { dynamic: false }, 'facets.year': { type: 'long' } } } },
      'the mapping is strict, but lacks @id, note, facets.views',
    ],
    [
      { mappings: { properties: { facets: { dynamic: 'strict' } } } },
      'the mapping is strict, but lacks facets.views, facets.year',
    ],
    [{ properties: {} }, 'unknown key "properties"'],
    [{ mappings: { properties: { note: 'text' } } }, '"note" is not an object'],
    [{ mappings: { _source: { enabled: false } } }, '`_source` is disabled'],
  ])('are refused as %j', (body, message) => {
    expect(() => mappingOf(schema, body)).toThrow(
      expect.objectContaining({ code: 'config_invalid', message: `settings.json: ${message}` }),
    );
  });
});

it.each(['Books', 'a b', 'a,b', 'a*', '_all', '..', 'a/b', 'x'.repeat(211)])('refuses the index name %s', (name) => {
  expect(() => compileBlueprint({ name, schema: schemaOf({}) })).toThrow(
    expect.objectContaining({ code: 'config_invalid' }),
  );
});
