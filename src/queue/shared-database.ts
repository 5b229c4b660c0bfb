import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { OrchestratorError } from '../errors.js';
import type { DatabaseFormat, Sql, Transactions } from '../storage/database.js';
import { Copy } from './copy.js';
import type { Link } from './link.js';
import { type Entry, Log } from './log.js';

const TURN_POLL_MS = 3;
/** The log is folded into a new snapshot when it has grown by this, and by as much as the last one had. */
const LEAST_GROWTH_BYTES = 500_000;

/**
 * The SQLite database of a state folder, shared through Valkey or Redis instead, so that the same SQL serves both. Each
 * process keeps a copy, which it brings up to date before every transaction. A write counts once the log has it.
 */
export class SharedDatabase implements Transactions {
  readonly exists = true;
  private readonly log: Log;
  private readonly inTurn = pLimit(1);
  private copy: Copy;
  private loading: Promise<void> | undefined;
  private isLoaded = false;
  private isClosed = false;

  /** `onLoss` hears that the server has come back without some of what it had accepted. */
  constructor(
    private readonly link: Link,
    private readonly format: DatabaseFormat,
    private readonly onLoss: () => void,
  ) {
    this.log = new Log(link, format.steps.length);
    this.copy = new Copy(format);
  }

  /** While the server is away nobody can write, so the copy is as good as anything. */
  async read<T>(work: (sql: Sql) => T): Promise<T> {
    if (this.link.isUp || !this.isLoaded) await this.catchUp(false);
    return this.current.read(work);
  }

  write<T>(work: (sql: Sql) => T): Promise<T> {
    return this.inTurn(async () => {
      for (;;) {
        await this.catchUp(true);
        const copy = this.current;
        const { position } = copy;
        let rehearsed: { result: T; changes: Buffer };
        try {
          rehearsed = copy.rehearse(work);
        } catch (error) {
          await this.log.append(position, Buffer.alloc(0));
          throw error;
        }
        const entry = await this.log.append(position, rehearsed.changes);
        if (!entry) continue;
        if (copy === this.copy && !this.isClosed) {
          this.advance([entry]);
          // If this fails, the next write tries again.
          if (entry.grown > Math.max(LEAST_GROWTH_BYTES, entry.bytes))
            await this.log.saveSnapshot(copy.snapshot()).catch(() => {});
        }
        return rehearsed.result;
      }
    });
  }

  /** How durable a write is depends on the server's `appendfsync`. */
  writeDurably<T>(work: (sql: Sql) => T): Promise<T> {
    return this.write(work);
  }

  close(): void {
    this.isClosed = true;
    this.copy.close();
  }

  private get current(): Copy {
    if (this.isClosed)
      throw new OrchestratorError('closed', `${this.format.what} is closed.`, 'Create a new instance.');
    return this.copy;
  }

  private async catchUp(takesTurn: boolean): Promise<void> {
    for (;;) {
      const copy = this.current;
      const reading = await this.log.read(copy.position, takesTurn);
      if (copy !== this.current) continue;
      if (reading.kind === 'format') throw this.otherFormat(reading.format);
      if (reading.kind === 'entries') {
        this.advance(reading.entries);
        this.isLoaded = true;
        return;
      }
      await (reading.kind === 'taken' ? sleep(TURN_POLL_MS) : this.load(reading.kind === 'lost'));
    }
  }

  /** Another reading may have brought some of them already. */
  private advance(entries: Entry[]): void {
    const { copy } = this;
    for (const { changes, position } of entries)
      if (position.count > copy.position.count) copy.apply(changes, position);
  }

  private load(isLoss: boolean): Promise<void> {
    this.loading ??= this.log
      .snapshot()
      .then((snapshot) => {
        const old = this.current;
        this.copy = new Copy(this.format, snapshot);
        old.close();
        if (isLoss) this.onLoss();
      })
      .finally(() => {
        this.loading = undefined;
      });
    return this.loading;
  }

  private otherFormat(found: number): OrchestratorError {
    const { what, code, steps } = this.format;
    const message = `${what} in ${this.link.label} has format ${found}, and this version reads format ${steps.length}.`;
    return new OrchestratorError(code, message, 'Run the same version everywhere, or choose another `queue.prefix`.');
  }
}
