import { randomBytes, randomUUID } from 'node:crypto';
import * as bullmq from 'bullmq';
import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { Copy } from '../../src/queue/copy.js';
import { Link } from '../../src/queue/link.js';
import { SharedDatabase } from '../../src/queue/shared-database.js';
import { RUNS_FORMAT } from '../../src/runs/format.js';
import { describeWith } from '../servers/suites.js';
import { connect } from './support.js';

const FORMAT = {
  what: 'The test',
  code: 'state_unavailable' as const,
  steps: [
    `CREATE TABLE counter (one INTEGER PRIMARY KEY, count INTEGER, filler BLOB); INSERT INTO counter VALUES (1, 0, NULL);
    CREATE TABLE items (number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE)`,
  ],
};
const count = (sql) => sql.prepare('SELECT count FROM counter').get().count;
const increment = (sql, bytes = 0) =>
  sql.prepare('UPDATE counter SET count = ?, filler = ?').run(count(sql) + 1, randomBytes(bytes));

it('has a primary key in every table of the runs, without which its rows would not be shared', () => {
  const copy = new Copy(RUNS_FORMAT);
  onTestFinished(() => copy.close());
  const query = `SELECT name, (SELECT max(pk) FROM pragma_table_info(own.name)) AS keys FROM sqlite_schema AS own
    WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`;
  const tables = copy.read((sql) => sql.prepare(query).all());
  expect(tables.length).toBeGreaterThan(5);
  expect(tables.filter(({ keys }) => keys === 0)).toEqual([]);
});

describeWith(['valkey'], 'a shared database', ({ valkey }) => {
  function processes() {
    const prefix = randomUUID();
    const losses: number[] = [];
    const open = (format = FORMAT) => {
      const link = new Link(new Redis(valkey, { lazyConnect: true }), bullmq, prefix, valkey);
      const database = new SharedDatabase(link, format, () => losses.push(1));
      onTestFinished(() => void [link.close(), database.close()]);
      return database;
    };
    return { prefix, open, losses, redis: connect(valkey) };
  }

  it('loses no update of many writers and readers, and keeps its log short', async () => {
    const { open, prefix, redis, losses } = processes();
    const idle = open();
    await idle.read(count);
    await Promise.all(
      [open(), open(), open(), open()].flatMap((database) =>
        Array.from({ length: 100 }, async () => {
          const written = await database.write((sql) => increment(sql, 20_000) && count(sql));
          expect(await database.read(count)).toBeGreaterThanOrEqual(written);
        }),
      ),
    );
    expect([await idle.read(count), await open().read(count), losses]).toEqual([400, 400, []]);
    // 16 MB have gone through it.
    expect(await redis.memory('USAGE', `${prefix}:log`, 'SAMPLES', 0)).toBeLessThan(2_000_000);
  });

  it('does a write again if another came in between', async () => {
    const { open, prefix, redis } = processes();
    const [slow, quick] = [open(), open()];
    const log = (slow as any).log;
    const append = log.append.bind(log);
    log.append = async (...args) => {
      log.append = append;
      await redis.del(`${prefix}:turn`);
      await quick.write(increment);
      return append(...args);
    };
    await slow.write(increment);
    expect([await slow.read(count), await quick.read(count)]).toEqual([2, 2]);
  });

  it('takes a write once that is sent twice, and none that throws', async () => {
    const { open } = processes();
    const database = open();
    const log = (database as any).log;
    const call = log.call.bind(log);
    log.call = (...args) => call(...args).then(() => call(...args));
    await database.write(increment);
    await expect(database.write((sql) => increment(sql) && sql.exec('nonsense'))).rejects.toThrow();
    expect([await database.read(count), await open().read(count)]).toEqual([1, 1]);
  });

  it('gives no number twice, also after a snapshot', async () => {
    const { open } = processes();
    const add = (sql) => sql.prepare("REPLACE INTO items (name) VALUES ('a')").run().lastInsertRowid;
    const first = open();
    expect([await first.write(add), await first.write(add)]).toEqual([1, 2]);
    await first.write((sql) => sql.exec('DELETE FROM items'));
    for (let i = 0; i < 3; i++) await first.write((sql) => increment(sql, 600_000));
    expect(await open().write(add)).toBe(3);
  });

  it('refuses another format', async () => {
    const { open } = processes();
    await open({ ...FORMAT, steps: [...FORMAT.steps, 'SELECT 1'] }).write(increment);
    await expect(open().read(count)).rejects.toThrow('has format 2, and this version reads format 1');
  });
});
