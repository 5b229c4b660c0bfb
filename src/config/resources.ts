import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { messageOf, OrchestratorError, type Place } from '../errors.js';
import { compareText } from '../util/collections.js';
import { missingFileRemedy } from './similar-file.js';

export interface SourceFile {
  /** The path as messages show it. */
  file: string;
  text: string;
}

/** Relative to the working folder where that is shorter to read. */
export function displayPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function readSource(path: string): SourceFile {
  const file = displayPath(path);
  try {
    return { file, text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)) };
  } catch (error) {
    const remedy = 'Make the file readable, and save it as UTF-8.';
    throw new OrchestratorError('config_invalid', `The file cannot be read: ${messageOf(error)}.`, remedy, { file });
  }
}

/** The resource folders. A file in an earlier folder hides the one of the same name in a later folder. */
export class Resources {
  private readonly used = new Set<string>();

  constructor(private readonly folders: readonly string[]) {}

  /** The same folders, with a list of used files of its own. */
  fresh(): Resources {
    return new Resources(this.folders);
  }

  /** A hash of the content of every file that was looked up here, wherever it lies and however its lines end. */
  fingerprint(): string {
    const hash = createHash('sha256');
    for (const path of this.used)
      hash.update(readFileSync(path, 'latin1').replaceAll('\r\n', '\n'), 'latin1').update('\0');
    return hash.digest('hex');
  }

  find(name: string): string | undefined {
    const path = this.folders.map((folder) => resolve(folder, name)).find(isFile);
    if (path) this.used.add(path);
    return path;
  }

  /** `place` is where the file is named. */
  locate(name: string, place: Place): string {
    const path = this.find(name);
    if (!path) throw this.missing(name, place);
    return path;
  }

  read(name: string, place: Place): SourceFile {
    return readSource(this.locate(name, place));
  }

  /** The files that a name or glob stands for; at least one. */
  match(pattern: string, place: Place): string[] {
    const plain = this.find(pattern);
    if (plain) return [plain];
    const byName = new Map<string, string>();
    for (const cwd of this.folders.toReversed()) {
      const names = globSync(pattern, { cwd, absolute: isAbsolute(pattern), expandDirectories: false });
      for (const name of names) byName.set(name, resolve(cwd, name));
    }
    if (byName.size === 0) throw this.missing(pattern, place);
    const paths = [...byName.values()].sort(compareText);
    for (const path of paths) this.used.add(path);
    return paths;
  }

  private missing(name: string, place: Place): OrchestratorError {
    const folders = this.folders.map(displayPath).map((folder) => (folder === '.' ? 'the working folder' : folder));
    return new OrchestratorError(
      'file_missing',
      `No file "${name}" in ${folders.join(' or ')}.`,
      missingFileRemedy(name, this.folders),
      place,
    );
  }
}
