import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import Fastify from 'fastify';
import { expect, it } from 'vitest';
import { routes } from '../../src/index.js';
import { faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';
import { ADMIN, READER, served, TOKENS } from './http-support.js';

const documentOf = async ({ call }) => (await call('GET /docs/openapi.json')).json();

const operationsOf = ({ paths }): any[] =>
  Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, rest]) => ({ ...rest, route: `${method.toUpperCase()} ${path}` })),
  );

/** Stricter than the document, so that a member which the types lack is found too. */
function misfitsOf({ components }, schema, value) {
  const closed = JSON.parse(JSON.stringify({ ...schema, components }), (_, part) =>
    part?.type === 'object' ? { additionalProperties: false, ...part } : part,
  );
  const validate = new Ajv2020({ keywords: ['components'], allowUnionTypes: true }).compile(closed);
  return validate(value) ? [] : validate.errors;
}

it('is valid OpenAPI 3.1, and the same for every configuration', async () => {
  const document = await documentOf(await served());
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  const ids = operationsOf(document).map(({ operationId }) => operationId);
  expect(ids).toEqual([...new Set(ids)]);
  for (const { route, parameters } of operationsOf(document)) {
    const inPath = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
    expect([route, inPath]).toEqual([route, route.match(/{\w+}/g) ?? []]);
    for (const { name, description, schema } of parameters)
      expect([route, name, typeof description, typeof schema.type]).toEqual([route, name, 'string', 'string']);
  }
  expect(await documentOf(await served({ config: TOKENS, entity: { name: 'other', index: 'others' } }))).toEqual(
    document,
  );
});

it('has the routes that Fastify has, besides the files of the console', async () => {
  const { orchestrator } = await project();
  const registered: string[] = [];
  const app = Fastify().addHook('onRoute', ({ method, url }) => {
    if (method !== 'HEAD' && !/^\/(assets\/.*)?$/.test(url)) registered.push(`${method} ${url}`);
  });
  const document = (await app.register(routes, { orchestrator }).inject('/docs')).json();
  const documented = operationsOf(document).map(({ route }) => route.replace(/{(\w+)}/g, ':$1'));
  expect(documented.sort()).toEqual(registered.sort());
});

it('gives options the types that they are read as', async () => {
  const document = await documentOf(await served());
  const { paths } = document;
  const schemas = ({ parameters }) => Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
  expect(schemas(paths['/search'].get)).toMatchObject({
    prefix: { type: 'boolean' },
    limit: { type: 'integer', minimum: 0, maximum: 1000 },
    filter: { type: 'array', items: { type: 'string' } },
  });
  expect(schemas(paths['/runs'].get).kind.items.enum).toContain('verify');
  expect(paths['/search'].get.parameters.filter(({ required }) => required)).toEqual([]);
  expect(paths['/preview'].get.parameters.filter(({ required }) => required)).toMatchObject([{ name: 'uri' }]);
  const fits = (path, body) =>
    misfitsOf(document, paths[path].post.requestBody.content['application/json'].schema, body)?.length === 0;
  expect([{ uri: EX }, { entity: 'thing' }].map((body) => fits('/index-one', body))).toEqual([true, false]);
  const changes = [{ uris: [EX] }, [{ inserts: [] }], { uris: EX }];
  expect(changes.map((body) => fits('/changes', body))).toEqual([true, true, false]);
});

