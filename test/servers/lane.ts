import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { inject } from 'vitest';

/** Kept, so that the garbage collector does not close it. */
let lock: unknown;

/**
 * Takes a set of servers for as long as this file's process lives. VITEST_POOL_ID would not do: after an earlier group
 * of files, two processes can have the same one.
 */
async function takeLane() {
  const lanes = inject('lanes');
  for (let lane = 0; lanes && !lock; lane = (lane + 1) % lanes.servers.length) {
    const file = new DatabaseSync(join(lanes.folder, String(lane)));
    try {
      file.exec('BEGIN EXCLUSIVE');
      lock = file;
      return lanes.servers[lane];
    } catch {
      file.close();
      await sleep(10 + Math.random() * 10);
    }
  }
}

/** Missing outside the live project. */
export const servers = await takeLane();
