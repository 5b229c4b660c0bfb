import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, it } from 'vitest';
import { underCi } from './global-setup.js';
import type { ServerName } from './index.js';
import { servers } from './lane.js';

function skip(title: string, reason: string): void {
  // Written directly, because reporters may hold back the console output of a file that passes.
  if (!underCi) process.stderr.write(`SKIPPED "${title}": ${reason}\n`);
  describe(title, () => {
    it('has what it needs to run', (context) => {
      if (underCi) throw new Error(`A suite may not be skipped under CI, but ${reason}`);
      context.skip(reason);
    });
  });
}

/** Declares a suite that needs the named servers. Without them it is skipped, or fails under CI. */
export function describeWith<Name extends ServerName>(
  names: readonly Name[],
  title: string,
  suite: (urls: Record<Name, string>) => void,
): void {
  const urls = {} as Record<Name, string>;
  const reasons: string[] = [];
  for (const name of names) {
    const server = servers?.[name as ServerName];
    if (!server) throw new Error(`"${title}" needs servers, so its file must be named *.live.test.ts`);
    if ('url' in server) urls[name] = server.url;
    else reasons.push(`${name} is unavailable (${server.reason})`);
  }
  if (reasons.length > 0) skip(title, reasons.join('; '));
  else describe(title, () => suite(urls));
}

/** Like `describeWith`, for a suite that also reads the data sets in the folder named by WORKLOADS_DIR. */
export function describeWithWorkloads<Name extends ServerName>(
  names: readonly Name[],
  title: string,
  suite: (urls: Record<Name, string>, workloadsDir: string) => void,
): void {
  const folder = process.env.WORKLOADS_DIR;
  if (!folder) skip(title, 'WORKLOADS_DIR is not set');
  else if (!existsSync(folder)) skip(title, `WORKLOADS_DIR names ${folder}, which does not exist`);
  else describeWith(names, title, (urls) => suite(urls, resolve(folder)));
}

/** Declares a suite that needs a program on the path, and no server. */
export function describeWithProgram(program: string, title: string, suite: () => void): void {
  if (spawnSync(program, ['--version']).error) skip(title, `${program} is not installed`);
  else describe(title, suite);
}
