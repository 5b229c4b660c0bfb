import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { Lease } from '../../src/runs/lease.js';
import { FolderPresence } from '../../src/runs/presence.js';
import { EmbeddedTarget } from '../../src/targets/embedded/target.js';
import { folderWith } from '../support/project.js';
import { definitionOf } from '../targets/support.js';

const TIMING = { lifeMs: 1000, lingerMs: 10 };
const once = (acquire) => acquire();

/** Hosts that share an index but no state folder. `fault` stands between each and the lock. */
function hosts(traits = {}) {
  const target = new EmbeddedTarget(folderWith().folder);
  onTestFinished(() => target.close());
  const { name, lock } = target.index(definitionOf({}));
  const host = () => {
    const presence = Object.assign(new FolderPresence(folderWith().folder), traits);
    onTestFinished(() => presence.close());
    const link = { fault: (send) => send() };
    const through = {
      read: () => lock.read(),
      replace: (revision, value) => link.fault(() => lock.replace(revision, value)),
    };
    return Object.assign(link, { lease: new Lease({ name, lock: through }, presence, TIMING) });
  };
  return [host(), host()];
}

it('refuses another host for as long as the holder renews', async () => {
  const [a, b] = hosts();
  await a.lease.hold('long', once, async () => {
    await sleep(TIMING.lifeMs * 1.5);
    await expect(b.lease.hold('long', once, async () => {})).rejects.toMatchObject({ code: 'index_locked' });
  });
  expect(await b.lease.hold('long', once, async () => 'held')).toBe('held');
});

it('waits for an earlier leader that renews once more before it lets go', async () => {
  const [a, b] = hosts({ isSuccessor: true });
  const earlier = a.lease.hold('long', once, () => sleep(TIMING.lifeMs / 2));
  await sleep(50);
  expect(await b.lease.hold('long', once, async () => 'held')).toBe('held');
  await earlier;
});

it('passes to another host when the holder is cut off, which then may not write', async () => {
  const [a, b] = hosts();
  await a.lease.hold('long', once, async () => {
    // Its clock is a day ahead.
    a.lease.notice((Date.now() + 86_400_000) * 1000);
    await sleep(TIMING.lifeMs / 2);
    await a.lease.confirm();
    a.fault = () => Promise.reject(new Error('unreachable'));
    await b.lease.hold('long', once, async () => {
      expect(b.lease.nextVersion()).toBeGreaterThan(a.lease.nextVersion());
      a.fault = (send) => send();
      await expect(a.lease.confirm()).rejects.toMatchObject({ code: 'index_locked' });
      await b.lease.confirm();
    });
    // The lock is free again, but what this holder read before is no longer safe to write.
    await expect(a.lease.hold('short', once, async () => {})).rejects.toMatchObject({ code: 'index_locked' });
    await expect(a.lease.confirm()).rejects.toMatchObject({ code: 'index_locked' });
  });
});

it('stays with a holder whose renewals arrive but are not answered', async () => {
  const [a] = hosts();
  await a.lease.hold('long', once, async () => {
    a.fault = (send) => send().then(() => Promise.reject(new Error('reset')));
    await sleep(TIMING.lifeMs);
    a.fault = (send) => send();
    await expect(a.lease.confirm()).resolves.toBeUndefined();
  });
});

it('gives another host a turn in a stream of single updates', async () => {
  const [a, b] = hosts();
  let hasHadTurn = false;
  const stream = (async () => {
    while (!hasHadTurn) await a.lease.hold('short', once, () => sleep(5));
  })();
  await sleep(50);
  const turn = b.lease
    .hold('short', once, async () => 'held')
    .finally(() => {
      hasHadTurn = true;
    });
  await expect(turn).resolves.toBe('held');
  await stream;
});
