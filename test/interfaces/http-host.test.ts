import Fastify from 'fastify';
import { expect, it, vi } from 'vitest';
import { routes } from '../../src/index.js';
import { project } from '../support/project.js';

const PAGE = { accept: 'text/html' };

it("leaves the errors of the host's hooks to the host, and answers its own", async () => {
  const { orchestrator } = await project();
  const app = Fastify()
    .setErrorHandler((_, __, reply) => reply.code(418).send('host'))
    .addHook('onRequest', async ({ headers }) => {
      if (headers.fault) throw Object.assign(new Error('A secret'), { statusCode: Number(headers.fault) });
    })
    .register(routes, { orchestrator });
  for (const fault of ['401', '500']) {
    const { statusCode, body } = await app.inject({ method: 'POST', url: '/changes', headers: { fault } });
    expect([statusCode, body]).toEqual([418, 'host']);
  }
  vi.spyOn(orchestrator, 'metrics').mockRejectedValue(new Error('Broken'));
  const own = await Promise.all([
    app.inject('/metrics'),
    app.inject('/search?limit=-1'),
    app.inject({ method: 'POST', url: '/verify', payload: '{', headers: { 'content-type': 'application/json' } }),
  ]);
  expect(own.map((reply) => reply.json().code)).toEqual(['internal', 'request_invalid', 'request_invalid']);
});

it('leaves / to the host without the console, also beside a second mount', async () => {
  const { orchestrator } = await project();
  const app = Fastify()
    .get('/', async () => 'home')
    .register(routes, { orchestrator, console: false })
    .register(routes, { orchestrator, prefix: '/second' });
  expect((await app.inject('/')).body).toBe('home');
  expect((await app.inject({ url: '/docs', headers: PAGE })).json().openapi).toBe('3.1.0');
  expect((await app.inject({ url: '/second/docs', headers: PAGE })).statusCode).toBe(302);
});

it.each(['', '/', '?', '/?'])('gives true addresses under a prefix with a parameter, after "%s"', async (end) => {
  const { orchestrator } = await project();
  const app = Fastify({ routerOptions: { ignoreTrailingSlash: true } });
  app.register(routes, { orchestrator, prefix: '/sites/:site' });
  const follow = async (method, path) => {
    const url = `/sites/a${path}${end}`;
    const { headers } = await app.inject({ method, url, headers: PAGE });
    return new URL(String(headers.location), `http://localhost${url}`).pathname;
  };
  expect(await follow('POST', '/index-all')).toMatch(/^\/sites\/a\/runs\/[\w-]+$/);
  expect(await follow('GET', '/docs')).toBe('/sites/a/');
});
