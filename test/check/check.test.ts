import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { faultyStore, listen } from '../support/http.js';
import { EX, open, projectFiles, startError, thing, things } from '../support/project.js';
import { CONFIG, type Edit, example, SHAPES, WORK } from './example.js';

const check = (description, options?) => IndexOrchestrator.check(projectFiles(description).file, options);

describe('several faults', () => {
  const EDITS: Edit[] = [
    [CONFIG, 'shacl:', 'shacll:'],
    [CONFIG, '${PORT:3000}', '${NO_SUCH_PORT}'],
    [CONFIG, 'object/select', 'object/choose'],
    [CONFIG, '        shape:', '        validate: yes\n        shape:'],
    [SHAPES, 'sh:node :Size', 'sh:node Size'],
    [WORK, 'dcterms:creator', 'dct:creator'],
    ['config/data/makers.ttl', 'foaf:name', 'name'],
  ];

  it('are found in one run, each once, and stop `create` as well', async () => {
    const project = example(...EDITS);
    const { problems, error } = await project.check();
    const lines = problems.map(({ file, line }) => `${file}:${line}`).sort();
    const expected = [
      project.placeOf(CONFIG, 'shacll:'),
      project.placeOf(CONFIG, 'NO_SUCH_PORT'),
      project.placeOf(CONFIG, 'choose'),
      project.placeOf(CONFIG, 'validate:'),
      project.placeOf(SHAPES, 'sh:node Size'),
      project.placeOf(WORK, 'dct:'),
      project.placeOf('config/data/makers.ttl', ' name "'),
    ];
    expect(lines).toEqual(expected.map(({ file, line }) => `${file}:${line}`).sort());
    expect((await startError(project.file)).toJSON()).toEqual(error);
  });

  it.each([
    [{ entity: { index: undefined } }],
    [{ entity: { shacl: '${NO_SUCH_FILE}' } }],
    [{ entity: { select: ['a', 'b'] } }],
    [{ entity: { facets: 'a.njk', fields: { 'facets.a': { sort: true } } } }],
    [{ entity: { facets: [{ name: 'a', boddy: 'a.njk' }] }, files: { 'a.njk': 'a' } }],
    [{ entity: { schedule: ['0'], time_zone: 'UTC' } }],
    [{ entity: { facets: [{ name: 'a', path: '/a/_search' }] }, config: { elasticsearch: { url: 'localhost' } } }],
    [{ entity: { store: 'a' }, config: { stores: { a: 'data.trig' } } }],
    [{ config: { changes: { polls: [{ every: '1s' }] } } }],
    [{ config: { resources: [{}] } }],
    [{ entities: [] }],
  ])('do not follow from the one in %j', async (description) => {
    expect((await check(description)).problems).toHaveLength(1);
  });
});

it('never throws for a configuration that cannot be read', async () => {
  expect(await IndexOrchestrator.check('nowhere.yaml')).toMatchObject({ ok: false, error: { code: 'file_missing' } });
  expect((await IndexOrchestrator.check({ spraql: {} } as never)).problems).toHaveLength(2);
});

it('lists plural variables and loose fields', async () => {
  const query = 'SELECT ?status ?name ?address_city { <{{ uri }}> :name ?status, ?name, ?address_city }';
  const { entities, indices } = await check({
    data: things(1),
    shapes: `${thing('sh:path :name', 'sh:path :size ; sh:datatype xsd:integer')}
      :Other sh:targetClass :Other ; sh:property [ sh:path :size ; sh:datatype xsd:date ] .`,
    files: { 'a.sparql.njk': query, 'b.sparql.njk': 'SELECT ?alias { <{{ uri }}> :name ?alias }' },
    entities: [
      { shape: ':ThingShape', facets: [{ body: 'a.sparql.njk' }, { body: 'b.sparql.njk', array: false }] },
      { name: 'other', shape: ':Other' },
    ],
  });
  expect(entities[0]?.plurals).toMatchObject([{ variable: 'status', line: 1 }, { variable: 'address_city' }]);
  expect(indices[0]?.looseFields).toEqual([
    { path: 'name', reason: 'no_form' },
    { path: 'size', reason: 'shapes_disagree' },
  ]);
});

