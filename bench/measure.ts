import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { atExit, type Server } from '../test/servers/process.js';
import { childrenCpuSeconds, cpuSeconds, peakMegabytes } from './proc.js';

const MEMORY_POLL_MS = 50;
const QUIET = { windowMs: 200, cpuSeconds: 0.04, tries: 15 };

/** Where a command runs, and against which servers. */
export interface Setting {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  store?: Server;
  search?: Server;
}

export interface Usage {
  seconds: number;
  peakMegabytes: number;
  cpu: number;
  storeCpu: number;
  searchCpu: number;
}

/** Starts Node.js, which is killed if it outlasts this process. */
export function startNode(args: string[], { cwd, env, store, search }: Setting) {
  const urls = { SPARQL_URL: store?.url, ELASTICSEARCH_URL: search?.url };
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env, ...urls },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const cancel = atExit(() => child.kill('SIGKILL'));
  return { child, ended: once(child, 'close').finally(cancel) };
}

/** Waits a little for the servers to finish the merges and compilation that the last run left them. */
export async function settle({ store, search }: Setting): Promise<void> {
  const spent = () => (cpuSeconds(store?.pid) || 0) + (cpuSeconds(search?.pid) || 0);
  for (let i = 0; i < QUIET.tries && (store || search); i++) {
    const before = spent();
    await sleep(QUIET.windowMs);
    if (spent() - before <= QUIET.cpuSeconds) return;
  }
}

/** Runs Node.js from start to exit, and watches it from outside. One at a time, since children share a CPU counter. */
export async function measure(args: string[], setting: Setting): Promise<{ usage: Usage; stdout: string }> {
  await settle(setting);
  const clocks = () => [
    performance.now() / 1000,
    childrenCpuSeconds(),
    cpuSeconds(setting.store?.pid),
    cpuSeconds(setting.search?.pid),
  ];
  const before = clocks();
  const { child, ended } = startNode(args, setting);
  let peak = Number.NaN;
  const poll = setInterval(() => {
    peak = peakMegabytes(child.pid) || peak;
  }, MEMORY_POLL_MS);
  const [stdout, stderr, [code, signal]] = await Promise.all([text(child.stdout), text(child.stderr), ended]).finally(
    () => clearInterval(poll),
  );
  const [seconds, cpu, storeCpu, searchCpu] = clocks().map((now, i) => now - before[i]);
  if (code !== 0)
    throw new Error(`${args.join(' ')} ended with ${signal ?? code}\n${(stderr + stdout).slice(0, 4000)}`);
  return { usage: { seconds, peakMegabytes: peak, cpu, storeCpu, searchCpu }, stdout };
}
