import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { startValkey } from '../servers/valkey.js';
import { startCli } from '../support/cli.js';
import { faultyStore } from '../support/http.js';
import { folderWith, open, projectFiles, things } from '../support/project.js';
import { deleteIndices } from '../support/search.js';

export const eventually = (look, timeout = 20_000) => expect.poll(look, { timeout, interval: 100 });

/** A project on a queue and an index of its own, with no process yet. */
export async function shared(urls, { count = 20, sparql, entity, config, ...rest }: any = {}) {
  const name = `queue-${randomUUID()}`;
  const store = await faultyStore(things(count));
  const queue = { url: urls.valkey, prefix: name };
  const description = {
    entity: { index: name, ...entity },
    config: { sparql: { url: store.url, ...sparql }, elasticsearch: { url: urls.opensearch }, queue, ...config },
    indexing: { batch_size: 5 },
    ...rest,
  };
  const files = projectFiles(description);
  onTestFinished(() => deleteIndices(urls.opensearch, name));
  const lines: any[] = [];
  const log = (fields, message) => lines.push({ message, ...fields });
  const options = { ...rest.options, logger: { info: log, warn: log }, resume: false };
  return {
    ...files,
    name,
    store,
    description,
    lines,
    /** These three run in this process. */
    client: (file = files.file) => open(file, options),
    async replica(file = files.file) {
      const orchestrator = await open(file, options);
      await orchestrator.follow();
      return orchestrator;
    },
    async worker(file = files.file) {
      const orchestrator = await open(file, options);
      await orchestrator.work();
      return orchestrator;
    },
    /** These two are processes, each in an empty folder as a container would be. */
    async serve() {
      const started = startCli(['serve', '--port', '0', '-c', files.file], { cwd: folderWith().folder });
      return { ...started, url: (await started.printed(/Serving (.*)/))[1] };
    },
    async work() {
      const started = startCli(['worker', '-c', files.file], { cwd: folderWith().folder });
      await started.printed(/Working/);
      return started;
    },
  };
}

/** A Valkey for one test, which `kill` and `start` restart on the same port and files. */
export async function ownValkey(...args) {
  const all = ['--dir', folderWith({}, 'valkey-').folder, ...args];
  let server = await startValkey(all);
  onTestFinished(() => server.stop());
  return {
    url: server.url,
    kill: () => server.stop(),
    async start() {
      server = await startValkey(all, Number(new URL(server.url).port));
    },
  };
}

export function connect(url) {
  const redis = new Redis(url);
  onTestFinished(() => redis.disconnect());
  return redis;
}

export const getJson = async (url): Promise<any> => (await fetch(url)).json();
export const isBatch = (query) => (query.match(/example\.org\/t\d/g)?.length ?? 0) > 3 && query.includes('?p0');
