import { join } from 'node:path';
import { cached } from './cache.js';
import { freePort, LOOPBACK, launch, run, type Server } from './process.js';

const VERSION = '9.1.0';

/** Starts Valkey with an append-only file. With the `port` and `--dir` of an earlier one, it is that one restarted. */
export async function startValkey(args: string[] = [], port?: number): Promise<Server> {
  const entry = await cached(`valkey-${VERSION}`, (folder) =>
    run(
      'micromamba',
      ['create', '-q', '-y', '-p', join(folder, 'env'), '-c', 'conda-forge', `valkey-server=${VERSION}`],
      folder,
    ),
  );
  return launch('valkey', async () => {
    const own = String(port ?? (await freePort()));
    return {
      command: join(entry, 'env/bin/valkey-server'),
      args: ['--bind', LOOPBACK, '--port', own, '--appendonly', 'yes', '--save', '', ...args],
      url: `redis://${LOOPBACK}:${own}`,
      readyLine: 'Ready to accept connections',
    };
  });
}
