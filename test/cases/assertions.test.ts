import { describe, expect, it } from 'vitest';
import { differences } from '../../src/cases/differences.js';
import { EX, PREFIXES, thing } from '../support/project.js';
import { about, statuses, suite } from './support.js';

const DATA = `:a a :Thing ; :name "007" ; :size 7.50 ; :tag "1.10", "2024-10-12", "true" ; :title "A"@en ; :secret 1 ;
  :part :p, :q . :p :name "P" ; :colour "red" . :q :name "Q" .`.replace('\n', '');

describe('assertions', () => {
  const HOLDS = {
    'equals: { name: 007 }': true,
    'equals: { name: 7 }': false,
    'equals: { size: 7.50 }': true,
    'equals: { size: "7.5" }': false,
    'equals: { size: 07.5 }': false,
    'equals: { size: 7.5000000000000000001 }': false,
    'equals: { tag: [1.10, 2024-10-12, true] }': true,
    'equals: { tag: [true, 1.10, 2024-10-12] }': false,
    'equals: { name: [007] }': false,
    'equals: { title: { en: A }, part.name: [P, Q], part.1.name: Q }': true,
    'equals: { title: {} }': false,
    'equals: { constructor: x }': false,
    'contains: { tag: [true, 1.10], name: 007, part: { name: Q } }': true,
    'contains: { tag: 1.1 }': false,
    'contains: { name: "00" }': false,
    'absent: [title.fr, part.2, secret, part.colour]': true,
    'absent: part.name': false,
    'absent: name.0': false,
    'absent: title.0.en': false,
    'absent: part.name.1': false,
    'absent: [name.1, secret.0]': true,
    'equals: { name.0: 007, part.name.1: Q }': true,
    'count: { tag: 3, name: 1, title.fr: 0 }': true,
    'count: { part: 1 }': false,
    'warnings: []': true,
    'warnings: [shape_broken]': false,
    'selected: true': true,
    'selected: false': false,
    'error: validation_failed': false,
  };

  it('hold or fail by what was written, whatever YAML would make of it', async () => {
    const cases = Object.keys(HOLDS).map((text) => about(JSON.stringify(text), `expect: { ${text} }`));
    const report = await suite(DATA, cases).run();
    expect(Object.fromEntries(report.cases.map(({ name, status }) => [name, status === 'passed']))).toEqual(HOLDS);
  });

  it('expect the URI to be selected, and tell why it is not', async () => {
    const { cases } = await suite(':a a :Other ; :name "A" .', [about('x', 'expect: { equals: { name: A } }')]).run();
    expect(cases[0]).toMatchObject({ line: 3, differences: [{ path: '(selected)', expected: true, actual: false }] });
    expect(cases[0].notes.join()).toContain(`It is a <${EX}Other>`);
  });

  it('take an expected error or warning, and fail on an error that is not expected', async () => {
    const cases = [
      about('expected', 'entity: strict, expect: { error: validation_failed }'),
      about('another', 'entity: strict, expect: { error: facet_failed }'),
      about('unexpected', 'entity: strict, expect: { selected: true }'),
      about('warned', 'entity: thing, expect: { warnings: shape_broken }'),
      about('unwarned', 'entity: thing, expect: { warnings: [] }'),
    ];
    const entities = [{}, { name: 'strict', index: 'strict', validate: 'reject' }];
    const report = await suite(':a a :Thing ; :name "A", "B" .', cases, { entities }).run();
    expect(statuses(report)).toEqual(['passed', 'failed', 'failed', 'passed', 'failed']);
    expect(report.cases[2].error?.code).toBe('validation_failed');
  });
});

it.each([
  [{ a: { b: 1 } }, { a: { b: '1' } }, [{ path: 'a.b', message: 'differs', expected: 1, actual: '1' }]],
  [{ a: [1, 2] }, { a: [2, 1] }, [{ path: 'a', message: 'is in another order', expected: [1, 2], actual: [2, 1] }]],
  [{ a: [1] }, { a: 1 }, [{ path: 'a', message: 'is one value, not an array', expected: [1], actual: 1 }]],
  [{ a: 1 }, { a: [1] }, [{ path: 'a', message: 'is an array, not one value', expected: 1, actual: [1] }]],
  [{ a: [2, 3] }, { a: [1, 2, 3] }, [{ path: 'a.0', message: 'is not expected', actual: 1 }]],
  [{ a: [{ b: 1 }] }, { a: [{}] }, [{ path: 'a.0.b', message: 'is missing', expected: 1 }]],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, []],
])('tells how %j differs from %j', (expected, actual, found) => {
  expect(differences('', expected, actual)).toEqual(found);
});

