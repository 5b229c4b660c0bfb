import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from './cache.js';
import { run, type Server } from './process.js';
import { startSearchNode } from './search-node.js';

const VERSION = '3.5.0';
const JDK_VERSION = '25';
const HOME = 'env/libexec/opensearch';

/** Installs OpenSearch and the JDK that it comes with. */
export async function fetchOpenSearch(): Promise<{ home: string; javaHome: string }> {
  const entry = await cached(`opensearch-${VERSION}-jdk${JDK_VERSION}`, async (folder) => {
    const packages = [`opensearch=${VERSION}`, `openjdk=${JDK_VERSION}`];
    await run(
      'micromamba',
      ['create', '-q', '-y', '-p', join(folder, 'env'), '-c', 'conda-forge', ...packages],
      folder,
    );
    // The package drops this empty folder, and the server does not start without it.
    mkdirSync(join(folder, HOME, 'plugins'), { recursive: true });
  });
  return { home: join(entry, HOME), javaHome: join(entry, 'env/lib/jvm') };
}

export async function startOpenSearch(): Promise<Server> {
  return startSearchNode({ product: 'opensearch', variablePrefix: 'OPENSEARCH', ...(await fetchOpenSearch()) });
}
