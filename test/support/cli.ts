import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = resolve(ROOT, 'dist/cli/main.js');

/** Starts a program, which is killed if it outlasts the test. */
export function start(command, args, { env, ...options }: any = {}) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = new Promise<any>((done, fail) =>
    child.on('error', fail).on('close', (code) => done({ code, ...output })),
  );
  /** The first match of a pattern in standard output. */
  const printed = (pattern) =>
    new Promise<RegExpExecArray>((done, fail) => {
      const look = () => {
        const match = pattern.exec(output.stdout);
        if (match) done(match);
      };
      child.stdout.on('data', look);
      look();
      ended.then(() => fail(new Error(`It ended without printing ${pattern}: ${output.stdout}${output.stderr}`)));
    });
  return { child, ended, printed };
}

export const startCli = (args, options?) => start(process.execPath, [CLI, ...args], options);
export const cli = (args, options?) => startCli(args, options).ended;
