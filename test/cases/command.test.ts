import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCases } from '../../src/index.js';
import { cli, ROOT } from '../support/cli.js';
import { EX, folderWith } from '../support/project.js';
import { about, statuses, suite } from './support.js';

const DATA = ':a a :Thing ; :name "A" .';
const DOCUMENT = { '@id': `${EX}a`, '@type': ['Thing'], name: 'A' };
const read = (path) => readFileSync(path, 'utf8');

describe('update', () => {
  it('writes the documents that are missing, stale or broken, and no other file', async () => {
    const same = `\ufeff${JSON.stringify({ '@context': {}, ...DOCUMENT, _orchestrator: {} })}\r\n`;
    const files = { 'tests/stale.json': '{ "@id": "b", "name": "B" }', 'tests/same.json': same };
    const cases = ['new/missing', 'stale', 'same'].map((name) => about(name, `expect: { document: ${name}.json }`));
    const project = suite(DATA, cases, { files });
    const yaml = read(project.path('tests/cases.yaml'));
    expect(statuses(await project.run())).toEqual(['failed', 'failed', 'passed']);
    const stale = project.write('tests/stale.json', '{\n"@id": "b",\n<<<<<<<');
    expect(await project.faults()).toMatchObject([{ file: stale, line: 3 }]);

    const { written, status } = await project.run({ update: true });
    expect([status, written]).toEqual(['passed', [project.path('tests/new/missing.json'), stale]]);
    expect(written.map((file) => JSON.parse(read(file)))).toEqual([DOCUMENT, DOCUMENT]);
    expect([read(project.path('tests/same.json')), read(project.path('tests/cases.yaml'))]).toEqual([same, yaml]);
    expect((await project.run()).status).toBe('passed');
  });

  it('writes nothing of a case that fails, nor over the document of an earlier case', async () => {
    const cases = [
      about('build', 'turtle: ":a :name \'B\' .", expect: { document: build.json }'),
      about('assertion', 'expect: { document: assertion.json, absent: name }'),
      about('first', 'expect: { document: shared.json }'),
      about('second', 'turtle: ":a :size 1 .", expect: { document: shared.json }'),
    ];
    const report = await suite(DATA, cases, { entity: { validate: 'reject' } }).run({ update: true });
    expect(statuses(report)).toEqual(['failed', 'failed', 'passed', 'failed']);
    expect(report.written.map((file) => JSON.parse(read(file)))).toEqual([DOCUMENT]);
  });

  it("writes nothing if a case is wrong, as one is that takes another's data for its document", async () => {
    const cases = [
      about('good', 'data: data.json, expect: { document: good.json }'),
      about('bad', 'expect: { document: data.json }'),
    ];
    const project = suite(DATA, cases, { files: { 'tests/data.json': '{}' } });
    expect((await project.faults({ update: true }))[0].message).toContain('also sample data');
    expect([existsSync(project.path('tests/good.json')), read(project.path('tests/data.json'))]).toEqual([false, '{}']);
  });
});

describe('a file of another kind', () => {
  it('is not replaced by an expected document, while an empty one is', async () => {
    const others = {
      'package.json': '{ "name": "mine" }',
      'compact.json': `{ "@context": {}, "@id": "${EX}a" }`,
      'expanded.json': `{ "@id": "${EX}a", "${EX}name": "A" }`,
      'graph.json': `{ "@id": "${EX}g", "@graph": [] }`,
      'list.json': '[]',
      'comments.json': '// mine\n{}',
    };
    const files = { ...others, 'empty.json': '\n' };
    const cases = Object.keys(files).map((name) => about(name, `expect: { document: ../${name} }`));
    const project = suite(DATA, cases, { files });
    const faults = await project.faults({ update: true });
    expect(faults.map(({ message }) => /(\w+\.json) is not an expected/.exec(message)?.[1])).toEqual(
      Object.keys(others),
    );
    expect(Object.keys(files).map((name) => read(project.path(name)))).toEqual(Object.values(files));
  });

  it.each(['config.yaml', 'tests/cases.yaml', 'pom.xml'])('is not replaced by a report: %s', async (name) => {
    const project = suite(DATA, [], { files: { 'pom.xml': '<?xml version="1.0"?><project/>' } });
    const junit = project.path(name);
    const before = read(junit);
    expect(await project.faults({ junit })).toMatchObject([{ code: 'request_invalid', file: junit }]);
    expect(read(junit)).toBe(before);
  });
});

describe('the command', () => {
  it('passes the cases of the example, and prints JSON alone', async () => {
    const { code, stdout, stderr } = await cli(['test', '--json'], { cwd: ROOT });
    expect([code, stderr]).toEqual([0, '']);
    expect(JSON.parse(stdout)).toMatchObject({ status: 'passed', counts: { passed: 3, failed: 0 }, written: [] });
  });

  it("exits with 1 for a difference, which it shows, and writes JUnit in which users' text stays text", async () => {
    const project = suite(DATA, [
      about('good', 'expect: { selected: true }'),
      about(String.raw`"<b> & \"c\"\e\0\n]]>"`, 'expect: { equals: { name: "</failure>" } }'),
    ]);
    const { code, stdout } = await cli(['test', '--junit', 'out/junit.xml'], { cwd: project.folder });
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /cases.yaml:4\)\n +name: differs\n +expected: "<\/failure>"\n +actual: +"A"\n\n1 passed, 1 failed/,
    );
    const xml = read(project.path('out/junit.xml'));
    expect(xml).toContain('tests="2" failures="1" errors="0"');
    expect(xml).toContain(String.raw`name="&#60;b&#62; &#38; &#34;c&#34;\u001b\u0000&#10;]]&#62;"`);
    expect(xml).toContain('expected: "&#60;/failure&#62;"');
  });

  it('exits with 2 for a wrong case, and replaces an earlier JUnit file', async () => {
    const project = suite(DATA, [about('x', 'expect: {}')], {
      files: { 'junit.xml': '<?xml version="1.0"?>\n<testsuites/>' },
    });
    const { code, stderr } = await cli(['test', 'tests/cases.yaml', '--junit', 'junit.xml'], { cwd: project.folder });
    expect([code, stderr]).toEqual([2, expect.stringContaining('cases.yaml:3: cases[0]: this case asserts nothing.')]);
    expect(read(project.path('junit.xml'))).toMatch(/errors="1".*<error .*asserts nothing/s);
  });
});

it('passes the example of the manual', async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(read(join(ROOT, 'docs/cases.md'))) ?? [];
  const { folder } = folderWith({ 'example.yaml': example });
  const report = await runCases(join(ROOT, 'config/config.yaml'), { cases: [folder] });
  expect(report.counts).toEqual({ passed: 2, failed: 0 });
});
