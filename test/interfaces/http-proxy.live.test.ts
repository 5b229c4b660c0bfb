import Fastify from 'fastify';
import { expect, it, onTestFinished } from 'vitest';
import { routes } from '../../src/index.js';
import { startNginx } from '../servers/nginx.js';
import { describeWithProgram } from '../servers/suites.js';
import { blocksOf } from '../support/page.js';
import { EX, project, things } from '../support/project.js';
import { ADMIN, held, READER, readStream, served, TOKENS } from './http-support.js';

const SNIPPET = blocksOf('operations.md').find(({ language }) => language === 'nginx')?.body ?? '';
const documented = (upstream) => SNIPPET.replace('http://127.0.0.1:3000', upstream);

async function proxy(locations) {
  const { url, stop } = await startNginx(locations);
  onTestFinished(stop);
  return url;
}

const locationOf = ({ headers, url }: Response) => new URL(headers.get('location') ?? '', url).href;
const post = (url, body?) => fetch(url, { method: 'POST', headers: ADMIN, body });

describeWithProgram('nginx', 'behind nginx', () => {
  it('serves tokens, locations, events and its documentation under a prefix that is stripped', async () => {
    const { description, release } = held();
    const root = `${await proxy(documented((await served({ ...description, config: TOKENS })).url))}/indexer`;
    expect((await fetch(`${root}/search`)).status).toBe(401);

    const started = await post(`${root}/index-all`);
    const run = locationOf(started);
    expect(run).toBe(`${root}/runs/${(await started.json()).id}`);
    // The run ends only once an event has come through, so a buffering proxy would hang here.
    const events = await readStream(await fetch(`${run}/events`, { headers: READER }), release);
    expect(events).toMatch(/^event: progress\n[\s\S]*event: end\ndata: .*"status":"succeeded".*\n\n$/);

    const large = await post(`${root}/changes`, JSON.stringify({ uris: [`${EX}t0`] }).padEnd(2_000_000));
    expect(locationOf(large)).toBe(`${root}/runs/${(await large.json()).id}`);

    const page = await fetch(`${root}/docs`, { headers: { accept: 'text/html' }, redirect: 'manual' });
    expect(locationOf(page)).toBe(`${root}/#/api`);
    const document = await fetch(`${root}/docs/openapi.json`);
    expect(new URL((await document.json()).servers[0].url, document.url).href).toBe(`${root}/`);
  });

  it('gives locations that hold when the proxy adds a prefix, and sets no header', async () => {
    const { orchestrator } = await project({
      data: things(1),
      entity: { facets: [{ name: 'broken' }] },
      options: { facets: { broken: () => Promise.reject(new Error('no')) } },
    });
    const app = Fastify().register(routes, { orchestrator, prefix: '/admin/index' });
    onTestFinished(() => app.close());
    const upstream = await app.listen({ host: '127.0.0.1', port: 0 });
    const root = await proxy(`location / { proxy_pass ${upstream}/admin/index/; proxy_http_version 1.0; }`);
    const retried = await post(`${root}/runs/${(await orchestrator.indexAll()).id}/retry`);
    expect(locationOf(retried)).toBe(`${root}/runs/${(await retried.json()).id}`);
  });

  it('is refused without a token, also where it sets no header', async () => {
    const { url } = await served();
    const root = await proxy(`${documented(url)} location /bare/ { proxy_pass ${url}/; proxy_http_version 1.0; }`);
    for (const prefix of ['indexer', 'bare'])
      expect(await (await fetch(`${root}/${prefix}/preview?uri=${EX}t0`)).json()).toMatchObject({ code: 'forbidden' });
  });
});
