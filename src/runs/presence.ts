import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Sql } from '../storage/database.js';

const FORGET_AFTER_MS = 24 * 3_600_000;

/** Who this process is, as the owner of runs and locks, and whether another owner is still running. */
export interface Presence {
  readonly id: string;
  /** It has taken the place of other owners, who let go of their locks once they hear of that. */
  readonly isSuccessor?: boolean;
  /** To call before the id is stored. */
  announce(): void;
  of(id: string): 'alive' | 'dead' | 'unknown';
}

/**
 * Each user of a state folder holds a lock on a file of its own, which the system releases however the process ends.
 * A process id would not do: containers reuse them.
 */
export class FolderPresence implements Presence {
  readonly id = randomUUID();
  private readonly folder: string;
  private held: Sql | undefined;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'processes');
  }

  announce(): void {
    if (this.held) return;
    mkdirSync(this.folder, { recursive: true });
    for (const id of readdirSync(this.folder)) {
      const born = statSync(join(this.folder, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - born > FORGET_AFTER_MS && this.of(id) === 'dead') rmSync(join(this.folder, id), { force: true });
    }
    this.held = new DatabaseSync(join(this.folder, this.id), { timeout: 1000 });
    this.held.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  }

  /** `unknown` has ended in order, or uses another state folder. */
  of(id: string): 'alive' | 'dead' | 'unknown' {
    if (!/^[\da-f-]{36}$/.test(id) || !existsSync(join(this.folder, id))) return 'unknown';
    let probe: Sql | undefined;
    try {
      probe = new DatabaseSync(join(this.folder, id), { readOnly: true });
      probe.exec('SELECT 1 FROM sqlite_schema');
      return 'dead';
    } catch {
      return 'alive';
    } finally {
      probe?.close();
    }
  }

  close(): void {
    if (!this.held) return;
    this.held.close();
    rmSync(join(this.folder, this.id), { force: true });
  }
}
