import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scheduleFeed } from '../../src/changes/feeds/schedule.js';
import { Site } from '../../src/config/site.js';
import { faultyStore } from '../support/http.js';
import { open, project, things } from '../support/project.js';

const eventually = (read) => expect.poll(read, { timeout: 10_000 });

/** Sets the wall clock, which then stands still. Timers run as usual. */
function setClock(time) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(() => void vi.useRealTimers());
}

async function polled() {
  const store = await faultyStore('');
  const made = await project({
    files: { 'poll.sparql.njk': 'SELECT ?uri ?modified { ?uri :modified ?modified }' },
    config: { sparql: { url: store.url }, changes: { polls: [{ query: 'poll.sparql.njk', every: 20 }] } },
  });
  const polls = () => store.queries.filter((query) => query.includes('?modified')).length;
  const nextPolls = async (count) => {
    const from = polls();
    while (polls() < from + count) await sleep(10);
  };
  const add = (name, stamp) => store.update(`INSERT DATA { :${name} a :Thing ; :modified "${stamp}"^^xsd:dateTime }`);
  return { ...made, store, nextPolls, add };
}

it('picks up a change that becomes visible after a poll that its stamp precedes (fault 16)', async () => {
  setClock('2030-05-01T10:00:00Z');
  const { orchestrator, found, nextPolls, add } = await polled();
  await orchestrator.follow();
  await nextPolls(2);
  setClock('2030-05-01T10:01:00Z');
  add('late', '2030-05-01T09:59:00Z');
  add('old', '2030-05-01T11:00:00+02:00');
  await eventually(found).toEqual(['late']);

  await nextPolls(4);
  const { length } = await orchestrator.runs.list();
  await nextPolls(4);
  expect(await orchestrator.runs.list()).toHaveLength(length);
});

it('polls on from where it was before a restart, and shows why it fails', async () => {
  setClock('2030-05-01T10:00:00Z');
  const { orchestrator, file, store, nextPolls, add } = await polled();
  await orchestrator.follow();
  await nextPolls(2);
  await orchestrator.close();
  add('meanwhile', '2030-05-02T10:00:00Z');
  setClock('2030-05-09T10:00:00Z');
  store.around = () => ({ status: 401 });
  const restarted = await open(file);
  await restarted.follow();
  const feeds = async () => (await restarted.changes()).feeds;
  await eventually(feeds).toMatchObject([{ name: 'poll of poll.sparql.njk', error: { code: 'store_unavailable' } }]);
  store.around = (_, answer) => answer();
  await eventually(async () => (await restarted.search()).total).toBe(1);
  await eventually(feeds).toEqual([{ name: 'poll of poll.sparql.njk' }]);
});

it('polls at first from the last index-all', async () => {
  setClock('2030-05-01T10:00:00Z');
  const { orchestrator, found, add } = await polled();
  await orchestrator.indexAll();
  add('meanwhile', '2030-05-01T11:00:00Z');
  setClock('2030-05-01T15:00:00Z');
  await orchestrator.follow();
  await eventually(found).toEqual(['meanwhile']);
});

it('finds a deletion on schedule', async () => {
  const store = await faultyStore(things(3));
  const { orchestrator, found } = await project({
    config: { sparql: { url: store.url } },
    entity: { schedule: '* * * * * *' },
  });
  await orchestrator.indexAll();
  store.update('DELETE WHERE { :t1 ?p ?o }');
  await orchestrator.follow();
  await eventually(found).toEqual(['t0', 't2']);
});

it.each([
  ['2030-07-01T00:29:00Z', 0],
  ['2030-07-01T00:31:00Z', 1],
  ['2030-07-09T12:00:00Z', 1],
])('makes up once for the times that were missed in its zone, at %s', async (now, expected) => {
  setClock(now);
  const feed = scheduleFeed(
    { name: 'thing', schedule: '30 2 * * *', time_zone: 'Europe/Brussels' } as any,
    new Site(() => ({})),
  );
  const pass = vi.fn();
  const cursor = { read: async () => Date.parse('2030-06-30T12:00:00Z'), save: async () => {} };
  await expect(feed.run({ signal: AbortSignal.timeout(100), cursor, pass, isWell() {} } as any)).rejects.toThrow(
    'aborted',
  );
  expect(pass).toHaveBeenCalledTimes(expected);
});

it('follows the files of the embedded store, through a broken save and a restart', { timeout: 30_000 }, async () => {
  const { orchestrator, file, setData, found } = await project({ data: things(4) });
  await orchestrator.indexAll();
  setData(things(3));
  await orchestrator.follow();
  await eventually(found).toHaveLength(3);
  setData(':t0 a');
  await eventually(() => orchestrator.changes()).toMatchObject({ errors: { things: { code: 'rdf_invalid' } } });
  expect(await found()).toHaveLength(3);
  setData(things(3, 1));
  await eventually(found).toEqual(['t1', 't2', 't3']);
  await orchestrator.close();

  setData(things(4, 1));
  const restarted = await open(file);
  await restarted.follow();
  await eventually(async () => (await restarted.search()).total).toBe(4);
});

it('does not build again what index-all has just built from the same files', async () => {
  const { orchestrator, setData, found } = await project({ data: things(2) });
  await orchestrator.indexAll();
  await orchestrator.follow();
  // Three times as long as the feed waits between looks.
  await new Promise((done) => setTimeout(done, 1500));
  expect(await orchestrator.runs.list({ kind: 'changes' })).toEqual([]);
  setData(things(3));
  await eventually(found).toHaveLength(3);
});
