import { type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';
const START_TIMEOUT_MS = 240_000;

export interface Server {
  /** The base URL of a search server, the SPARQL query endpoint of a store, or `kafka://host:port`. */
  url: string;
  /** The process that answers requests. Absent when the environment supplied the URL without it. */
  pid?: number;
  stop(): Promise<void>;
}

export interface Launch {
  command: string;
  args: string[];
  options?: Pick<SpawnOptions, 'env' | 'uid' | 'gid'>;
  url: string;
  /** Answers 2xx once the server is usable. */
  readyUrl?: string;
  /** Instead of `readyUrl`, for a server without HTTP: what it prints once it is usable. */
  readyLine?: string;
  /** Where the server writes its process id, if `command` is only its launcher. */
  pidFile?: string;
}

const cleanups: Array<() => void> = [];
let exitHooked = false;

/** Runs `cleanup` when this process ends, by a signal too. Returns a function that cancels it. */
export function atExit(cleanup: () => void): () => void {
  if (!exitHooked) {
    exitHooked = true;
    process.once('exit', () => {
      // Newest first, so that a process is gone before its folder is removed.
      for (const pending of cleanups.reverse()) pending();
    });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
    }
  }
  cleanups.push(cleanup);
  return () => {
    if (cleanups.includes(cleanup)) cleanups.splice(cleanups.indexOf(cleanup), 1);
  };
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/** Starts a command in a process group of its own, so that `kill` also reaches whatever it starts. */
function spawnGroup(command: string, args: string[], options: SpawnOptions) {
  const child = spawn(command, args, { ...options, detached: true });
  const kill = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has ended already.
    }
  };
  const cancel = atExit(kill);
  /** Resolves to what went wrong, or to undefined after a clean exit. */
  const ended = new Promise<string | undefined>((resolve) => {
    child.once('error', (error: NodeJS.ErrnoException) =>
      resolve(error.code === 'ENOENT' ? 'is not installed' : `cannot be started (${error.message})`),
    );
    child.once('close', (code, signal) => resolve(code === 0 ? undefined : `ended with ${signal ?? `status ${code}`}`));
  }).finally(() => {
    kill();
    cancel();
  });
  return { child, ended, kill };
}

function failure(command: string, problem: string, output: string): Error {
  const tail = output.trim().split('\n').slice(-30).join('\n');
  return new Error(`${basename(command)} ${problem}\n${tail}`.trim());
}

/** Runs a command to its end and returns what it printed. */
export async function run(command: string, args: string[], cwd: string): Promise<string> {
  const { child, ended } = spawnGroup(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => {
      output += chunk;
    });
  }
  const problem = await ended;
  if (problem) throw failure(command, problem, output);
  return output;
}

const portsHandedOut = new Set<number>();

export async function freePort(): Promise<number> {
  const probe = createServer();
  await new Promise<void>((resolve, reject) => probe.once('error', reject).listen(0, LOOPBACK, resolve));
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  // A server that is still starting has not bound its port yet, so the system may offer that port again.
  if (portsHandedOut.has(port)) return freePort();
  portsHandedOut.add(port);
  return port;
}

async function answers(url: string): Promise<boolean> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(5_000) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

/** Starts a server in a fresh folder, which `prepare` fills, and waits until it answers. */
export async function launch(name: string, prepare: (folder: string) => Promise<Launch>): Promise<Server> {
  const folder = mkdtempSync(join(tmpdir(), `test-${name}-`));
  const cancel = atExit(() => remove(folder));
  let group: ReturnType<typeof spawnGroup> | undefined;
  // The data is thrown away, so there is nothing for an orderly shutdown to save.
  const stop = async () => {
    if (group?.child.exitCode === null && group.child.signalCode === null) group.kill();
    await group?.ended;
    remove(folder);
    cancel();
  };

  try {
    const { command, args, options, url, readyUrl, readyLine, pidFile } = await prepare(folder);
    const logFile = join(folder, 'console.log');
    const log = openSync(logFile, 'w');
    group = spawnGroup(command, args, { ...options, cwd: folder, stdio: ['ignore', log, log] });
    closeSync(log);

    const died = group.ended.then((problem) => problem ?? 'ended before it answered');
    const deadline = Date.now() + START_TIMEOUT_MS;
    const isReady = () => (readyLine ? readFileSync(logFile, 'utf8').includes(readyLine) : answers(readyUrl ?? url));
    while (!(await isReady())) {
      const problem = Date.now() > deadline ? 'did not answer in time' : await Promise.race([died, sleep(200)]);
      if (problem) throw failure(command, problem, readFileSync(logFile, 'utf8'));
    }
    return { url, pid: pidFile ? Number(readFileSync(pidFile, 'utf8')) : Number(group.child.pid), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
