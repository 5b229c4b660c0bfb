import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import Fastify from 'fastify';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { routes } from '../../src/index.js';
import { cli, ROOT } from '../support/cli.js';
import { EX, NAMED_THING, project, thing } from '../support/project.js';

const validatorOf = (schema) => {
  const validate = new Ajv({ allowUnionTypes: true, allowMatchingProperties: true }).compile(schema);
  return (value) => (validate(value) ? [] : validate.errors.map(({ instancePath }) => instancePath));
};

describe('explain', () => {
  const explained = async (orchestrator, name) => (await orchestrator.explain(EX + name)).indices[0];

  it('follows a document from missing to orphaned', async () => {
    const { orchestrator, setData, file } = await project({
      data: ':a a :Thing ; :name "Old" . :b a :Thing . :c a :Thing .',
    });
    expect(await explained(orchestrator, 'a')).toMatchObject({
      selected: true,
      entity: 'thing',
      state: 'missing',
      writtenAt: undefined,
    });
    const { startedAt, finishedAt } = await orchestrator.indexAll();
    const { state, writtenAt } = await explained(orchestrator, 'a');
    expect([state, [finishedAt, writtenAt, startedAt].sort()[1]]).toEqual(['current', writtenAt]);

    setData(':a a :Thing ; :name "New" .');
    expect(await explained(orchestrator, 'a')).toMatchObject({
      state: 'stale',
      writtenAt,
      differences: [{ path: 'name', built: ['New'], stored: ['Old'] }],
    });
    expect((await cli(['explain', `${EX}a`, '-c', file])).stdout).toMatch(
      /out of date.*\n {2}Differences:\n {4}name\n {6}- live: {2}"Old"\n {6}\+ store: "New"/,
    );
    expect(await explained(orchestrator, 'b')).toMatchObject({ selected: false, state: 'orphaned' });
    expect(await explained(orchestrator, 'z')).toMatchObject({ selected: false, state: 'absent' });
    const answer = await Fastify().register(routes, { orchestrator }).inject(`/explain?uri=${EX}a`);
    expect(answer.json()).toMatchObject({ uri: `${EX}a`, indices: [{ index: 'things', state: 'stale' }] });
  });

  it.each([
    ['unknown', /no triple about it/],
    ['other', new RegExp(`part of the select: \\?uri <[^>]*type> <${EX}Thing> .*It is a <${EX}Other>`)],
    ['draft', new RegExp(`part of the select: \\?uri <${EX}status> <${EX}published>`)],
    ['old', /part of the select: FILTER .*\?year > 2000/],
    ['withdrawn', /part of the select: MINUS/],
  ])('names what keeps :%s out of the selection', async (name, reason) => {
    const { orchestrator } = await project({
      data: `:other a :Other . :draft a :Thing . :old a :Thing ; :status :published ; :year 1999 .
        :withdrawn a :Thing ; :status :published ; :year 2020 ; :gone true .`,
      files: {
        's.sparql.njk':
          'SELECT ?uri { FILTER(?year > 2000) ?uri a :Thing ; :status :published ; :year ?year MINUS { ?uri :gone true } }',
      },
      entity: { select: 's.sparql.njk' },
    });
    expect((await explained(orchestrator, name)).whyNot.thing).toMatch(reason);
  });

  it('gives the last error, and that of now', async () => {
    const shapes = thing('sh:path :name ; sh:minCount 1');
    const { orchestrator, setData } = await project({
      shapes,
      data: ':a a :Thing . :b a :Thing ; :name "B" .',
      entity: { validate: 'reject' },
    });
    const { id } = await orchestrator.indexAll();
    const failure = { code: 'validation_failed' };
    expect(await explained(orchestrator, 'a')).toMatchObject({
      state: 'missing',
      error: failure,
      lastError: { ...failure, run: id, step: 'validate' },
    });
    setData(':a a :Thing ; :name "A" . :b a :Thing .');
    expect(await explained(orchestrator, 'a')).toMatchObject({ error: undefined, lastError: failure });
    expect(await explained(orchestrator, 'b')).toMatchObject({
      state: 'unknown',
      error: failure,
      lastError: undefined,
    });
  });

  it('also lists what a generated CONSTRUCT does not fetch', async () => {
    const { orchestrator } = await project({
      shapes: `${thing('sh:path :part ; sh:node :Part')} :Part sh:property [ sh:path :name ], [ sh:path :place ] .`,
      data: ':a a :Thing ; :part :b . :b :name "B" ; :price "5" ; :place [ :town "Ghent" ] .',
    });
    expect((await explained(orchestrator, 'a')).leftOut).toEqual([
      { triple: `<${EX}b> <${EX}price> "5"`, reason: 'not_in_shape' },
      { triple: `[] <${EX}town> "Ghent"`, reason: 'no_shape' },
    ]);
  });

  it('lists the triples that were left out, with the reason', async () => {
    const { orchestrator } = await project({
      shapes: thing('sh:path :name', 'sh:path :phone', 'sh:path :link', 'sh:path ( :via :code )'),
      data: ':a a :Thing ; :name "A" ; :phone "1" ; :extra "x"@en ; :link :b ; :via :c . :b :size 5 . :c :code "c" .',
      files: { 'c.sparql.njk': 'CONSTRUCT { ?s ?p ?o } WHERE { <{{ uri }}> (:link|:via)? ?s . ?s ?p ?o }' },
      entity: { construct: 'c.sparql.njk', fields: { phone: false } },
    });
    expect((await explained(orchestrator, 'a')).leftOut).toEqual([
      { triple: `<${EX}a> <${EX}extra> "x"@en`, reason: 'not_in_shape' },
      { triple: `<${EX}a> <${EX}phone> "1"`, reason: 'dropped' },
      { triple: `<${EX}b> <${EX}size> "5"^^<http://www.w3.org/2001/XMLSchema#integer>`, reason: 'no_shape' },
    ]);
  });
});

