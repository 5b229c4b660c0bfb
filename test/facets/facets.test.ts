import { describe, expect, it } from 'vitest';
import { FilterPath } from '../../src/facets/filter-path.js';
import { EX, project, startError } from '../support/project.js';

const DATA = `:a a :Thing ; :name "A" ; :n 10, 9, 75.5 ; :flag true ; :label "x"@en, "y"@fr ; :big 9007199254740993 ; :part [] ; :link :b .
  :b a :Thing .`;
const sparql = (...queries) => ({
  data: DATA,
  files: Object.fromEntries(queries.map((query, i) => [`f${i}.sparql.njk`, query.replaceAll('$u', '<{{ uri }}>')])),
  entity: { facets: queries.map((_, i) => ({ body: `f${i}.sparql.njk` })) },
});

describe.each([true, false])('SPARQL facets with batch: %s', (batch) => {
  it('nests, counts and types their values', async () => {
    const { fields } = await project({
      ...sparql(
        'SELECT ?label_en ?label_fr ?label_de { { $u :label ?label_en FILTER(LANG(?label_en) = "en") } UNION { $u :label ?label_fr FILTER(LANG(?label_fr) = "fr") } }',
        'SELECT ?names ?n ?flag ?big ?link { $u :name ?names ; :n ?n ; :flag ?flag ; :big ?big ; :link ?link }',
        'SELECT ?down { $u :n ?down } ORDER BY DESC(?down)',
        'SELECT ?items_a_b ?constructor { $u :name ?items_a_b }',
        'SELECT (COUNT(?n) AS ?label_count) { $u :n ?n }',
        'SELECT ?names { $u :label ?names }',
      ),
      indexing: { batch },
    });
    expect((await fields('a')).facets).toEqual({
      label: { en: 'x', fr: 'y', count: 3 },
      names: ['A', 'x', 'y'],
      n: [9, 10, 75.5],
      flag: true,
      big: '9007199254740993',
      link: `${EX}b`,
      down: [75.5, 10, 9],
      items: { a: { b: ['A'] } },
    });
    expect((await fields('b')).facets).toEqual({ names: [], items: { a: { b: [] } }, label: { count: 0 } });
  });
});

it('lets `array` override the plural', async () => {
  const { files } = sparql('SELECT ?status { $u :name ?status }', 'SELECT ?one { $u :name ?one }');
  const facets = [
    { body: 'f0.sparql.njk', array: false },
    { body: 'f1.sparql.njk', array: true },
  ];
  const { fields } = await project({ data: DATA, files, entity: { facets } });
  expect((await fields('a')).facets).toEqual({ status: 'A', one: ['A'] });
});

it('leaves out blank nodes, whose labels change with every answer', async () => {
  const { orchestrator } = await project(sparql('SELECT ?parts { $u :part ?parts }'));
  expect(await orchestrator.preview(`${EX}a`)).toMatchObject({
    document: { facets: { parts: [] } },
    warnings: expect.arrayContaining([expect.objectContaining({ code: 'blank_node' })]),
  });
});

it('asks a named store, within the graphs of the entity', async () => {
  const { fields, orchestrator, found } = await project({
    data: ':open { :a a :Thing ; :name "A" } :closed { :a :name "secret" . :b a :Thing }',
    config: { stores: { side: { files: 'side.trig' } } },
    files: {
      ...sparql('SELECT ?notes { $u :note ?notes }').files,
      'side.trig': ':open { :a :note "n" } :closed { :a :note "secret" }',
    },
    entity: { graphs: [`${EX}open`], facets: [{ body: 'f0.sparql.njk', store: 'side' }] },
  });
  expect(await fields('a')).toEqual({ name: 'A', facets: { notes: ['n'] } });
  await orchestrator.indexAll();
  expect(await found()).toEqual(['a']);
});

it('renders template facets as text or JSON', async () => {
  const { fields } = await project({
    data: DATA,
    files: {
      'a.thymeleaf': '[[${entityConfig.name}]]:[[${entityConfig.selectQueryParam}]]\n\n',
      'b.njk': '{"self": "{{ uri }}", "n": 1}\n',
    },
    entity: {
      facets: [
        { name: 'about.text', body: 'a.thymeleaf' },
        { name: 'about.json', body: 'b.njk', json: true },
      ],
    },
  });
  expect((await fields('a')).facets).toEqual({ about: { text: 'thing:uri\n', json: { self: `${EX}a`, n: 1 } } });
});

