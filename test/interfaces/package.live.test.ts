import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { ROOT, start } from '../support/cli.js';
import { folderWith, projectFiles } from '../support/project.js';

const EXAMPLE = 'node_modules/rdf-index-orchestrator/config/config.yaml';
const PROGRAM = `
import { IndexOrchestrator, type Report } from 'rdf-index-orchestrator';
const orchestrator = await IndexOrchestrator.create('${EXAMPLE}');
const report: Report = await orchestrator.indexAll(true);
// @ts-expect-error The types are real ones.
report.counts.nothing;
console.log(report.counts.written, (await orchestrator.search({ q: 'laiton' })).total);
await orchestrator.close();
`;

async function run(cwd, command, ...args) {
  const { code, stdout, stderr } = await start(command, args, { cwd }).ended;
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} gave ${code}: ${stdout}${stderr}`);
  return stdout;
}

const SOURCES = {
  async 'npm pack'(folder) {
    await run(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', folder);
    const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    return join(folder, `${name}-${version}.tgz`);
  },
  /** A repository of the work tree, which has no dist/, so that installing has to build it. */
  async 'a git URL'(folder) {
    const files = (await run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z'))
      .split('\0')
      .filter(Boolean);
    for (const file of files) cpSync(join(ROOT, file), join(folder, file));
    await run(folder, 'git', 'init', '-q');
    await run(folder, 'git', 'add', '.');
    await run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.org', 'commit', '-qm', 'Copy');
    return `git+${pathToFileURL(folder)}`;
  },
};

it.each(Object.keys(SOURCES))(
  'installed from %s, the command and the typed library index the example',
  async (source) => {
    const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const { folder } = folderWith({ 'package.json': '{ "type": "module" }', 'program.ts': PROGRAM });
    const specifier = await SOURCES[source](folderWith({}, 'source-').folder);
    await run(folder, 'npm', 'install', '--prefer-offline', specifier, `@types/node@${devDependencies['@types/node']}`);

    const report = JSON.parse(
      await run(folder, 'npx', '--no', '--', 'index-orchestrator', 'index-all', '--config', EXAMPLE, '--json'),
    );
    expect(report).toMatchObject({ status: 'succeeded', counts: { written: 8 } });
    await run(
      folder,
      join(ROOT, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      'program.ts',
    );
    expect(await run(folder, process.execPath, 'program.js')).toBe('8 2\n');

    const queue = { queue: { url: 'redis://127.0.0.1:1' }, elasticsearch: { url: 'http://127.0.0.1:1' } };
    const args = ['--no', '--', 'index-orchestrator', 'check', '--config', projectFiles({ config: queue }).file];
    await expect(run(folder, 'npx', ...args)).rejects.toThrow('npm install bullmq@6 ioredis@6');
  },
  300_000,
);
