import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileBlueprint } from '../../src/targets/elasticsearch/blueprint.js';
import { fit } from '../../src/targets/elasticsearch/fit.js';
import { compileSlots } from '../../src/targets/elasticsearch/slots.js';
import { seal, unseal } from '../../src/targets/seal.js';
import type { JsonObject } from '../../src/util/json.js';
import { awkwardJson, definitionOf, draft, type Fields, object } from './support.js';

const FIELDS: Fields = {
  title: 'language_map',
  size: 'long',
  issued: 'date',
  part: object({ a: 'text', b: object({ a: 'boolean' }) }),
  facets: object({ extra: 'json', raw: 'unindexed' }),
};

function sealer(settings?: JsonObject): (fields: JsonObject) => { source: JsonObject; warnings: string[] } {
  const blueprint = compileBlueprint(definitionOf(FIELDS, settings));
  const slots = compileSlots(blueprint.mappings, blueprint.settings, blueprint.user.mappings);
  return (fields) => {
    const given = draft('a', fields);
    const { parts, warnings } = seal(given, fit(given.body, slots), { salt: '' });
    const json = Buffer.concat(parts).toString();
    return { source: JSON.parse(json), warnings: warnings.map(({ message }) => message) };
  };
}

describe('sealing for Elasticsearch', () => {
  const sealed = sealer();

  it('adds only the entity and the hash to a document that fits', () => {
    const fields = { title: { en: 'Rivers' }, size: '9223372036854775807', facets: { raw: { '': 'x' } } };
    expect(sealed(fields)).toEqual({
      source: { ...draft('a', fields).body, _orchestrator: { entity: 'thing', hash: expect.any(String) } },
      warnings: [],
    });
  });

  it('gathers the text that has no field, unless the user has chosen the fields', () => {
    const fields = {
      title: { en: 'Rivers', cy: ['Afonydd'] },
      part: { deep: { '@value': 'Deep', '@language': 'en' } },
    };
    expect(sealed(fields).source._orchestrator).toMatchObject({ text: ['Afonydd', 'Deep'] });
    expect(sealer({ mappings: { dynamic: false } })(fields).source._orchestrator).not.toHaveProperty('text');
  });

  it.each<[string, string]>([
    ['size', 'large'],
    ['size', '9223372036854775808'],
    ['issued', '1870?'],
    ['issued', '2023-02-29'],
  ])('leaves %s: %j in place, with a warning that names only the field', (field, value) => {
    const { source, warnings } = sealed({ [field]: value });
    expect(source[field]).toBe(value);
    expect(warnings).toEqual([expect.stringContaining(field)]);
    expect(warnings[0]).not.toContain(value);
  });

  it('moves a value that would cost the document', () => {
    expect(sealed({ part: [{ a: 'kept' }, 'stray'] }).source).toMatchObject({
      part: [{ a: 'kept' }],
      _orchestrator: { text: ['stray'], unindexed: [{ path: ['part', 1], value: 'stray' }] },
    });
  });

  it('never changes a draft, and unseals to it key for key', () => {
    const anyFields = fc.record({ title: awkwardJson, size: awkwardJson, part: awkwardJson, extra: awkwardJson });
    fc.assert(
      fc.property(anyFields, ({ extra, ...shaped }) => {
        const fields = { ...shaped, facets: { extra } };
        const before = JSON.stringify(draft('a', fields));
        expect(JSON.stringify(draft('a', unseal('a', sealed(fields).source).body))).toBe(before);
        expect(JSON.stringify(draft('a', fields))).toBe(before);
      }),
      { numRuns: 1000 },
    );
  });
});

describe('the hash', () => {
  it('follows the fields, the context, the entity and the salt', () => {
    const hashes = [
      [draft('a'), ''],
      [draft('a', { size: 1 }), ''],
      [draft('a', { '@context': 'https://example.org/context' }), ''],
      [draft('a', {}, 'other'), ''],
      [draft('a'), 'salt'],
    ] as const;
    expect(new Set(hashes.map(([given, salt]) => seal(given, given, { salt }).hash)).size).toBe(hashes.length);
  });

  it('is the same for a copy of the draft', () => {
    const [given, copy] = [draft('a'), structuredClone(draft('a'))];
    expect(seal(copy, copy, { salt: '' })).toEqual(seal(given, given, { salt: '' }));
  });
});
