import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from './cache.js';
import { remove, run } from './process.js';

/** Gives the path of Debian's promtool, unpacked and not installed. The package of conda-forge has only the server. */
export async function fetchPromtool(): Promise<string> {
  const entry = await cached('promtool', async (folder) => {
    // In Debian 12 it has no package of its own.
    await run('apt-get', ['download', 'promtool'], folder).catch(() =>
      run('apt-get', ['download', 'prometheus'], folder),
    );
    for (const archive of readdirSync(folder)) {
      await run('dpkg', ['-x', archive, '.'], folder);
      remove(join(folder, archive));
    }
  });
  return join(entry, 'usr/bin/promtool');
}