it('describes the real answers of every route', async () => {
  const store = await faultyStore(`${things(3)} :t0 :secret "left out" .`);
  let isFailing = true;
  const flaky = async (uri) => (isFailing && uri.endsWith('t1') ? Promise.reject(new Error('no')) : 'fine');
  const service = await served({
    config: { ...TOKENS, sparql: { url: store.url } },
    entity: { facets: [{ name: 'flaky' }], fields: { name: { facet: true } } },
    options: { facets: { flaky } },
  });
  const document = await documentOf(service);
  const operations = operationsOf(document);
  const answered = new Set<string>();

  async function check(line, status, payload?, headers: object = ADMIN) {
    const { route, responses } = operations.find(({ route }) =>
      new RegExp(`^${route.replace(/{\w+}/g, '[^/]+')}(\\?|$)`).test(line),
    );
    const reply = await service.call(line, payload, headers);
    const type = String(reply.headers['content-type']).replace('json; charset=utf-8', 'json');
    const schema = responses[status]?.content[type]?.schema;
    expect([line, reply.statusCode, schema], reply.body).toEqual([line, status, expect.anything()]);
    for (const name of Object.keys(responses[status].headers ?? {}))
      expect(reply.headers).toHaveProperty(name.toLowerCase());
    const body = type.endsWith('json') ? reply.json() : reply.body;
    expect([line, misfitsOf(document, schema, body)]).toEqual([line, []]);
    if (status < 300) answered.add(route);
    return body;
  }

  const { id, failures } = await check('POST /index-all?wait=true', 200);
  expect(await check(`GET /runs/${id}/failures`, 200)).toHaveLength(1);
  await check(`GET /failures/${failures[0].id}`, 200);
  await check('POST /index-one', 502, { uri: `${EX}t1` });
  for (const name of ['t0', 't1', 'none'])
    for (const path of ['preview', 'explain']) await check(`GET /${path}?uri=${EX}${name}`, 200);
  for (const path of ['status', 'metrics', 'ready', 'health', 'access', 'entities', 'docs', 'docs/openapi.json'])
    await check(`GET /${path}`, 200);
  expect((await check('GET /search?q=thing', 200)).facets.name).toHaveLength(2);

  isFailing = false;
  store.update('DELETE WHERE { :t2 ?p ?o } ; DELETE WHERE { :t0 :name ?o } ; INSERT DATA { :t0 :name "New" }');
  await check(`GET /explain?uri=${EX}t0`, 200);
  const verified = await check('POST /verify?wait=true', 200);
  expect(await check(`GET /runs/${verified.id}/differences`, 200)).toHaveLength(3);
  await check(`POST /runs/${id}/retry?wait=true`, 200);
  await check('POST /index-one', 200, { uri: `${EX}t0` });
  await check('POST /indices/things/promote', 409);
  await check('POST /index-all', 200, { reset: true, swap: false, wait: true });
  await check('POST /indices/things/promote', 200);
  await check('POST /indices/things/rollback', 200);
  await check('POST /changes?wait=true', 200, { uris: [`${EX}t0`] });
  await check('POST /changes', 202, { uris: [`${EX}t0`] });
  await check('GET /changes', 200);
  await check(`POST /runs/${(await check('POST /index-all', 202)).id}/cancel`, 200);
  for (const path of ['', `/${id}`, `/${id}/events`]) await check(`GET /runs${path}`, 200);

  await check('POST /changes', 400, { uris: 1 });
  await check('GET /search?limit=-1', 400);
  await check('GET /search', 401, undefined, {});
  await check('POST /verify', 403, undefined, READER);
  await check('GET /failures/none', 404);
  expect(operations.map(({ route }) => route).filter((route) => !answered.has(route))).toEqual([]);

  store.around = () => ({ status: 401 });
  expect(await check('POST /index-all?wait=true', 200)).toHaveProperty('error');
  await expect.poll(async () => (await service.call('GET /ready')).statusCode, { timeout: 30_000 }).toBe(503);
  await check('GET /ready', 503);
  await check('GET /status', 200);
});

it('leads a browser to the console, and names a server that holds under a prefix', async () => {
  const { orchestrator } = await project();
  const app = Fastify().register(routes, { orchestrator, prefix: '/a/b' });
  const get = (url, accept) => app.inject({ url, headers: { accept } });
  const BROWSER = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';
  for (const accept of [BROWSER, 'text/*', 'application/json;q=0.5, */*'])
    expect(await get('/a/b/docs', accept)).toMatchObject({
      statusCode: 302,
      headers: { location: './#/api', vary: 'Accept' },
    });
  for (const accept of ['', '*/*', 'application/json, text/html', 'text/html;q=0.1, */*'])
    expect(await get('/a/b/docs', accept)).toMatchObject({ statusCode: 200, headers: { vary: 'Accept' } });
  for (const [path, accept] of [
    ['/a/b/docs', '*/*'],
    ['/a/b/docs/openapi.json', BROWSER],
  ]) {
    const [{ url }] = (await get(path, accept)).json().servers;
    expect(new URL(`${url}/search`, EX + path.slice(1)).pathname).toBe('/a/b/search');
  }
});
