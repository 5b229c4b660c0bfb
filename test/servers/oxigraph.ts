import { join } from 'node:path';
import { cached } from './cache.js';
import { freePort, LOOPBACK, launch, run, type Server } from './process.js';

const VERSION = '0.5.6';

/** Starts native Oxigraph in memory. conda-forge has its Python binding but not its server, so ours stands in front. */
export async function startOxigraph(): Promise<Server> {
  const entry = await cached(`pyoxigraph-${VERSION}`, (folder) =>
    run(
      'micromamba',
      ['create', '-q', '-y', '-p', join(folder, 'env'), '-c', 'conda-forge', `pyoxigraph=${VERSION}`],
      folder,
    ),
  );
  return launch('oxigraph', async () => {
    const port = await freePort();
    const url = `http://${LOOPBACK}:${port}/query`;
    const args = [join(import.meta.dirname, 'oxigraph.py'), String(port)];
    return { command: join(entry, 'env/bin/python'), args, url, readyUrl: `${url}?query=ASK%7B%7D` };
  });
}
