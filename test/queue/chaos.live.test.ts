import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { describeWith } from '../servers/suites.js';
import { EX, project } from '../support/project.js';
import { allSources } from '../support/search.js';
import { eventually, getJson, isBatch, ownValkey, shared } from './support.js';

const COUNT = 1000;

describeWith(['opensearch'], 'two replicas and three workers under continuous edits', ({ opensearch }) => {
  it('outlast the deaths of a worker, the leading replica and Valkey', async () => {
    const valkey = await ownValkey();
    const { store, name, serve, work, description } = await shared(
      { opensearch, valkey: valkey.url },
      { count: COUNT },
    );
    // The first replica leads, since it is alone.
    const first = await serve();
    expect((await fetch(`${first.url}/index-all?wait=true`, { method: 'POST' })).status).toBe(200);
    const [second, ...workers] = await Promise.all([serve(), work(), work(), work()]);
    const replicas = [first, second];

    const state = { size: COUNT, changesSize: true, isEditing: true, isSlow: true, edits: 0 };
    store.around = async (query, answer) => {
      // Read before the wait, so that a slow batch brings old data.
      const given = answer();
      if (state.isSlow && isBatch(query)) await sleep(700);
      return given;
    };
    async function edit(n) {
      const key = (n * 37) % COUNT;
      const kind = state.changesSize ? n % 4 : 0;
      const uri = `${EX}${kind === 1 ? `new${n}` : `t${key}`}`;
      if (kind === 1) store.update(`INSERT DATA { <${uri}> a :Thing ; :name "New" }`);
      else if (kind === 2) store.update(`DELETE WHERE { <${uri}> ?p ?o }`);
      else
        store.update(`DELETE { <${uri}> :name ?o } INSERT { <${uri}> :name "Edit ${n}" } WHERE { <${uri}> :name ?o }`);
      state.size += kind === 1 ? 1 : kind === 2 ? -1 : 0;
      // As a client does: again, and at the other replica, until one has accepted it.
      for (let tries = n; ; tries++) {
        const body = JSON.stringify({ uris: [uri] });
        const reply = await fetch(`${replicas[tries % 2].url}/changes`, { method: 'POST', body }).catch(
          () => undefined,
        );
        if (reply?.status === 202) return;
      }
    }
    const editing = (async () => {
      for (; state.isEditing; await sleep(60)) await edit(state.edits++);
    })();

    const { id }: any = await (await fetch(`${first.url}/index-all?reset=true`, { method: 'POST' })).json();
    const report = () => getJson(`${second.url}/runs/${id}`);
    const progress = async () => {
      const { written } = (await report()).counts;
      await eventually(async () => (await report()).counts.written).toBeGreaterThan(written + 50);
    };
    await progress();
    workers[0].child.kill('SIGKILL');
    await progress();
    first.child.kill('SIGKILL');
    // The next attempt selects anew, and its count is known only if the store holds still in size until then.
    state.changesSize = false;
    await eventually(async () => (await report()).warnings, 60_000).toMatchObject([{ code: 'resumed' }]);
    const selected = state.size;
    state.changesSize = true;
    await progress();
    await valkey.kill();
    await sleep(1500);
    await valkey.start();
    expect((await report()).status).toBe('running');
    await progress();
    state.isSlow = false;
    await eventually(async () => (await report()).status, 60_000).toBe('succeeded');
    state.isEditing = false;
    await editing;
    await eventually(async () => (await getJson(`${second.url}/changes`)).waiting).toBe(0);

    const { counts } = await report();
    expect([counts.selected, counts.written + counts.unchanged + counts.skipped, counts.failed]).toEqual([
      selected,
      selected,
      0,
    ]);
    expect((await getJson(`${second.url}/runs?kind=index-all`)).map((run) => run.status)).toEqual([
      'succeeded',
      'succeeded',
    ]);
    const fresh = await project({
      ...description,
      entity: { index: `${name}.fresh` },
      config: { ...description.config, queue: undefined },
    });
    expect((await fresh.orchestrator.indexAll()).counts.written).toBe(state.size);
    expect(await allSources(opensearch, name)).toEqual(await allSources(opensearch, `${name}.fresh`));

    for (const { child } of [second, workers[1], workers[2]]) child.kill('SIGTERM');
    expect(
      (await Promise.all([second, workers[1], workers[2]].map(({ ended }) => ended))).map(({ code }) => code),
    ).toEqual([0, 0, 0]);
  });
});
