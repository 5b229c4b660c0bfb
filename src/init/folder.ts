import { lstatSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { displayPath, isFile } from '../config/resources.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { slug } from './entity.js';

const JSON_SCHEMA = fileURLToPath(new URL('../../config.schema.json', import.meta.url));
/** A file further up is no part of the project, and would not move with it. */
const FAR = /^(?:\.\.\/){3}/;

/** The place of a new configuration, and of the files beside it. */
export class Folder {
  readonly config: string;
  private readonly path: string;
  /** Empty for the usual name. */
  private readonly stem: string;
  private readonly written: string[] = [];
  private firstMade: string | undefined;

  constructor(config: string) {
    this.config = resolve(config);
    this.path = dirname(this.config);
    this.stem = parse(config).name.replace(/^config$/, '');
  }

  /** Starts the names of its indices. Two projects that shared one would remove each other's documents. */
  get project(): string {
    return slug(this.stem || basename(basename(this.path) === 'config' ? dirname(this.path) : this.path));
  }

  /** The path of a file that belongs to this configuration alone. */
  beside(name: string): string {
    return join(this.path, this.stem ? `${this.stem}.${name}` : name);
  }

  /** How the configuration names a file. */
  refer(file: string): string {
    const near = relative(this.path, file).replaceAll(sep, '/');
    const leavesNothing = resolve(this.path, /^(?:\.\.\/)*/.exec(near)?.[0] ?? '') === parse(this.path).root;
    return FAR.test(near) || (near.startsWith('../') && leavesNothing) ? file : near;
  }

  /** The JSON Schema for editors, if the package is installed in the project. */
  get jsonSchema(): string | undefined {
    const path = this.refer(JSON_SCHEMA);
    return !isAbsolute(path) && /^[\w@+./-]+$/.test(path) && isFile(JSON_SCHEMA) ? path : undefined;
  }

  /** A link that leads nowhere counts as a file. */
  requireAbsent(file: string, remedy = 'Move it away, or choose another name with --config FILE.'): void {
    let exists: boolean;
    try {
      exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
    } catch (error) {
      throw unwritable(file, error);
    }
    if (exists)
      throw new OrchestratorError(
        'request_invalid',
        `${displayPath(file)} exists, and init overwrites nothing.`,
        remedy,
      );
  }

  create(file: string, text: string): void {
    try {
      this.firstMade ??= mkdirSync(this.path, { recursive: true });
      writeFileSync(file, text, { flag: 'wx' });
      this.written.push(file);
    } catch (error) {
      this.requireAbsent(file);
      throw unwritable(file, error);
    }
  }

  /** Removes what `create` made. */
  undo(): void {
    for (const file of this.written.splice(0)) rmSync(file, { force: true });
    try {
      for (let made = this.path; this.firstMade && made.startsWith(this.firstMade); made = dirname(made))
        rmdirSync(made);
    } catch {
      // Somebody else has put a file in it.
    }
  }
}

function unwritable(file: string, error: unknown): OrchestratorError {
  const remedy = 'Run init in a folder that you can write to, or name one with --config FILE.';
  return new OrchestratorError(
    'request_invalid',
    `${displayPath(file)} cannot be written: ${messageOf(error)}.`,
    remedy,
  );
}
