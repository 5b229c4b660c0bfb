import { chmodSync, existsSync, mkdirSync, mkdtempSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { atExit, remove, run } from './process.js';

export const isRoot = process.getuid?.() === 0;

function cacheFolder(): string {
  // Under root the search servers run as an unprivileged user, who cannot enter root's home.
  const fallback = join(isRoot ? tmpdir() : join(homedir(), '.cache'), 'rdf-index-orchestrator');
  const folder = resolve(process.env.TEST_SERVERS_CACHE || fallback);
  mkdirSync(folder, { recursive: true, mode: 0o755 });
  // Programs are run from here, and anybody can create a folder in the temporary directory.
  if (statSync(folder).uid !== process.getuid?.()) {
    throw new Error(`${folder} belongs to another user: set TEST_SERVERS_CACHE to a folder of your own`);
  }
  return folder;
}

/**
 * An entry is a link, made only once its folder is full, so an interrupted fetch never looks complete. Renaming the
 * folder instead would break a conda environment, which has its path written into its files.
 */
async function fetchEntry(key: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const link = join(cacheFolder(), key);
  if (existsSync(link)) return realpathSync(link);

  const folder = mkdtempSync(`${link}.`);
  const cancel = atExit(() => remove(folder));
  try {
    chmodSync(folder, 0o755);
    await fill(folder);
    // A link whose folder was deleted would be in the way.
    if (!existsSync(link)) remove(link);
    symlinkSync(basename(folder), link);
  } catch (error) {
    remove(folder);
    // Another process may have finished the same entry first.
    if (!existsSync(link)) throw error;
  } finally {
    cancel();
  }
  return realpathSync(link);
}

const entries = new Map<string, Promise<string>>();

/** Returns the cache's folder for `key`, which `fill` fetches the first time. */
export function cached(key: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const entry = entries.get(key) ?? fetchEntry(key, fill);
  entries.set(key, entry);
  return entry;
}

/** Runs a goal of Maven's dependency plugin. Its version is fixed because Maven's default differs by installation. */
export function mavenDependency(goal: string, properties: Record<string, string>, folder: string): Promise<string> {
  const definitions = Object.entries(properties).map(([name, value]) => `-D${name}=${value}`);
  const plugin = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1';
  return run('mvn', ['--batch-mode', '--quiet', `${plugin}:${goal}`, ...definitions], folder);
}
