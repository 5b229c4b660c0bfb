import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { progressLine } from '../../src/cli/progress.js';
import { cli, ROOT, startCli } from '../support/cli.js';
import { faultyStore } from '../support/http.js';
import { EX, folderWith, projectFiles, things } from '../support/project.js';

it('indexes, searches, previews and updates', async () => {
  const { folder: cwd, write } = projectFiles({ data: `${things(2)} :esc a :Thing ; :name "\\u001b[2J red" .` });
  const all = await cli(['index-all', '--json'], { cwd });
  expect([all.code, all.stderr, JSON.parse(all.stdout).counts.written]).toEqual([0, '', 3]);
  expect((await cli(['search', 'thing', '1'], { cwd })).stdout).toBe(`${EX}t1  (thing)\n  Thing 1\n1 hit\n`);
  expect((await cli(['search', 'red'], { cwd })).stdout).toContain('\\u001b[2J red');
  expect(JSON.parse((await cli(['--json', 'preview', `${EX}t1`], { cwd })).stdout)).toMatchObject({
    selected: true,
    document: { name: 'Thing 1' },
  });

  write('data.trig', '');
  expect(await cli(['index-one', `${EX}t1`], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 deleted'),
  });
  expect(await cli(['index-all'], { cwd })).toMatchObject({ code: 1, stdout: expect.stringContaining('--force') });
});

it.each([
  [['index-everything'], 'unknown command'],
  [['index-all', '--limit', 'ten'], 'whole number'],
  [['index-all', '--entity', 'thin'], 'Did you mean "thing"'],
  [['index-one', 'not a uri'], 'not a legal IRI'],
  [['index-all', '--config', 'none.yaml'], 'no configuration file'],
  [['index-all', '--config', 'wrong.yaml'], 'wrong.yaml:2: sparql.ulr: unknown key'],
  [[], 'Usage'],
])('exits 2 for %j', async (args, message) => {
  const { folder } = projectFiles({ files: { 'wrong.yaml': 'sparql:\n  ulr: x' } });
  expect(await cli(args, { cwd: folder })).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

it('refuses to serve beyond loopback without a token', async () => {
  const { code, stdout } = await cli(['serve', '--json'], {
    cwd: projectFiles({ config: { server: { host: '0.0.0.0' } } }).folder,
  });
  expect([code, JSON.parse(stdout).error.code]).toEqual([2, 'config_invalid']);
});

it('runs the example as `npm start` does, prints a search that works, and ends on SIGTERM', async () => {
  const { folder } = folderWith();
  for (const name of ['config', 'templates', 'shapes'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  const args = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
    .scripts.start.split(' ')
    .slice(2);
  const { child, printed, ended } = startCli(args, { cwd: folder, env: { PORT: '0' } });
  const [, url] = await printed(/try: curl '(.*)'/);
  expect(((await (await fetch(url)).json()) as any).total).toBeGreaterThan(0);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining('8 selected, 8 written') });
});

it('logs a pause as one line of JSON, without secrets, whatever the store and the key hold', async () => {
  const store = await faultyStore(':a a :Thing .');
  const { child, ended } = startCli(['index-all'], {
    cwd: projectFiles({ config: { sparql: { url: `${store.url}?key=hunter2`, token: 'sw0rdfish' } } }).folder,
  });
  store.around = () => ({ status: 503, body: 'down\n{"message":"forged"} \x1b[2J Bearer sw0rdfish ?key=hunter2' });
  child.stderr.once('data', () => {
    store.around = (_, answer) => {
      const reply = answer();
      return { ...reply, body: reply.body.replace(`${EX}a"`, `${EX}a\\nFailed: \\u001b[2J"`) };
    };
  });
  const { stdout, stderr } = await ended;
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ level: 'warn', message: 'index-all paused', reason: expect.stringContaining('[redacted]') }]);
  expect(stdout.match(/^Failed: /gm)).toHaveLength(1);
  for (const text of ['hunter2', 'sw0rdfish', '\x1b']) expect(stdout + stderr).not.toContain(text);
});

it('shows progress with the rate and the time left', () => {
  const counts = { selected: 1000, written: 200, unchanged: 45, deleted: 0, skipped: 0, failed: 5 };
  const samples = [
    { ms: 0, done: 0 },
    { ms: 25_000, done: 250 },
  ];
  expect(progressLine({ counts, samples } as any)).toBe(
    '██████░░░░░░░░░░░░░░░░░░ 250/1000  10/s  1 min 15 s left  5 failed',
  );
});
