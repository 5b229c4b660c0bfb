import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it } from 'vitest';
import { faultyStore, listen } from '../support/http.js';
import {
  CONFIG,
  CONSTRUCT,
  type Edit,
  EXHIBITION,
  example,
  MATERIALS,
  PREFIXES,
  SELECT,
  SHAPES,
  WORK,
} from './example.js';

interface Mistake {
  edit: Edit;
  /** A text on the line that is blamed, which is in the edited file. By default, the edit's own. */
  on?: string;
  cause: string;
  cure: string;
  isWarning?: boolean;
}

const FILES = /files: \[config.*/;
const LANGUAGES = '        languages: [en, fr, nl]';
const withFields = (field: string): Edit => [CONFIG, LANGUAGES, `${LANGUAGES}\n        fields:\n          ${field}`];
const mistake = (edit: Edit, cause: string, cure: string, on?: string): Mistake => ({ edit, cause, cure, on });
const doubt = (...given: Parameters<typeof mistake>): Mistake => ({ ...mistake(...given), isWarning: true });

const MISTAKES: Record<string, Mistake> = {
  'a misspelt required key': mistake([CONFIG, 'shacl:', 'shalc:'], 'nearest valid key is "shacl"', 'Write `shacl`'),
  'the key of another program': mistake([CONFIG, 'shacl: shapes', 'shapes: shapes'], 'key is "shacl"', 'Write `shacl`'),
  'a tab': mistake([CONFIG, '        index: museum.objects', '\tindex: museum.objects'], 'with a tab', 'by 8 spaces'),
  'an entity key too far in': mistake(
    [CONFIG, LANGUAGES, `  ${LANGUAGES}`],
    'too far. It belongs to an entity',
    'by 8 spaces',
  ),
  'an entity key too far out': mistake(
    [CONFIG, '        select:', '      select:'],
    'too little. It belongs to an entity',
    'by 8 spaces',
  ),
  'an entity key under a facet': mistake(
    [CONFIG, 'kind.njk', 'kind.njk\n            max_depth: 3'],
    'too far. It belongs to an entity',
    'by 8 spaces',
    'max_depth',
  ),
  'a facet key at the level of its entity': mistake(
    [CONFIG, '            body: templates/kind', '        body: templates/kind'],
    'too little. It belongs to a facet',
    'by 12 spaces',
  ),
  'an entity key under the store': mistake(
    [CONFIG, 'sparql:\n', 'sparql:\n  graphs: [urn:g]\n'],
    'belongs to an entity, not to a store',
    'Move it there',
    'graphs:',
  ),
  'an entity without its dash': mistake(
    [CONFIG, '- name: maker', '  name: maker'],
    'duplicated mapping key',
    'starts with "- "',
  ),
  'a facet that is only a file': mistake(
    [CONFIG, '- body: templates/maker', '- templates/maker'],
    'a facet is keys with values',
    '- body: FILE',
  ),
  'languages without brackets': mistake(
    [CONFIG, '[en, fr, nl]', 'en, fr'],
    'expected a language tag',
    'between [ and ]',
  ),
  'a colon without its space': mistake(
    [CONFIG, 'index: museum.objects', 'index:museum.objects'],
    'not valid YAML',
    'a space after the colon',
  ),
  'an unset variable': mistake(
    [CONFIG, '${PORT:3000}', '${NO_SUCH_PORT}'],
    'NO_SUCH_PORT is not set',
    'give a default',
  ),
  'a URL without a scheme': mistake(
    [CONFIG, FILES, 'url: localhost:3030/ds'],
    'starts with http://',
    'Correct the value',
  ),
  'a file name in the wrong case': mistake(
    [CONFIG, 'object/select', 'object/Select'],
    'No file',
    `Did you mean "${SELECT}"`,
  ),
  'a file name without its extension': mistake(
    [CONFIG, 'construct.sparql.njk', 'construct.rq'],
    'No file',
    `Did you mean "${CONSTRUCT}"`,
  ),
  'a misspelt folder': mistake([CONFIG, 'config/data/', 'config/date/'], 'No file', 'Did you mean "config/data/*.ttl"'),
  'a glob for another syntax': mistake([CONFIG, '*.ttl', '*.nt'], 'No file', 'That folder has: makers.ttl'),
  'a field that is true': mistake(withFields('title: true'), 'takes options, or `false`', 'Remove this', 'title:'),
  'a form without `as`': mistake(withFields('created: date'), 'takes options', '`created: { as: date }`', 'created:'),
  'a misspelt field': mistake(
    withFields('titel: { sort: true }'),
    'no field "titel"',
    'Did you mean "title"',
    'titel:',
  ),
  'an unknown form': mistake(
    withFields('title: { as: string }'),
    'expected one of text',
    'Correct the value',
    'title:',
  ),
  'a misspelt root shape': mistake([CONFIG, 'shapes/Maker', 'shapes/Makers'], 'no node shape', 'Did you mean'),
  'a root shape without a target': mistake(
    [CONFIG, 'shapes/Maker', 'shapes/Size'],
    'has no target',
    'Add sh:targetClass',
  ),

  'an undeclared prefix in a template': mistake(
    [SELECT, 'a museum:Object', 'a foaf:Document'],
    '"foaf:" is not declared',
    'PREFIX foaf: <http://xmlns.com/foaf/0.1/>',
  ),
  'a missing full stop in a query': mistake(
    [EXHIBITION, 'name ;', 'name'],
    'unexpected museum:opened',
    'the end of the one before',
    'museum:opened',
  ),
  'a select with another variable': mistake(
    [SELECT, /\?uri/g, '?object'],
    'but not ?uri',
    '`select_query_param`',
    'SELECT',
  ),
  'a select whose patterns have another variable': mistake(
    [SELECT, '?uri a', '?url a'],
    'selects nothing',
    'bind ?uri',
    'SELECT',
  ),
  'a misspelt variable in a facet': doubt(
    [EXHIBITION, 'SELECT ?latestExhibition_name', 'SELECT ?latestExhibition_nam'],
    'never has a value',
    'Did you mean "latestExhibition_name"',
  ),
  'single braces': mistake([CONSTRUCT, /\{\{ uri \}\}/g, '{ uri }'], 'never uses the URI', 'Write <{{ uri }}>'),
  'a misspelt template variable': mistake(
    [CONSTRUCT, '{{ uri }}', '{{ url }}'],
    '{{ url }} has an undefined value',
    'Write {{ uri }}',
  ),
  '?uri in a construct': mistake([CONSTRUCT, /<\{\{ uri \}\}>/g, '?uri'], 'never uses the URI', 'Write <{{ uri }}>'),
  'a URI without angle brackets': mistake([EXHIBITION, '<{{ uri }}>', '{{ uri }}'], 'In this query', 'between < and >'),
  'Nunjucks in a Thymeleaf file': mistake([WORK, '[[${uri}]]', '{{ uri }}'], 'is plain text', '[[${uri}]]'),
  'http for https in the prefixes of queries': mistake(
    [PREFIXES, 'https://museum', 'http://museum'],
    'namespace <https://museum.example/terms/>',
    'Write <https://museum.example/terms/>',
  ),
  'a wrong namespace in a facet': mistake(
    [WORK, 'dc/terms/>', 'dc/terms#>'],
    'not <http://purl.org/dc/terms#>',
    'Write <http://purl.org/dc/terms/>',
  ),
  'a class in lower case': mistake(
    [SELECT, 'museum:Object', 'museum:object'],
    'selects nothing',
    'Write Object for object',
  ),
  'a construct that matches nothing': mistake(
    [CONSTRUCT, 'WHERE {', 'WHERE { ?x museum:lentTo ?y .'],
    'gives no triple',
    'OPTIONAL',
    'CONSTRUCT',
  ),
  'a misspelt property in a facet': doubt(
    [EXHIBITION, 'museum:shows', 'museum:show'],
    'no property <https://museum.example/terms/show>',
    'Write shows for show',
  ),
  'a link the wrong way round': doubt(
    [EXHIBITION, '?exhibition museum:shows <{{ uri }}> ;', '<{{ uri }}> museum:shows ?exhibition . ?exhibition'],
    'gives no value',
    'direction',
    'SELECT',
  ),
  'LIMIT without an order': doubt(
    [EXHIBITION, /ORDER BY.*\n/, ''],
    'LIMIT without ORDER BY',
    'Put an ORDER BY',
    'LIMIT',
  ),
  SAMPLE: doubt([WORK, 'COUNT(', 'SAMPLE('], 'takes any one value', 'MIN or MAX'),
  'NOW() in a loop of a template': doubt(
    [MATERIALS, 'FILTER(', 'FILTER(YEAR(NOW()) > 0 && '],
    'without a change in the store',
    '`schedule`',
  ),

  'an undeclared prefix in the shapes': mistake(
    [SHAPES, /@prefix skos.*\n/, ''],
    '"skos:" is not declared',
    '@prefix skos: <http://www.w3.org/2004/02/skos/core#> .',
    'skos:Concept',
  ),
  'a missing semicolon in the shapes': mistake(
    [SHAPES, 'museum:Object ;', 'museum:Object'],
    'is missing',
    'the end of one just before',
    'dcterms:identifier',
  ),
  'https in the namespace of SHACL': mistake(
    [SHAPES, 'http://www.w3.org/ns/shacl', 'https://www.w3.org/ns/shacl'],
    'not the namespace of SHACL',
    'Write <http://www.w3.org/ns/shacl#>',
  ),
  'the namespace of XSD without #': mistake(
    [SHAPES, 'XMLSchema#', 'XMLSchema'],
    'not the namespace of xsd:',
    'XMLSchema#>',
  ),
  'a vocabulary without its last slash': mistake(
    [SHAPES, 'dc/terms/>', 'dc/terms>'],
    'not <http://purl.org/dc/terms>',
    'Write <http://purl.org/dc/terms/>',
  ),
  'a misspelt target class': mistake(
    [SHAPES, 'targetClass foaf:Organization', 'targetClass foaf:Organisation'],
    'maker selects nothing',
    'Write Organization for Organisation',
  ),
  'a target class without instances': mistake(
    [SHAPES, 'targetClass foaf:Organization', 'targetClass foaf:Person'],
    'no instance of <http://xmlns.com/foaf/0.1/Person>',
    'foaf/0.1/Organization>',
  ),
  'a nested shape that is not defined': mistake(
    [SHAPES, 'node :Size', 'node :Sise'],
    'not defined',
    'Correct its name',
  ),
  'a misspelt path': doubt([SHAPES, 'foaf:homepage', 'foaf:homePage'], 'no property', 'Write homepage for homePage'),
  'a misspelt SHACL property': doubt([SHAPES, 'sh:maxCount', 'sh:maxcount'], 'is ignored', 'Write sh:maxCount'),
  'a misspelt datatype': doubt([SHAPES, 'xsd:boolean', 'xsd:Boolean'], 'not a datatype', 'Write xsd:boolean'),
  'a property shape without a path': doubt(
    [SHAPES, 'sh:path museum:onDisplay ;', ''],
    'has no sh:path',
    'Add sh:path',
    'xsd:boolean',
  ),
  'broken data': mistake(
    ['config/data/makers.ttl', '"The Heron Press" ;', 'The Heron Press ;'],
    'Parser error',
    'Correct the file',
  ),
};

async function expectOnly({ edit, on = edit[2], cause, cure, isWarning }: Mistake, live = false) {
  const project = example(edit);
  const report = await project.check({ live });
  const found = {
    message: expect.stringContaining(cause),
    remedy: expect.stringContaining(cure),
    ...project.placeOf(edit[0], on),
  };
  expect(report).toMatchObject({
    ok: Boolean(isWarning),
    problems: isWarning ? [] : [found],
    warnings: isWarning ? [found] : [],
  });
  return report;
}

it.each(Object.entries(MISTAKES))('names the cause, cure, file and line of %s, and nothing else', async (_, one) => {
  await expectOnly(one);
});

it('finds that the shape of a select has lost its target', async () => {
  const project = example([SHAPES, 'sh:targetClass museum:Object ;', '']);
  expect((await project.check()).problems).toMatchObject([
    {
      message: expect.stringContaining('No shape targets'),
      remedy: expect.stringContaining('Add sh:targetClass'),
      ...project.placeOf(CONFIG, 'shacl:'),
    },
  ]);
});

async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}`;
}

const answering = (status: number, type: string, body: string) => () =>
  listen(() => ({ status, headers: { 'content-type': type }, body }));
const webPage = answering(200, 'text/html', '<html>Welcome</html>');
const locked = answering(401, 'text/plain', 'No entry for hunter2');
const asHttps = async () => (await faultyStore('')).url.replace('http', 'https');

it.each([
  ['sparql', 'a closed port', closedPort, 'ECONNREFUSED', 'Nothing listens on that port', 'url'],
  ['sparql', 'a web page', webPage, 'with a web page', 'its query endpoint', 'url'],
  ['sparql', 'a wrong dataset', answering(404, 'text/plain', 'Not found'), 'answered 404', '/DATASET/sparql', 'url'],
  [
    'sparql',
    'another service',
    answering(200, 'text/turtle', '<a> <b> <c> .'),
    'without SPARQL results',
    'its query endpoint',
    'url',
  ],
  ['sparql', 'https for http', asHttps, 'did not answer', 'write http:// for https://', 'url'],
  ['sparql', 'a wrong password', locked, 'answered 401', '`user` and `password`', 'password'],
  ['elasticsearch', 'a closed port', closedPort, 'did not answer', 'Nothing listens on that port', 'url'],
  ['elasticsearch', 'a web page', webPage, 'not as Elasticsearch', 'Kibana', 'url'],
  ['elasticsearch', 'https for http', asHttps, 'did not answer', 'write http:// for https://', 'url'],
  ['elasticsearch', 'a wrong password', locked, 'refused the credentials', '`user` and `password`', 'password'],
])('names the cause, cure, file and line where %s has %s', async (name, _, start, cause, cure, option) => {
  const section = `${name}:\n  url: ${await start()}\n  user: me\n  password: hunter2\n`;
  const edit: Edit = [CONFIG, name === 'sparql' ? /^sparql:\n.*\n/m : /^/, section];
  const report = await expectOnly({ edit, cause, cure, on: `  ${option}: h` }, true);
  expect(report.error?.code).toMatch(/_unavailable$/);
  expect(report.servers).toContainEqual(expect.objectContaining({ name, ok: false }));
  expect(JSON.stringify(report)).not.toContain('hunter2');
});
