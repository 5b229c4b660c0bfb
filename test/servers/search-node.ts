import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRoot } from './cache.js';
import { freePort, LOOPBACK, launch, run, type Server } from './process.js';

const NOBODY = { uid: 65534, gid: 65534 };
const HEAP = '768m';
/** Shipped JVM options that size the heap, or write into the installation, which is shared and read-only. */
const REPLACED_JVM_OPTIONS = /-Xm[sx]|-Xlog|HeapDump|ErrorFile/;

export interface SearchDistribution {
  /** The name of the start script and of the settings file. */
  product: 'opensearch' | 'elasticsearch';
  /** What the start script's environment variables begin with. */
  variablePrefix: string;
  home: string;
  javaHome: string;
  settings?: Record<string, unknown>;
}

/** Starts a single node of OpenSearch or Elasticsearch, which are laid out and configured alike. */
export function startSearchNode(distribution: SearchDistribution): Promise<Server> {
  const { product, variablePrefix, home, javaHome } = distribution;
  return launch(product, async (folder) => {
    const port = await freePort();
    const config = join(folder, 'config');
    const temporary = join(folder, 'tmp');
    const pidFile = join(folder, 'logs', 'pid');
    for (const path of [temporary, join(folder, 'logs')]) mkdirSync(path);
    cpSync(join(home, 'config'), config, { recursive: true });

    const settings = {
      'discovery.type': 'single-node',
      'network.host': LOOPBACK,
      'http.port': port,
      'transport.port': await freePort(),
      'path.data': join(folder, 'data'),
      'path.logs': join(folder, 'logs'),
      'cluster.routing.allocation.disk.threshold_enabled': false,
      ...distribution.settings,
    };
    const yaml = Object.entries(settings).map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`);
    writeFileSync(join(config, `${product}.yml`), yaml.join(''));

    const jvmFile = join(config, 'jvm.options');
    const shipped = readFileSync(jvmFile, 'utf8').split('\n');
    const kept = shipped.filter((line) => !REPLACED_JVM_OPTIONS.test(line));
    // A test run is over before the optimising compiler has earned back its time. The benchmark keeps it.
    if (process.env.VITEST) kept.push('-XX:TieredStopAtLevel=1');
    writeFileSync(jvmFile, [...kept, `-Xms${HEAP}`, `-Xmx${HEAP}`].join('\n'));

    // Both products refuse to run as root.
    if (isRoot) await run('chown', ['-R', `${NOBODY.uid}:${NOBODY.gid}`, folder], folder);

    const url = `http://${LOOPBACK}:${port}`;
    const env = {
      PATH: process.env.PATH,
      LANG: 'C.UTF-8',
      [`${variablePrefix}_JAVA_HOME`]: javaHome,
      [`${variablePrefix}_PATH_CONF`]: config,
      [`${variablePrefix}_TMPDIR`]: temporary,
    };
    return {
      command: join(home, 'bin', product),
      args: ['--pidfile', pidFile],
      options: { env, ...(isRoot ? NOBODY : {}) },
      url,
      readyUrl: `${url}/_cluster/health?wait_for_status=yellow&timeout=1s`,
      pidFile,
    };
  });
}
