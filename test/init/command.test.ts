import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Store } from 'oxigraph';
import { expect, it, onTestFinished } from 'vitest';
import { askOn } from '../../src/cli/init.js';
import { cli } from '../support/cli.js';
import { PREFIXES } from '../support/project.js';
import { refusal, times, withData } from './support.js';

const DATA = `${times(3, (i) => `:b${i} a :Book ; :title "Rivers ${i}" .`)} :p a :Person ; :name "Ann" .`;

/** A store at /sparql, whose default graph is apart from its named ones. `refuse` may give a status for a request. */
async function endpoint(trig: string, refuse: (request: any, query: string) => number | false = () => false) {
  const store = new Store();
  store.load(PREFIXES + trig, { format: 'application/trig' });
  const server = createServer(async (request, response) => {
    const query = new URLSearchParams(await text(request)).get('query') ?? '';
    const status = request.url?.startsWith('/sparql') ? refuse(request, query) : 404;
    if (status) return void response.writeHead(status).end();
    const format = request.headers.accept?.split(',')[0] ?? '';
    response.writeHead(200, { 'content-type': format }).end(store.query(query, { results_format: format }));
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

it('prints what it wrote, and commands that find something', async () => {
  const project = withData(DATA);
  const options = { cwd: project.folder };
  const { code, stdout, stderr } = await cli(['init', '*.ttl', '--config', 'my books.yaml'], options);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toContain('Other classes, for --class: :Person (1)');
  expect(stdout).toContain("npx index-orchestrator search rivers --sort title --config 'my books.yaml'");
  expect(project.read('my books.yaml')).toContain('# elasticsearch:\n#   url:');
  expect(project.listing()).toEqual(['data.ttl', 'my books.shapes.ttl', 'my books.yaml']);
  expect((await cli(['init', 'data.ttl', '--config', 'my books.yaml'], options)).code).toBe(2);
});

it('keeps the secrets of URLs out of its files and its output', async () => {
  const login = `Basic ${Buffer.from('reader:hush@1').toString('base64')}`;
  const origin = await endpoint(DATA, ({ headers, url }) =>
    headers.authorization === login && url === '/sparql?key=hush%262' ? false : 401,
  );
  const as = (user: string): string => origin.replace('//', `//${user}@`);
  const project = withData('');
  const options = { cwd: project.folder };
  const url = `${as('reader:hush%401')}/sparql?query=ASK&key=hush%262`;
  const { stdout, stderr } = await cli(['init', url, '--json', '--elasticsearch', as('writer:hush3')], options);
  expect(stdout + stderr + project.read('config.yaml')).not.toMatch(/hush|reader:|writer/);
  const env = {
    SPARQL_USER: 'reader',
    SPARQL_PASSWORD: 'hush@1',
    SPARQL_PARAMETERS: 'key=hush%262',
    ELASTICSEARCH_USER: 'writer',
    ELASTICSEARCH_PASSWORD: 'hush3',
  };
  expect(JSON.parse(stdout).environment).toEqual(Object.keys(env));
  const preview = await cli(['preview', 'http://example.org/b0', '--json'], { ...options, env });
  expect(JSON.parse(preview.stdout).document.title).toBe('Rivers 0');

  const refused = await refusal(withData(''), { data: [`${as('reader:hush4')}/sparql`] });
  expect(refused).toEqual({ code: 'store_unavailable', text: expect.stringMatching(/^(?!.*hush).*answered 401/) });
});

it('says that a URL is no endpoint', async () => {
  const { text } = await refusal(withData(''), { data: [`${await endpoint(DATA)}/wrong`] });
  expect(text).toMatch(/answered 404.*ending in \/sparql/);
});

it('lists the named graphs that the default graph lacks', async () => {
  const project = withData('');
  await project.run({ data: [`${await endpoint(`:g { ${DATA} } :h { :b0 :title "Brooks" }`)}/sparql`] });
  expect((await (await project.index()).orchestrator.search('brooks')).total).toBe(1);
});

it('makes do with cheaper queries where the store refuses to scan', async () => {
  const isCostly = (query: string): boolean => /MD5|SAMPLE|\{ \?s a \?class BIND/.test(query);
  const origin = await endpoint(
    times(1100, (i) => `:b${i} a :Book .`),
    (_, query) => isCostly(query) && 400,
  );
  const { classes, entities, notes } = await withData('').run({ data: [`${origin}/sparql`] });
  expect(classes).toMatchObject([{ instances: 1100, isPartial: true }]);
  expect(entities[0]?.sampled).toBeGreaterThan(0);
  expect(notes.join()).toContain('may lack a property that only few instances');
});

it.each([
  ['\n', ['book']],
  ['9\n2, Book\n', ['person', 'book']],
])('lists the classes on a terminal, and takes the answer %j', async (answer, names) => {
  const output = new PassThrough();
  const { entities } = await withData(DATA).run({ ask: askOn(new PassThrough().end(answer), output) });
  expect(entities.map(({ name }) => name)).toEqual(names);
  const shown = await text(output.end());
  expect(shown).toMatch(/1\. +3 {2}:Book/);
  expect(shown.includes('no instance of "9"')).toBe(answer.startsWith('9'));
});

it('writes nothing if the question is not answered', async () => {
  const ask = askOn(new PassThrough().end(), new PassThrough());
  expect((await refusal(withData(DATA), { ask })).code).toBe('interrupted');
});