it('previews with the time of each step and facet', async () => {
  const facets = { slow: () => new Promise((resolve) => setTimeout(resolve, 30, 1)) };
  const { orchestrator } = await project({
    data: ':a a :Thing .',
    entity: { facets: [{ name: 'slow' }] },
    options: { facets },
  });
  const { timings } = await orchestrator.preview(`${EX}a`);
  expect(Object.keys(timings.steps)).toEqual(['select', 'collect', 'shape', 'seal']);
  expect(timings.facets.slow).toBeGreaterThan(20);
});

it('prints a schema that takes the documents, and not others', async () => {
  const shapes = thing(
    'sh:path :title ; sh:uniqueLang true',
    'sh:path :size ; sh:datatype xsd:integer ; sh:maxCount 1',
    'sh:path :any',
    'sh:path :part ; sh:node :ThingShape',
    'sh:path :theme ; sh:nodeKind sh:IRI',
    'sh:path :place',
    'sh:path :when',
  );
  const { orchestrator, file } = await project({
    shapes,
    data: `:a a :Thing ; :title "A"@en, "B"@en-GB ; :size 5 ; :any 1, "x"@en, :y ; :part :b ; :theme :t ; :place "POINT(1 2)" ; :when "2020" .
      :b a :Thing ; :size 123456789012345678 ; :part :a ; :theme :t . :t :up :u . :u rdfs:label "U" .`,
    files: { 'f.sparql.njk': 'SELECT ?a_b ?counts { <{{ uri }}> :size ?a_b, ?counts }' },
    entity: {
      languages: 'en',
      facets: [{ body: 'f.sparql.njk' }],
      fields: { theme: { label: 'rdfs:label', ancestors: ':up' }, place: { as: 'geo_point' }, when: { as: 'date' } },
    },
  });
  const faultsOf = validatorOf(JSON.parse((await cli(['schema', '-c', file])).stdout));
  for (const name of ['a', 'b']) expect(faultsOf((await orchestrator.preview(EX + name)).document)).toEqual([]);
  const { document } = await orchestrator.preview(`${EX}a`);
  for (const wrong of [
    { size: [5] },
    { other: 1 },
    { part: [{ size: 'x' }] },
    { theme: [{ ancestors: [{ label: 'U' }] }] },
    { facets: { a: 1 } },
    { when: ['May'] },
  ])
    expect(faultsOf({ ...document, ...wrong }), JSON.stringify(wrong)).not.toEqual([]);
});

it('prints the body of a create-index request, or one for each index', async () => {
  const { file } = await project({
    shapes: NAMED_THING,
    entities: [{}, { name: 'other', index: 'others', fields: { name: { as: 'keyword' } } }],
  });
  const mapping = async (...args) => JSON.parse((await cli(['mapping', '-c', file, ...args])).stdout);
  const all = await mapping();
  expect([all.things, all.others].map(({ mappings }) => mappings.properties.name.type)).toEqual(['text', 'keyword']);
  expect(await mapping('--entity', 'other')).toEqual(all.others);
});

describe("the configuration's JSON Schema", () => {
  const faultsOf = validatorOf(JSON.parse(readFileSync(join(ROOT, 'config.schema.json'), 'utf8')));
  const withEntity = (entity) => ({ indexing: { orchestrator: { list: [entity] } } });

  it('takes the example and every spelling', () => {
    expect(faultsOf(load(readFileSync(join(ROOT, 'config/config.yaml'), 'utf8')))).toEqual([]);
    const entity = {
      'select-query-param': 'x',
      maxDepth: 2,
      batch: '${B:true}',
      validate: 'Warn',
      shacl: ['a'],
      fields: { a: false, 'b.c': { as: 'date', mapping: { x: 1 } } },
    };
    expect(faultsOf({ ...withEntity(entity), 'server.port': 1 })).toEqual([]);
  });

  it.each([
    { shcal: 'a' },
    { validate: 'maybe' },
    { batch: 'maybe' },
    { facets: { body: 'a' } },
    { fields: { a: { as: 'day' } } },
    { fields: { a: true } },
  ])('refuses %j', (entity) => {
    expect(faultsOf(withEntity(entity))).not.toEqual([]);
  });
});
