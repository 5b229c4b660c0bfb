import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { CLI, ROOT, start, startCli } from './cli.js';
import { folderWith } from './project.js';

/** The fenced blocks of a page under docs/, each with the words after its language. */
export function blocksOf(page) {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  return [...text.matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```/gm)].map(([, language, note, body]) => ({
    language,
    note,
    body,
  }));
}

/** Each line in order, where … stands for anything. */
function patternOf(lines) {
  const escaped = (line) => line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*');
  return new RegExp(
    lines
      .trimEnd()
      .split('\n')
      .map((line) => `^${escaped(line)}$`)
      .join('[\\s\\S]*'),
    'm',
  );
}

function patched(text, diff) {
  for (const hunk of diff.split('…\n')) {
    const without = (sign) =>
      hunk
        .split(/(?<=\n)/)
        .flatMap((line) => (line[0] === sign ? [] : line.slice(1)))
        .join('');
    expect(text).toContain(without('+'));
    text = text.replace(without('+'), () => without('-'));
  }
  return text;
}

/**
 * Does what a page tells its reader to do, in a folder that has the package. `sh` is run and must succeed, unless its
 * line says `# exits with N`; `text` is in what it printed; `diff FILE` is applied; any other `LANGUAGE FILE` is
 * written, and `LANGUAGE in FILE` is in that file. `addresses` replaces those of servers. Gives the number of commands.
 */
export async function followPage(page, addresses: Record<string, string>, files = {}) {
  const { folder, write } = folderWith(files, 'docs-');
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/rdf-index-orchestrator'));
  chmodSync(write('bin/npx', `#!/bin/sh\nshift\nexec "${process.execPath}" "${CLI}" "$@"\n`), 0o755);
  const options = { cwd: folder, env: { PATH: join(folder, 'bin') + delimiter + process.env.PATH } };
  const local = (text) => Object.entries(addresses).reduce((all, [from, to]) => all.replaceAll(from, to), text);
  let [printed, commands] = ['', 0];
  let service: ReturnType<typeof startCli> | undefined;

  async function run(line) {
    commands++;
    if (!line.startsWith('curl') && service?.child.kill('SIGINT')) expect((await service.ended).code).toBe(0);
    if (line.endsWith(' serve')) {
      service = startCli(['serve', '--port', '0'], options);
      addresses['http://127.0.0.1:3000'] = (await service.printed(/Serving (\S+)/))[1];
      return;
    }
    const { code, stdout, stderr } = await start('sh', ['-c', local(line)], options).ended;
    expect(code, `${line}\n${stdout}${stderr}`).toBe(Number(/# exits with (\d)/.exec(line)?.[1] ?? 0));
    printed += stdout;
  }

  for (const { language, note, body } of blocksOf(page)) {
    const path = join(folder, note.replace(/^in /, ''));
    if (language === 'sh') {
      printed = '';
      for (const line of body.trim().split('\n')) await run(line);
    } else if (language === 'text') expect(printed).toMatch(patternOf(body));
    else if (note.startsWith('in ')) expect(readFileSync(path, 'utf8')).toContain(body);
    else {
      expect([note !== '', existsSync(path)], `${page} has a block that is not run: ${body}`).toEqual([
        true,
        language === 'diff',
      ]);
      write(
        note,
        Buffer.from(
          language === 'diff' ? patched(readFileSync(path, 'utf8'), body.replace(/^\+.*/gm, local)) : local(body),
        ),
      );
    }
  }
  return commands;
}
