import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectTcp, createServer, type Socket } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { offlineEnvironment } from '../../src/cases/environment.js';
import { loadConfig } from '../../src/config/load.js';
import { resolveQueue } from '../../src/config/queue-connection.js';
import { IndexOrchestrator } from '../../src/index.js';
import { openLink } from '../../src/queue/link.js';
import { outcomeOf } from '../../src/queue/outcome.js';
import { describeWith } from '../servers/suites.js';
import { startCli } from '../support/cli.js';
import { EX, NAMED_THING, project, projectFiles, startError, things } from '../support/project.js';
import { connect, eventually, ownValkey, shared } from './support.js';

/** Passes connections on to a server until `stall`. */
async function stallable(url) {
  const sockets: Socket[] = [];
  const { hostname, port } = new URL(url);
  const server = createServer((near) => {
    const far = connectTcp(Number(port), hostname);
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await new Promise<void>((resolve) => server.listen(0, hostname, resolve));
  const end = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(end);
  const stall = () => sockets.map((socket) => socket.unpipe());
  return { url: `redis://${hostname}:${(server.address() as any).port}`, stall, end };
}

describeWith(['opensearch', 'valkey'], 'a queue in use', (urls) => {
  const described = (queue) => ({ config: { elasticsearch: { url: urls.opensearch }, queue } });

  it('is left out by an empty URL', async () => {
    const { orchestrator } = await project({ data: things(1), config: { queue: { url: `\${NO_SUCH_QUEUE:}` } } });
    expect((await orchestrator.indexAll()).status).toBe('succeeded');
    expect((await orchestrator.status()).workers).toBeUndefined();
  });

  it.each([`\${Q}`, `\${Q:}`, `\${S}://\${H}:\${P}`])('does not keep cases from running, as %s', (url) => {
    const { file } = projectFiles(described({ url }));
    expect(loadConfig(file, offlineEnvironment(file)).config.queue?.url).toMatch(/^redis:/);
  });

  it('takes a user, a database and any password, and shows none', async () => {
    const password = 'secret%zz@/#';
    const valkey = await ownValkey();
    await connect(valkey.url).acl('SETUSER', 'ann', 'on', `>${password}`, '>secret%', '~*', '&*', '+@all');
    const { host } = new URL(valkey.url);
    const check = (queue) => IndexOrchestrator.check(projectFiles(described(queue)).file, { live: true });
    for (const queue of [
      { url: `redis://ann@${host}/2`, password },
      { url: `VALKEY://ann:${encodeURIComponent(password)}@${host}/2` },
      { url: `redis://ann:secret%@${host}/2` },
    ]) {
      const address = expect.stringContaining(`://${host}/2`);
      expect((await check(queue)).servers).toContainEqual({ name: 'queue', address, ok: true });
    }
    const refused = JSON.stringify(await check({ url: `redis://ann:secret@${host}` }));
    expect(refused).toMatch(/WRONGPASS.*Check the user/);
    expect(refused).not.toContain('secret');
    for (const url of [`redis://${host}/secret@${host}`, `redis://${host}?password=secret`]) {
      const error = await startError(described({ url }));
      expect(error.message).toContain('at most the number of a database');
      expect(JSON.stringify(error)).not.toContain('secret');
    }
  });

  it('takes a copy in another folder, with other line ends, for the same configuration', async () => {
    const { replica, client, description, folder } = await shared(urls, { shapes: `${NAMED_THING}\n` });
    await (await replica()).start.interrupted();
    const copy = projectFiles(description);
    copy.write('shapes.ttl', Buffer.from(readFileSync(`${folder}/shapes.ttl`, 'utf8').replaceAll('\n', '\r\n')));
    expect((await (await client(copy.file)).indexOne(`${EX}t1`)).status).toBe('succeeded');
  });

  it('gives the status in time while it stalls', async () => {
    const valkey = await stallable(urls.valkey);
    const orchestrator = await (await shared({ ...urls, valkey: valkey.url })).client();
    await orchestrator.status();
    valkey.stall();
    const began = Date.now();
    expect((await orchestrator.status()).entities).toHaveLength(1);
    expect(Date.now() - began).toBeLessThan(8000);
    valkey.end();
  });

  it('stops the timer of a worker that cannot close, which would keep the process alive', async () => {
    const { config, resources, site } = loadConfig((await shared(urls)).file);
    const link = await openLink(resolveQueue(config.queue as any, resources, site) as any, site);
    await link.probe();
    const queue = new link.bullmq.Queue('stuck', link.options).on('error', () => {});
    const worker: any = new link.bullmq.Worker('stuck', () => new Promise(() => {}), link.options).on(
      'error',
      () => {},
    );
    await Promise.all([once(worker, 'active'), queue.add('job', {})]);
    link.close();
    await eventually(() => link.isUp).toBe(false);
    await link.leave(Promise.resolve(), worker, queue);
    expect(worker.lockManager.isRunning()).toBe(false);
  });

  it('reports the end of its run to a process that leads and is closed', async () => {
    const orchestrator = await (await shared(urls, { count: 500 })).client();
    const { done } = await orchestrator.start.indexAll();
    await orchestrator.close();
    expect(await done).toMatchObject({ status: 'cancelled', finishedAt: expect.any(String) });
  });

  it('is waited for only so long by whoever follows a run', async () => {
    const error = { code: 'queue_unavailable' };
    const noteOutage = vi.fn(() => ({ until: Date.now() + 100, error }));
    const watch: any = { isCurrent: () => false, noteOutage, signal: new AbortController().signal };
    expect(await outcomeOf('run', undefined, watch)).toMatchObject({ id: 'run', error });
    expect(noteOutage).toHaveBeenCalledOnce();
  });

  it('lets a replica that waits for its configuration to lead stop without an error', async () => {
    const { replica, description } = await shared(urls);
    await (await replica()).start.interrupted();
    const { file } = projectFiles({ ...description, indexing: { batch: false } });
    const { child, ended } = startCli(['serve', '--index', '--port', '0', '-c', file]);
    let log = '';
    child.stderr.on('data', (text) => {
      log += text;
    });
    await eventually(() => log).toContain('waits for a leader');
    child.kill('SIGTERM');
    const { code, stderr } = await ended;
    expect([code, JSON.parse(stderr).error.code]).toEqual([0, 'config_differs']);
  });
});
