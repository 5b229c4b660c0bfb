import { randomUUID } from 'node:crypto';
import { type Position, type Snapshot, START } from './copy.js';
import type { Link } from './link.js';

/** A process that dies in its turn holds the others up for this long. A slower one only has to try again. */
const TURN_MS = 3000;
const ID_LENGTH = START.id.length;

/*
 * `state` is a hash with the position of the last entry, the number of entries that were cut off, and the snapshot.
 * `log` is a list. An entry has the id of the one before it, its own id, and a changeset.
 */
const COMMON = `
  local state, log, turn = KEYS[1], KEYS[2], KEYS[3]
  local count, id, writer = tonumber(ARGV[1]), ARGV[2], ARGV[3]
  local head = redis.call('HMGET', state, 'count', 'id', 'cut', 'format')
  local last, lastId, cut = tonumber(head[1] or 0), head[2] or '${START.id}', tonumber(head[3] or 0)
  local function following()
    return count >= cut and count < last and string.sub(redis.call('LINDEX', log, count - cut), 1, ${2 * ID_LENGTH}) or ''
  end
  local function isInLog()
    return (count == last and id == lastId) or string.sub(following(), 1, ${ID_LENGTH}) == id
  end
  local function endTurn()
    if redis.call('GET', turn) == writer then redis.call('DEL', turn) end
  end`;

const READ = `${COMMON}
  if head[4] and head[4] ~= ARGV[4] then return {'format', head[4]} end
  if count < cut then return {'behind'} end
  if not isInLog() then return {'lost'} end
  if writer ~= '' then
    if (redis.call('GET', turn) or writer) ~= writer then return {'taken'} end
    redis.call('SET', turn, writer, 'PX', ${TURN_MS})
  end
  return {'entries', redis.call('LRANGE', log, count - cut, -1)}`;

const APPEND = `${COMMON}
  endTurn()
  local entry = ARGV[5]
  if entry == '' then return {1} end
  if following() == string.sub(entry, 1, ${2 * ID_LENGTH}) then return {1} end
  if count ~= last or id ~= lastId then return {0} end
  redis.call('RPUSH', log, entry)
  redis.call('HMSET', state, 'count', count + 1, 'id', string.sub(entry, ${ID_LENGTH + 1}, ${2 * ID_LENGTH}), 'format', ARGV[4])
  return {1, redis.call('HINCRBY', state, 'grown', #entry), tonumber(redis.call('HGET', state, 'bytes') or 0)}`;

/** The entries since the snapshot before stay, so that a copy which is a little behind need not be loaded anew. */
const SAVE = `${COMMON}
  local before = tonumber(redis.call('HGET', state, 'base') or 0)
  if count <= before or not isInLog() then return 0 end
  redis.call('HMSET', state, 'base', count, 'baseId', id, 'rows', ARGV[5], 'sequences', ARGV[6], 'bytes', ARGV[7], 'grown', 0, 'cut', before)
  redis.call('LTRIM', log, before - cut, -1)
  return 1`;

export interface Entry {
  position: Position;
  changes: Buffer;
}

export type Reading =
  | { kind: 'entries'; entries: Entry[] }
  /** What follows the position has been cut off; the log never had it; another process has the turn. */
  | { kind: 'behind' | 'lost' | 'taken' }
  | { kind: 'format'; format: number };

/** The changes to a shared database in their one order, after a snapshot, in Valkey or Redis. */
export class Log {
  private readonly writer = randomUUID();

  constructor(
    private readonly link: Link,
    private readonly format: number,
  ) {}

  /** The entries after a position. `takesTurn` keeps other writers waiting until `append`. */
  async read(after: Position, takesTurn: boolean): Promise<Reading> {
    const [given, rest] = await this.call<[Buffer, unknown]>(READ, after, takesTurn ? this.writer : '');
    const kind = String(given) as Reading['kind'];
    if (kind === 'format') return { kind, format: Number(String(rest)) };
    if (kind !== 'entries') return { kind };
    const entries = (rest as Buffer[]).map((entry, i) => ({
      position: { count: after.count + i + 1, id: entry.toString('latin1', ID_LENGTH, 2 * ID_LENGTH) },
      changes: entry.subarray(2 * ID_LENGTH),
    }));
    return { kind, entries };
  }

  /**
   * Ends the turn, and adds the changes, if any. Gives nothing if the log no longer ends at `after`. `grown` is the
   * size of the entries since the snapshot, and `bytes` that of its rows.
   */
  async append(after: Position, changes: Buffer): Promise<(Entry & { grown: number; bytes: number }) | undefined> {
    const position = changes.length > 0 ? { count: after.count + 1, id: randomUUID() } : after;
    const entry = changes.length > 0 ? Buffer.concat([Buffer.from(after.id + position.id), changes]) : '';
    const [isAdded, grown = 0, bytes = 0] = await this.call<number[]>(APPEND, after, this.writer, entry);
    return isAdded ? { position, changes, grown, bytes } : undefined;
  }

  async saveSnapshot({ rows, sequences, bytes, ...position }: Snapshot & { bytes: number }): Promise<void> {
    await this.call(SAVE, position, '', rows, sequences, bytes);
  }

  async snapshot(): Promise<Snapshot | undefined> {
    const { link } = this;
    const [count, id, rows, sequences] = await link.ask((redis) =>
      redis.hmgetBuffer(link.key('state'), 'base', 'baseId', 'rows', 'sequences'),
    );
    return rows ? { count: Number(String(count)), id: String(id), rows, sequences: String(sequences) } : undefined;
  }

  private call<T>(
    script: string,
    { count, id }: Position,
    writer: string,
    ...rest: (string | number | Buffer)[]
  ): Promise<T> {
    const keys = ['state', 'log', 'turn'].map((name) => this.link.key(name));
    const args = [script, keys.length, ...keys, count, id, writer, this.format, ...rest];
    return this.link.ask((redis) => redis.callBuffer('eval', args)) as Promise<T>;
  }
}
