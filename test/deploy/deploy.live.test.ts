import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { cached, isRoot } from '../servers/cache.js';
import { startFuseki } from '../servers/fuseki.js';
import { freePort, LOOPBACK, remove, run } from '../servers/process.js';
import { describeWith } from '../servers/suites.js';
import { deleteIndices } from '../support/search.js';
import { type Image, replay } from './replay.js';

const ROOT = resolve(import.meta.dirname, '../..');
const TOKEN = randomUUID();
const PATIENCE = { timeout: 120_000, interval: 200 };
const read = (file: string): string => readFileSync(join(ROOT, file), 'utf8');

/** The folder with the programs of a conda-forge package. */
async function programsOf(name: string, version: string): Promise<string> {
  const entry = await cached(`${name}-${version}`, (folder) => {
    const options = ['-q', '-y', '-p', join(folder, 'env'), '-c', 'conda-forge'];
    return run('micromamba', ['create', ...options, `${name}=${version}`], folder);
  });
  return join(entry, 'env/bin');
}

async function composeConfig(token: string) {
  const compose = [join(await programsOf('docker-compose', '5.5.1'), 'docker-compose'), '--env-file=/dev/null'];
  return JSON.parse(
    await run('env', ['-i', `ORCHESTRATOR_TOKEN=${token}`, ...compose, 'config', '--format=json'], ROOT),
  );
}

/** Stands for a service of the Compose network, which refuses connections until it is started. */
async function service(address: string): Promise<{ url: string; start(real: string): void }> {
  const port = await freePort();
  const start = (real: string): void => {
    const { port: realPort, hostname } = new URL(real);
    const relay = createServer((socket) => pipeline(socket, connect(Number(realPort), hostname), socket, () => {}));
    relay.listen(port, LOOPBACK);
    onTestFinished(() => void relay.close());
  };
  return { url: `http://${LOOPBACK}:${port}${new URL(address).pathname}`, start };
}

function exec(image: Image, [command = '', ...args]: string[], env: Record<string, string>): ChildProcess {
  const [uid, gid] = image.user.split(':').map(Number);
  const user = isRoot ? { uid, gid } : {};
  const child = spawn(command, args, { cwd: image.cwd, env: { ...image.env, ...env }, ...user });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

const exitOf = async (child: ChildProcess): Promise<number> => (await once(child, 'exit'))[0];

describeWith(['opensearch', 'fuseki'], 'the deployment', ({ opensearch }) => {
  it('has a Compose file that demands a token, and publishes one port on loopback', async () => {
    await expect(composeConfig('')).rejects.toThrow(/ORCHESTRATOR_TOKEN.*a secret of your own/);
    const services = Object.values<any>((await composeConfig(TOKEN)).services);
    expect(services.flatMap(({ ports = [] }) => ports)).toMatchObject([{ host_ip: LOOPBACK, published: '3000' }]);
    for (const { context, dockerfile } of services.flatMap(({ build }) => build ?? []))
      expect(existsSync(join(context, dockerfile)), dockerfile).toBe(true);
  });

  it('gives Fuseki all of the example', () => {
    const listed = read('deploy/fuseki.ttl').match(/(?<=config\/data\/)[^>]+/g);
    expect(listed).toEqual(readdirSync(join(ROOT, 'config/data')).sort());
  });

  it('serves the example from what the Dockerfile builds, though its servers start later', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'test-image-'));
    onTestFinished(() => remove(folder));
    chmodSync(folder, 0o755);
    await deleteIndices(opensearch, 'museum.');
    onTestFinished(() => deleteIndices(opensearch, 'museum.'));
    const PATH = `${await programsOf('nodejs', /FROM node:(\d+)/.exec(read('Dockerfile'))?.[1] ?? '')}:${process.env.PATH}`;
    const starting = startFuseki({ file: join(ROOT, 'deploy/fuseki.ttl'), name: 'museum' });
    onTestFinished(async () => (await starting).stop());
    const [image, fuseki, { services }] = await Promise.all([
      replay(ROOT, folder, PATH),
      starting,
      composeConfig(TOKEN),
    ]);
    const { environment, ports, volumes } = services.orchestrator;
    expect(image.user).toMatch(/^[1-9]\d*:[1-9]\d*$/);
    expect([ports[0].target, volumes[0].target]).toEqual([...image.ports, ...image.volumes]);
    expect(image.ports).toEqual([Number(image.env.PORT)]);
    for (const name of ['src', 'node_modules/typescript']) expect(existsSync(join(image.cwd, name)), name).toBe(false);

    const { SPARQL_URL, ELASTICSEARCH_URL } = environment;
    for (const address of [SPARQL_URL, ELASTICSEARCH_URL]) expect(services).toHaveProperty(new URL(address).hostname);
    const [store, target, port] = await Promise.all([service(SPARQL_URL), service(ELASTICSEARCH_URL), freePort()]);
    const env = { ...environment, PATH, PORT: String(port), SPARQL_URL: store.url, ELASTICSEARCH_URL: target.url };
    const { ENTRYPOINT, CMD, HEALTHCHECK } = image.commands;
    const health = (): Promise<number> => exitOf(exec(image, HEALTHCHECK, env));
    const get = (path: string, token = TOKEN): Promise<Response> =>
      fetch(`http://${LOOPBACK}:${port}${path}`, { headers: token ? { authorization: `Bearer ${token}` } : {} });

    expect(await health()).toBe(1);
    const main = exec(image, [...ENTRYPOINT, ...CMD], env);
    let output = '';
    for (const stream of [main.stdout, main.stderr]) stream?.on('data', (chunk) => (output += chunk));
    const untilPrinted = async (pattern: RegExp): Promise<void> => {
      await vi.waitUntil(() => main.exitCode !== null || pattern.test(output), PATIENCE);
      expect(output).toMatch(pattern);
    };
    await untilPrinted(/"until"/);
    expect([await health(), (await get('/ready')).status]).toEqual([0, 503]);
    target.start(opensearch);
    store.start(fuseki.url);
    await untilPrinted(/Serving http/);

    await vi.waitFor(async () => expect((await get('/ready')).status).toBe(200), PATIENCE);
    const { hits } = await (await get('/search?limit=100')).json();
    expect(new Set(hits.map(({ index }) => index))).toEqual(new Set(['museum.objects', 'museum.makers']));
    expect((await get('/search', '')).status).toBe(401);
    expect(readdirSync(join(image.root, volumes[0].target))).not.toEqual([]);
    const page = await get('/', '');
    expect([page.status, page.headers.get('content-type')]).toEqual([200, expect.stringContaining('text/html')]);

    main.kill('SIGTERM');
    expect(await exitOf(main)).toBe(0);
  });
});