it('asks no server without `live`', async () => {
  const requests: string[] = [];
  const url = await listen((request) => ({ status: 500, body: String(requests.push(request.url)) }));
  const config = { sparql: { url }, elasticsearch: { url } };
  expect(await check({ config })).toMatchObject({ ok: true, warnings: [] });
  const entity = { facets: [{ name: 'views', path: '/views/_doc/<DOCUMENT_ID>' }] };
  const { entities } = await check({ data: things(2), config: { elasticsearch: { url } }, entity });
  expect([entities[0]?.selected, requests]).toEqual([{ count: 2, isExact: true }, []]);
});

describe('with `live`', () => {
  it.each([
    [':g { :a a :Thing }', undefined, 'only in named graphs', `graphs: [${EX}g]`],
    [':g { :a a :Thing }', [`${EX}h`], 'in none of its `graphs`', `graphs: [${EX}g]`],
    [':a a <https://example.org/Thing> .', undefined, 'namespace <https://example.org/>', 'Write <https:'],
    [':a a <urn:other:Thing> .', undefined, 'no instance of', 'Did you mean <urn:other:Thing>'],
    ['[] a :Thing .', undefined, 'blank node', 'needs an IRI'],
    ['', undefined, 'its store is empty', 'Load the data'],
  ])('says why nothing is selected from %j', async (data, graphs, cause, cure) => {
    const { url } = await faultyStore(data);
    const { problems } = await check({ config: { sparql: { url } }, entity: { graphs } }, { live: true });
    expect(problems).toMatchObject([
      { message: expect.stringContaining(cause), remedy: expect.stringContaining(cure) },
    ]);
  });

  it('says what the embedded index needs, and creates nothing', async () => {
    const store = await faultyStore(things(3));
    const { file, folder, write } = projectFiles({ config: { sparql: { url: store.url } } });
    const needs = async () => (await IndexOrchestrator.check(file, { live: true })).indices[0];
    expect(await needs()).toMatchObject({ needs: 'reindex', reason: 'it does not exist yet' });
    expect(existsSync(join(folder, 'state'))).toBe(false);
    await (await open(file)).indexAll();
    expect(await needs()).toMatchObject({ needs: 'nothing' });
    store.update('INSERT DATA { :new a :Thing }');
    expect(await needs()).toMatchObject({ needs: 'reindex', reason: expect.stringContaining('1 of 4') });
    write('shapes.ttl', thing('sh:path :name ; sh:datatype xsd:string'));
    expect(await needs()).toMatchObject({ needs: 'reindex', reason: expect.stringContaining('configuration') });
  });
});

describe('the command', () => {
  it('finds the example sound', async () => {
    const { code, stdout } = await cli(['check', '--live', '-c', example().file]);
    expect(code).toBe(0);
    expect(stdout).toContain('object → museum.objects: selects 5 URIs');
    expect(stdout).toMatch(/always an array: \?materials_en .*\n.*`array: false`/);
    expect(stdout).toMatch(/museum.makers needs a reindex.*\n\nThe configuration is sound.\n$/);
  });

  it('exits with 1 for a server alone, and with 2 if the configuration has a fault as well', async () => {
    const config = { sparql: { url: await listen(() => ({ status: 404 })) } };
    const run = (entity) => cli(['check', '--live', '--json', '-c', projectFiles({ config, entity }).file]);
    const [server, both] = await Promise.all([run({}), run({ colour: 'red' })]);
    expect([server.code, JSON.parse(server.stdout).error.code]).toEqual([1, 'store_unavailable']);
    expect([both.code, JSON.parse(both.stdout).error]).toMatchObject([
      2,
      { code: 'config_invalid', others: [{ code: 'store_unavailable' }] },
    ]);
  });
});