describe('a wrong case', () => {
  it.each([
    ['entity: thing', 'asserts nothing', 'Under `expect`'],
    ['expect: {}', 'asserts nothing', 'Under `expect`'],
    ['expect: true', 'expected keys with values', 'docs/cases.md'],
    ['expect: { equals: {} }', 'at least one entry', 'docs/cases.md'],
    ['expect: { contains: { tag: [] } }', 'asserts nothing', 'docs/cases.md'],
    ['expect: { equals: { name: } }', 'a value is required', 'Add it'],
    ['expect: { equal: { name: A } }', 'expect.equal: unknown key', 'Did you mean "equals"?'],
    ['expect: { absent: [nmae] }', 'could never fail', 'Did you mean "name"?'],
    ['expect: { count: { part.nam: 0 } }', 'could never fail', 'fields of "part"'],
    ['expect: { absent: colour }', 'could never fail', 'The fields are'],
    ['expect: { absent: name.en }', 'could never fail', 'plain values'],
    ['expect: { absent: title.EN }', 'could never fail', 'lower case'],
    ['expect: { absent: _orchestrator }', 'could never fail', 'The fields are'],
    ['expect: { document: cases.yaml }', '.json file', 'docs/cases.md'],
    ['expect: { error: facet_failed, absent: name }', 'no document', 'one or the other'],
    ['entity: thin, expect: { selected: true }', 'not among the entities', 'Did you mean "thing"?'],
    ['stores: { x: { turtle: "#" } }, expect: { selected: true }', 'not among the named stores', 'There are no'],
    ['facets: { views: 1 }, expect: { selected: true }', 'not among the Elasticsearch', 'There are no'],
    ['data: gone.ttl, expect: { selected: true }', 'No file "gone.ttl"', 'folder of the case file'],
    ['turtle: ":a :b", expect: { selected: true }', 'not Turtle', 'prefixes'],
  ])('is refused with file, line and remedy: %s', async (rest, message, remedy) => {
    const [fault] = await suite(DATA, [about('good', 'expect: { selected: true }'), about('bad', rest)]).faults();
    expect(fault).toMatchObject({
      file: expect.stringContaining('cases.yaml'),
      line: 4,
      message: expect.stringContaining(message),
      remedy: expect.stringContaining(remedy),
    });
  });

  it('cannot deny a value that documents have under another key', async () => {
    const REAL = {
      identifier: '"dcterms_identifier"',
      postalCode: '"zip"',
      rdfs_comment: '"note"',
      'home.street': '"home_street"',
      'part.size': '"part.bulk"',
      'part.name': '"part.label"',
    };
    const paths = [
      '<http://purl.org/dc/terms/identifier>',
      '<urn:x:identifier>',
      ':postalCode',
      'rdfs:comment',
      ':comment',
      '(:home :street)',
    ];
    const shapes = `${thing(...paths.map((path) => `sh:path ${path}`), 'sh:path :part ; sh:node [ sh:property [ sh:path :size ] ]')}`;
    const fields = {
      postalCode: { name: 'zip' },
      rdfs_comment: { name: 'note' },
      part: { label: ':name' },
      'part.size': { name: 'bulk' },
      x_identifier: false,
    };
    const data =
      ':a a :Thing ; <urn:x:identifier> 1 ; :postalCode 2 ; :home [ :street 3 ] ; :part [ :size 4 ; :name "P" ] .';
    const cases = [about('x', `expect: { absent: [x_identifier, home, ${Object.keys(REAL)}] }`)];
    const faults = await suite(data, cases, { shapes, entity: { fields } }).faults();
    expect(faults.map(({ remedy }) => remedy)).toEqual(Object.values(REAL).map((key) => expect.stringContaining(key)));
  });

  it('cannot take a misspelt URI for a draft', async () => {
    const [fault] = await suite(':b a :Thing .', [about('x', 'expect: { selected: false }')]).faults();
    expect(fault.message).toContain('does not mention this URI');
  });

  it('is found in a block of Turtle, also with a BOM and CRLF', async () => {
    const project = suite('', []);
    const text = (last) =>
      `\ufeffturtle: |\n  ${PREFIXES}\n  :a a :Thing .\ncases:\n  - name: x\n    uri: ${EX}a\n    turtle: |\n      :a :size 1 .\n      ${last}\n    expect: { equals: { name: "A\\nB" } }\n`.replaceAll(
        '\n',
        '\r\n',
      );
    project.write('tests/cases.yaml', text(':a :name """A\n      B""" .'));
    expect(statuses(await project.run())).toEqual(['passed']);
    project.write('tests/cases.yaml', text(':a no:name "A" .'));
    expect(await project.faults()).toMatchObject([{ code: 'rdf_invalid', line: 9 }]);
  });

  it('is reported with all the others, and so is a folder without cases', async () => {
    const project = suite(DATA, [about('x', 'expect: {}'), about('x', 'expect: { selected: true }')]);
    expect((await project.faults()).map(({ line }) => line)).toEqual([3, 4]);
    project.write('empty/notes.txt', '');
    for (const name of ['empty', 'nowhere'])
      expect((await project.faults({ cases: [project.path(name)] }))[0].message).toContain('No cases found');
  });
});
