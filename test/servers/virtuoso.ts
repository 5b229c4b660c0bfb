import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cached } from './cache.js';
import { freePort, LOOPBACK, launch, remove, run, type Server } from './process.js';

const PROGRAM = 'virtuoso-t';
const PACKAGE = 'virtuoso-opensource-7-bin';

/** Unpacks Debian's package, and those of its dependencies that this system lacks, without installing anything. */
async function unpack(folder: string): Promise<void> {
  const plan = await run('apt-get', ['install', '--simulate', '--no-install-recommends', PACKAGE], folder);
  const missing = plan.match(/(?<=^Inst )\S+/gm) ?? [];
  await run('apt-get', ['download', ...new Set([PACKAGE, ...missing])], folder);
  for (const archive of readdirSync(folder)) {
    await run('dpkg', ['-x', archive, '.'], folder);
    remove(join(folder, archive));
  }
}

async function findProgram(): Promise<{ command: string; env: NodeJS.ProcessEnv }> {
  const installed = process.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, PROGRAM)));
  if (installed) return { command: PROGRAM, env: process.env };

  const entry = await cached(PACKAGE, unpack);
  const libraries = ['lib', 'usr/lib']
    .map((path) => join(entry, path))
    .filter((path) => existsSync(path))
    .flatMap((path) => readdirSync(path).map((architecture) => join(path, architecture)));
  const env = { ...process.env, LD_LIBRARY_PATH: libraries.join(delimiter) };
  return { command: join(entry, 'usr/bin', PROGRAM), env };
}

/** The other limits on answers are the shipped ones, since tests are about them. MaxSortedTopRows is 10,000. */
function settings(sqlPort: number, httpPort: number, maxRows: number): string {
  return `[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
TempStorage = TempDatabase

[TempDatabase]
DatabaseFile = virtuoso-temp.db
TransactionFile = virtuoso-temp.trx

[Parameters]
ServerPort = ${LOOPBACK}:${sqlPort}
DisableUnixSocket = 1
CaseMode = 2
CheckpointInterval = 0
NumberOfBuffers = 60000
MaxDirtyBuffers = 45000
MaxMemPoolSize = 200000000
MaxQueryMem = 2G
VectorSize = 1000
AdjustVectorSize = 0
ThreadsPerQuery = 4
AsyncQueueMaxThreads = 10

[HTTPServer]
ServerPort = ${LOOPBACK}:${httpPort}
ServerRoot = .
DavRoot = DAV
MaxClientConnections = 10
ServerThreads = 10
MaxKeepAlives = 10
KeepAliveTimeout = 10
HTTPThreadSize = 280000
Charset = UTF-8
EnabledGzipContent = 1

[URIQA]
DefaultHost = localhost:8890

[SPARQL]
ResultSetMaxRows = ${maxRows}
MaxQueryCostEstimationTime = 400
MaxQueryExecutionTime = 60
`;
}

/** `maxRows` is the cap on answers, by default the shipped one. */
export async function startVirtuoso(maxRows = 10_000): Promise<Server> {
  const { command, env } = await findProgram();
  return launch('virtuoso', async (folder) => {
    const port = await freePort();
    writeFileSync(join(folder, 'virtuoso.ini'), settings(await freePort(), port, maxRows));
    const url = `http://${LOOPBACK}:${port}/sparql`;
    const args = ['+foreground', '+configfile', 'virtuoso.ini'];
    return { command, args, options: { env }, url, readyUrl: `${url}?query=ASK%7B%7D` };
  });
}
