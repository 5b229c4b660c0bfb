import type { Json } from '../../util/json.js';
import type { Change } from '../change.js';

/** Brings changes from a store that pushes none. */
export interface Feed {
  /** For the status and the log, and the key of its cursor. */
  readonly name: string;
  /** Works until the signal aborts, and has then let go of everything. If it throws, it is run again after a pause. */
  run(context: FeedContext): Promise<void>;
}

export interface FeedContext {
  signal: AbortSignal;
  /** Returns once the changes are written and searchable, however long that takes. Throws if the signal aborts. */
  apply(changes: Change[]): Promise<void>;
  /** Returns once the changes are stored. Waits while the queue is full. */
  accept(changes: Change[]): Promise<void>;
  /** Stores the wish for a pass over some entities, or all. */
  pass(entities?: string[]): Promise<void>;
  /** What the feed last saved, also in an earlier process. */
  cursor: { read(): Promise<Json | undefined>; save(value: Json): Promise<void> };
  /** When the last index-all began, which is where a feed without a cursor has to start. */
  lastBuild(): Promise<number | undefined>;
  /** Clears the feed's last error from the status. */
  isWell(): void;
  warn(fields: object, message: string): void;
}
