import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { describeWith } from '../servers/suites.js';
import { cli } from '../support/cli.js';
import { EX } from '../support/project.js';
import { connect, eventually, getJson, isBatch, ownValkey, shared } from './support.js';

const rename = (word) => `DELETE { ?s :name ?o } INSERT { ?s :name "${word}" } WHERE { ?s :name ?o }`;

describeWith(['opensearch', 'valkey'], 'losses in a queue', (urls) => {
  it('does again the batches of a worker that hangs, and lets it write nothing when it wakes', async () => {
    const { store, client, work } = await shared(urls);
    const leader = await client();
    await leader.indexAll();
    const { child, ended } = await work();
    store.update(rename('Early'));
    store.around = (query, answer) => {
      const given = answer();
      if (!isBatch(query)) return given;
      child.kill('SIGSTOP');
      store.around = (_, later) => later();
      store.update(rename('Late'));
      return given;
    };
    expect(await leader.indexAll()).toMatchObject({
      status: 'succeeded',
      counts: { selected: 20, written: 20, unchanged: 0 },
    });
    child.kill('SIGCONT');
    child.kill('SIGTERM');
    expect((await ended).code).toBe(0);
    expect((await leader.verify()).counts).toMatchObject({ unchanged: 20, stale: 0 });
  });

  it('answers while the server is away, and goes on with its run when that is back', async () => {
    const valkey = await ownValkey();
    const { store, serve, work, file } = await shared({ ...urls, valkey: valkey.url }, { count: 100 });
    const [{ url }, worker] = await Promise.all([serve(), work()]);
    store.around = async (query, answer) => (isBatch(query) ? sleep(300).then(answer) : answer());
    const command = cli(['index-all', '--reset', '--json', '-c', file]);
    await eventually(async () => (await getJson(`${url}/runs`))[0]?.counts.written).toBeGreaterThan(0);
    await valkey.kill();

    await eventually(() => getJson(`${url}/ready`)).toMatchObject({
      servers: [{ ok: true }, { name: 'queue', ok: false }, { ok: true }],
    });
    expect(await getJson(`${url}/runs`)).toMatchObject([{ status: 'running' }]);
    const refused = await fetch(`${url}/changes`, { method: 'POST', body: JSON.stringify({ uris: [`${EX}t0`] }) });
    expect([refused.status, ((await refused.json()) as any).code]).toEqual([503, 'queue_unavailable']);
    worker.child.kill('SIGTERM');
    expect((await worker.ended).code).toBe(0);

    store.around = (_, answer) => answer();
    await valkey.start();
    const { code, stdout } = await command;
    expect([code, JSON.parse(stdout).counts]).toMatchObject([0, { selected: 100, written: 100 }]);
  });

  it('looks at every document when the server comes back empty', async () => {
    const valkey = await ownValkey('--appendonly', 'no');
    const { store, replica, lines } = await shared({ ...urls, valkey: valkey.url });
    const orchestrator = await replica();
    expect(lines[0].message).toContain('no appendonly');
    await orchestrator.indexAll();
    store.update(rename('Unheard'));
    await connect(valkey.url).flushall();
    await eventually(async () => (await orchestrator.search('unheard')).total).toBe(20);
    expect(lines.map(({ message }) => message)).toContainEqual(expect.stringContaining('has lost runs or changes'));
  });
});
