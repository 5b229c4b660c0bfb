import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { EX, thing } from '../support/project.js';
import { about, statuses, suite } from './support.js';

const THING = ':a a :Thing .';
const VIEWS = { name: 'views', path: '/views/_doc/<DOCUMENT_ID>?filter_path=_source.views' };

it('sends no request, reads no secret and leaves no state', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on('connection', () => connections++);
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}/`;
  const project = suite(THING, [about('x', 'expect: { selected: true }')], {
    config: {
      sparql: { url, user: 'me', password_file: 'no-such-file', contexts: { [url]: url } },
      elasticsearch: { url, api_key_file: 'no-such-file' },
      changes: { kafka: { brokers: host, topic: 'changes' } },
    },
    entity: { facets: [VIEWS, { body: 'far.sparql.njk', optional: true }] },
    files: {
      'far.sparql.njk': `SELECT ?far { SERVICE <${url}> { <{{ uri }}> :far ?far } }`,
      'remote.jsonld': JSON.stringify({ '@context': url }),
      'remote.yaml': `cases:\n${about('x', 'data: remote.jsonld, expect: { selected: true }')}`,
    },
  });
  const report = await project.run();
  expect(statuses(report)).toEqual(['passed']);
  expect(report.cases[0].notes).toEqual([
    expect.stringContaining('"views" is left out'),
    expect.stringContaining('no SERVICE'),
  ]);
  expect((await project.faults({ cases: [project.path('remote.yaml')] }))[0].message).toContain('is not fetched');
  expect(connections).toBe(0);
  expect(existsSync(project.path('state'))).toBe(false);
});

it('needs the variables of documents, and none of servers', async () => {
  const cases = [about('x', 'expect: { selected: true }')];
  const config = {
    sparql: { url: '${UNSET_SCHEME}://${UNSET_HOST}:${UNSET_PORT}${UNSET_PATH}', read_timeout: '${UNSET_TIME}' },
    'elasticsearch.url': '${UNSET_FIRST:${UNSET_URL}}/search',
    server: { port: '${UNSET_PORT}', token: '${UNSET_TOKEN}' },
    changes: { kafka: { brokers: '${UNSET_BROKERS}', topic: 't', mechanism: '${UNSET_SASL}', tls: '${UNSET_TLS}' } },
  };
  expect(statuses(await suite(THING, cases, { config }).run())).toEqual(['passed']);
  const [fault] = await suite(THING, cases, { config, entity: { graphs: '${UNSET_URL}/graph' } }).faults();
  expect(fault.message).toContain('UNSET_URL is not set');
});

it("keeps each case's data from the others, and from the configured files", async () => {
  const cases = [
    about('inline', 'turtle: ":a :tag \'x\' .", expect: { equals: { tag: [x] } }'),
    about('file', 'data: "*.jsonld", expect: { equals: { tag: [y] } }'),
    about('neither', 'expect: { absent: tag }'),
  ];
  const files = { 'tests/y.jsonld': JSON.stringify({ '@id': `${EX}a`, [`${EX}tag`]: 'y' }) };
  const report = await suite(THING, cases, { files, data: ':a :tag "configured" .' }).run();
  expect(statuses(report)).toEqual(['passed', 'passed', 'passed']);
});

it('gives each named store its own data, and says when one has none', async () => {
  const cases = [
    about('given', 'stores: { words: { data: words.ttl } }, expect: { equals: { facets.word: far } }'),
    about('not given', 'expect: { absent: facets.word }'),
  ];
  const report = await suite(`${THING} :a :word "near" .`, cases, {
    config: { stores: { words: { url: '${UNSET_URL}' } } },
    entity: { facets: [{ body: 'word.sparql.njk', store: 'words' }] },
    files: { 'word.sparql.njk': 'SELECT ?word { <{{ uri }}> :word ?word }', 'tests/words.ttl': ':a :word "far" .' },
  }).run();
  expect(statuses(report)).toEqual(['passed', 'passed']);
  expect(report.cases.map(({ notes }) => notes)).toEqual([[], [expect.stringContaining('"words" was asked')]]);
});

it('keeps to `graphs`, with a hint for plain Turtle', async () => {
  const cases = [
    about('TriG', 'turtle: ":g { :a a :Thing } :h { :a :size 1 }", expect: { absent: size }'),
    about('Turtle', `turtle: "${THING}", expect: { selected: true }`),
  ];
  const report = await suite('', cases, { entity: { graphs: [`${EX}g`] } }).run();
  expect(statuses(report)).toEqual(['passed', 'failed']);
  expect(report.cases[0].notes).toEqual([]);
  expect(report.cases[1].notes[0]).toContain(`TriG: <${EX}g> {`);
});

it('takes facets from the case, then from their functions, and else leaves them out', async () => {
  const entity = { facets: [VIEWS, { name: 'own.key', function: 'key' }, { name: 'code' }] };
  const options = { facets: { key: (uri) => uri.at(-1) } };
  const given = 'facets: { views: 150, own.key: b, code: 007 }, expect: { document: given.json }';
  const cases = [about('given', given), about('not given', 'expect: { equals: { facets: { own: { key: a } } } }')];
  const facets = { views: 150, own: { key: 'b' }, code: '007' };
  const files = { 'tests/given.json': JSON.stringify({ '@id': `${EX}a`, '@type': ['Thing'], facets }) };
  const project = suite(THING, cases, { entity, options, files });
  const report = await project.run();
  expect(statuses(report)).toEqual(['passed', 'passed']);
  expect(report.cases.map(({ notes }) => notes.length)).toEqual([0, 2]);
  expect((await project.faults({ facets: { kye: () => 1 } }))[0].message).toContain('no entity uses');
  const [fault] = await suite(THING, [about('x', 'expect: { absent: facets.views }')], { entity }).faults();
  expect(fault.remedy).toContain('Give the facet "views" a value');
});

it('says where the store has rewritten a literal that the document shows', async () => {
  const shapes = thing('sh:path :time ; sh:datatype xsd:duration', 'sh:path :size ; sh:datatype xsd:decimal');
  const data = `${THING} :a :time "PT60M"^^xsd:duration ; :size 1.0 .`;
  const { cases } = await suite(data, [about('x', 'expect: { contains: { time: PT60M } }')], { shapes }).run();
  expect(cases[0].notes).toEqual([expect.stringContaining('"PT60M"^^xsd:duration back as "PT1H"^^xsd:duration')]);
});

it("says that a vendor's dialect cannot run", async () => {
  const withSelect = (pattern) =>
    suite(THING, [about('x', 'expect: { selected: true }')], {
      entity: { select: 'select.sparql.njk' },
      files: { 'select.sparql.njk': `SELECT ?uri { ?uri a :Thing ${pattern} }` },
    });
  const [fault, reason] = await withSelect('; :name ?n . ?n bif:contains "a"').faults();
  expect(fault).toMatchObject({ code: 'query_invalid', file: expect.stringContaining('select.sparql.njk') });
  expect(reason.message).toContain("a vendor's dialect cannot run");
  const [refused] = (await withSelect('FILTER(:custom(?uri))').run()).cases;
  expect(refused).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining("no vendor's dialect") },
  });
  const [unmatched] = (await withSelect('; <http://jena.apache.org/text#query> "a"').run()).cases;
  expect(unmatched.notes[0]).toContain("a vendor's extension");
});
