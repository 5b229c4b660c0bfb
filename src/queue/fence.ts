import { cursorOf, putCursor } from '../changes/queue.js';
import { asError, hasCode, OrchestratorError } from '../errors.js';
import type { Sql, Transactions } from '../storage/database.js';

/** Among the cursors, since it too is one value under a name. */
const NAME = 'leader';

/**
 * The shared database as one leader has it. A lock cannot stop a process that wakes from a pause, so each write also
 * looks whether a later leader has begun.
 */
export class Fence implements Transactions {
  readonly exists = true;
  private readonly raised: Promise<unknown>;
  private isDown = false;

  /** `onDown` hears that this leader can no longer vouch for its runs. The next one sorts them out. */
  constructor(
    private readonly database: Transactions,
    private readonly id: string,
    private readonly onDown: (cause: OrchestratorError) => void,
  ) {
    this.raised = database.write((sql) => putCursor(sql, NAME, id)).catch((error) => this.takeDown(asError(error)));
  }

  read<T>(work: (sql: Sql) => T): Promise<T> {
    return this.database.read(work);
  }

  /** A write that the server did not confirm may have been the end of a run, which would stay `running`. */
  async write<T>(work: (sql: Sql) => T): Promise<T> {
    try {
      return await this.database.write((sql) => {
        this.require(sql);
        return work(sql);
      });
    } catch (error) {
      if (hasCode(error, 'queue_unavailable')) this.takeDown(asError(error));
      throw error;
    }
  }

  writeDurably<T>(work: (sql: Sql) => T): Promise<T> {
    return this.write(work);
  }

  /** Throws unless this is still the leader. */
  async confirm(): Promise<void> {
    await this.raised;
    await this.database.read((sql) => this.require(sql));
  }

  takeDown(cause: OrchestratorError): void {
    if (this.isDown) return;
    this.isDown = true;
    this.onDown(cause);
  }

  private require(sql: Sql): void {
    if (!this.isDown && cursorOf(sql, NAME) === this.id) return;
    const error = new OrchestratorError('interrupted', 'The process that took this no longer leads.', 'Ask again.');
    this.takeDown(error);
    throw error;
  }
}
