import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterAll, describe, expect, it } from 'vitest';
import { EmbeddedTarget } from '../../src/targets/embedded/target.js';
import { targetContract } from './contract.js';
import { definitionOf, draft, find, put, searchIn } from './support.js';

describe('the embedded target', () => {
  const root = mkdtempSync(join(tmpdir(), 'embedded-target-'));
  const opened: EmbeddedTarget[] = [];
  const targetIn = (folder: string): EmbeddedTarget => {
    const target = new EmbeddedTarget(join(root, folder));
    opened.push(target);
    return target;
  };
  afterAll(async () => {
    for (const target of opened) await target.close();
    rmSync(root, { recursive: true });
  });

  const shared = targetIn('contract');
  targetContract(() => shared);

  it('creates no file until something is written', async () => {
    const target = targetIn('lazy');
    const index = target.index(definitionOf({}));
    index.seal(draft('a'));
    expect(await index.live()).toBeUndefined();
    expect(await find(index)).toEqual([]);
    expect(existsSync(join(root, 'lazy'))).toBe(false);
  });

  it.each([
    ['Rivières', 'RIVIERES'],
    ['Rivieres', 'rivie\u0300res'],
    ['Ποταμός', 'ΠΟΤΑΜΟΣ'],
    ['ﬁle', 'file'],
    ['한국의 강', '한국'],
    ['भारत की नदियाँ', 'नदियाँ'],
  ])('finds %s by %s', async (note, text) => {
    const index = shared.index(definitionOf({}));
    await put(index, [draft('a', { note }), draft('b', { note: 'other' })]);
    expect(await find(index, text)).toEqual(['a']);
  });

  it('ranks the closer match first', async () => {
    const index = shared.index(definitionOf({}));
    await put(index, [draft('a', { note: 'rivers and a great many other things' }), draft('b', { note: 'rivers' })]);
    const { hits } = await searchIn([index], { q: 'rivers', limit: 1 });
    expect(hits.map(({ id }) => id)).toEqual(['b']);
  });

  it('loses no write when processes open a new file together', { timeout: 60_000 }, async () => {
    const script = fileURLToPath(new URL('embedded-writer.ts', import.meta.url));
    const write = (prefix: string): Promise<unknown> =>
      promisify(execFile)(process.execPath, ['--import', 'tsx', script, join(root, 'processes'), prefix]);
    await Promise.all(['a', 'b', 'c'].map(write));
    expect(
      (await searchIn([targetIn('processes').index({ ...definitionOf({}), name: 'shared' })], { limit: 0 })).total,
    ).toBe(300);
  });

  it('refuses a file of a newer format', async () => {
    mkdirSync(join(root, 'newer'));
    const sql = new DatabaseSync(join(root, 'newer', 'index.sqlite'));
    sql.exec('PRAGMA user_version = 99');
    sql.close();
    await expect(targetIn('newer').index(definitionOf({})).open()).rejects.toMatchObject({
      code: 'target_unavailable',
      message: expect.stringContaining('format 3'),
    });
  });

  it('names a damaged file, and works once that is deleted', async () => {
    const file = join(root, 'damaged', 'index.sqlite');
    mkdirSync(join(root, 'damaged'));
    writeFileSync(file, 'not a database'.repeat(100));
    const index = targetIn('damaged').index(definitionOf({}));
    await expect(index.open()).rejects.toMatchObject({ code: 'target_unavailable', file });
    rmSync(file);
    expect(await put(index, [draft('a')])).toEqual([[]]);
  });

  it('does not reopen after close', async () => {
    const target = targetIn('closed');
    await target.close();
    await expect(target.index(definitionOf({})).open()).rejects.toMatchObject({ code: 'closed' });
  });
});