describe('function facets', () => {
  const length = async (uri, { document, entity }) => {
    const { name } = document;
    delete document.name;
    return { entity, uri, length: name.length };
  };

  it('see the shaped node, cannot change it, and fail their document alone', async () => {
    const { orchestrator, fields, found } = await project({
      data: DATA,
      entity: { facets: [{ name: 'size', function: 'length' }] },
      options: { facets: { length } },
    });
    expect(await fields('a')).toEqual({ name: 'A', facets: { size: { entity: 'thing', uri: `${EX}a`, length: 1 } } });
    expect(await orchestrator.indexAll()).toMatchObject({
      status: 'partial',
      failures: [{ key: `${EX}b`, entity: 'thing', code: 'facet_failed', message: expect.stringContaining('"size"') }],
    });
    expect(await found()).toEqual(['a']);
  });

  it('fail if they never answer', async () => {
    const options = { facets: { never: () => new Promise(() => {}) } };
    const { orchestrator } = await project({
      data: DATA,
      entity: { facets: [{ name: 'never', timeout: 20 }] },
      options,
    });
    expect((await orchestrator.indexOne(`${EX}a`)).failures[0].message).toContain('no result in 20 ms');
  });

  it('cost only a warning if they are optional', async () => {
    const { orchestrator } = await project({
      data: DATA,
      entity: { facets: [{ name: 'length', optional: true }] },
      options: { facets: { length } },
    });
    expect(await orchestrator.indexAll()).toMatchObject({
      status: 'succeeded',
      counts: { written: 2 },
      warnings: [{ code: 'facet_skipped', count: 1, key: `${EX}b` }],
    });
  });
});

const ES = { elasticsearch: { url: 'http://127.0.0.1:1' } };
it.each([
  [sparql('SELECT ?a { $u :p ?a }', 'SELECT ?a_b { $u :p ?a_b }'), 'facets.a is both a value and an object'],
  [
    {
      ...sparql('SELECT ?a_b { $u :p ?a_b }', 'SELECT ?a { $u :p ?a }'),
      entities: [0, 1].map((i) => ({ name: `e${i}`, facets: [{ body: `f${i}.sparql.njk` }] })),
    },
    'facets.a is both',
  ],
  [sparql('\nSELECT ?_a { $u :p ?_a }'), 'f0.sparql.njk:2: ?_a does not name a field'],
  [sparql('\n\nSELECT ?a { $u :p }'), 'f0.sparql.njk:3: This is not SPARQL'],
  [sparql('SELECT ?a {\n?uri :p ?a }'), 'f0.sparql.njk:2: This query never uses the URI'],
  [sparql('SELECT ?a { <[[${uri}]]> :p ?a }'), 'is plain text in this file'],
  [{ config: ES, entity: { facets: [{ name: 'a', path: '/i/_doc/{{uri}}' }] } }, 'a path is not a template'],
  [sparql('ASK { $u :p ?a }'), 'not a SELECT'],
  [{ files: { 't.njk': '' }, entity: { facets: [{ body: 't.njk' }] } }, 'template facets need a name'],
  [{ files: { 't.njk': '' }, entity: { facets: [{ name: 'a..b', body: 't.njk' }] } }, 'cannot be the name'],
  [
    { files: { 't.njk': '' }, entity: { facets: [{ name: 'a', body: 't.njk', array: true }] } },
    'not an option of template facets',
  ],
  [
    { files: { 't.njk': '{\n"a": b}' }, entity: { facets: [{ name: 'a', body: 't.njk', json: true }] } },
    't.njk:2: This is not valid JSON',
  ],
  [{ entity: { facets: [{ name: 'a' }] } }, 'no facet function "a"'],
  [{ options: { facets: { a: () => 1 } } }, 'no entity uses the facet function'],
  [{ entity: { facets: [{ name: 'a', path: '/i/_search' }] } }, 'none is configured'],
  [
    { config: ES, entity: { facets: [{ name: 'a', method: 'post', path: '/i/_doc/<DOCUMENT_ID>' }] } },
    'would change documents',
  ],
  [
    {
      config: ES,
      files: { 'b.json.njk': '{\n"a": 1,\n}' },
      entity: { facets: [{ name: 'a', path: '/i/_search', body: 'b.json.njk' }] },
    },
    'b.json.njk:3',
  ],
])('refuses wrong facets at start (%#)', async (description, message) => {
  expect(await startError(description)).toMatchObject({
    line: expect.any(Number),
    message: expect.stringContaining(message),
  });
});

it.each([
  ['a.b', 1],
  ['list.id', [1, 2]],
  ['a.x.y', 3],
  ['a.none', undefined],
  ['a.b,list.i*', { a: { b: 1 }, list: [{ id: 1 }, { id: 2 }] }],
  ['**.c', { a: { c: 2 }, list: [{ c: 4 }] }],
  ['-list,-a.c', { a: { b: 1, 'x.y': 3 } }],
])('applies filter_path=%s', (parameter, result) => {
  expect(new FilterPath(parameter).apply({ a: { b: 1, c: 2, 'x.y': 3 }, list: [{ id: 1, c: 4 }, { id: 2 }] })).toEqual(
    result,
  );
});
