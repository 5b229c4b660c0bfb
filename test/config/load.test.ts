import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { resolveConnection } from '../../src/config/connection.js';
import { loadConfig } from '../../src/config/load.js';
import { folderWith, project, startError } from '../support/project.js';

const LIST = 'indexing:\n  orchestrator:\n    list:\n      - name: a\n        index: a\n        shacl: a.ttl\n';

function load(yaml, environment = {}, files = {}) {
  return loadConfig(join(folderWith({ 'config.yaml': yaml, ...files }).folder, 'config.yaml'), environment);
}

function failure(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}

describe('spelling', () => {
  it.each(['select_query_param', 'select-query-param', 'selectQueryParam'])('reads %s', (key) => {
    expect(load(`${LIST}        ${key}: "?s"\n`).config.indexing.orchestrator.list[0].select_query_param).toBe('s');
  });

  it("reads the Java original's keys for Elasticsearch", () => {
    const yaml = 'elasticsearch: { url: "http://es", proxyPath: p, readtimeout: 5000, connectTimeout: 2s }\n';
    expect(load(yaml + LIST).config.elasticsearch).toMatchObject({
      proxy_path: 'p',
      read_timeout: 5000,
      connect_timeout: 2000,
    });
  });

  it('merges dotted keys, and keeps digits as they are written', () => {
    const yaml = 'sparql.user: 1e5\nsparql.password: 007123\nsparql.read-timeout: ${T:#{null}}\n';
    expect(load(yaml + LIST).config.sparql).toMatchObject({ user: '1e5', password: '007123', read_timeout: 120_000 });
  });

  it('leaves the names of stores and headers as they are', () => {
    const { config } = load(`stores:\n  My-Store: { url: "http://s", headers: { X-Api_key: k } }\n${LIST}`);
    expect(config.stores['My-Store'].headers).toEqual({ 'X-Api_key': 'k' });
  });

  it('reads dotted keys, merge keys, a byte order mark and CRLF', () => {
    const yaml =
      '\ufeffindexing.orchestrator.list:\n  - &a { name: a, index: a, shacl: a.ttl }\n  - { <<: *a, name: b }\n';
    const { list } = load(yaml.replaceAll('\n', '\r\n')).config.indexing.orchestrator;
    expect(list.map(({ name, index }) => [name, index])).toEqual([
      ['a', 'a'],
      ['b', 'a'],
    ]);
  });
});

it('keeps a no-break space that is text, and an anchor on an empty string', () => {
  const yaml = 'sparql:\n  user: a\u00a0b\n  password: |-\n    \u00a0c\n  token: &none ""\n';
  expect(load(yaml + LIST).config.sparql).toMatchObject({ user: 'a\u00a0b', password: '\u00a0c' });
});

describe('the environment', () => {
  it.each([
    ['${A}', { A: 'x' }, 'x'],
    ['${A:http://h:1/{b}}', {}, 'http://h:1/{b}'],
    ['${A:${B:c}}-${B}', { B: 'b' }, 'b-b'],
    ['${A}', { A: '${B}: #x' }, '${B}: #x'],
    ['${A:}', {}, undefined],
  ])('expands %s with %j', (written, environment, value) => {
    expect(load(`server: { token: "${written}" }\n${LIST}`, environment).config.server.token).toBe(value);
  });

  it('gives numbers and booleans', () => {
    const { config } = load(`server:\n  port: \${PORT}\n${LIST}        batch: \${BATCH:FALSE}\n`, { PORT: '8080' });
    expect([config.server.port, config.indexing.orchestrator.list[0].batch]).toEqual([8080, false]);
  });
});

describe('a wrong configuration', () => {
  it.each([
    [`${LIST}        facests: []\n`, 7, 'nearest valid key is "facets"'],
    [`${LIST}        facets:\n          - body: a\n          - boddy: b\n`, 9, 'nearest valid key is "body"'],
    [`${LIST}        maxDepth: deep\n`, 7, 'max_depth: expected a whole number'],
    [`${LIST}        max_depth: 1\n        maxDepth: 2\n`, 8, 'given twice'],
    [`${LIST}      - name: b\n        shacl: b.ttl\n`, 7, 'list[1].index: a value is required'],
    [`${LIST}        facets: a.njk\n`, 7, 'expected a list'],
    [`${LIST}        graphs: []\n`, 7, 'at least one'],
    [`${LIST}        graphs:\n`, 7, 'at least one'],
    [`${LIST}        graphs: \${GRAPH:}\n`, 7, 'at least one'],
    [`${LIST}        graphs: ["\${GRAPH:}"]\n`, 7, 'a value is required'],
    [`sparql:\n  url: \${UNSET}\n${LIST}`, 2, 'UNSET is not set'],
    [`sparql:\n  url: localhost:3030\n${LIST}`, 2, 'starts with http'],
    [`${LIST}       select: a\n`, 7, '`select` is indented too little'],
    [`sparql:\n  headers:\n    a: b\n  url: localhost\n${LIST}`, 4, 'starts with http'],
    [`sparql.read_timeout: 1000h\n${LIST}`, 1, 'up to 500h'],
    ['indexing.orchestrator.list:\n  - name: a\n    index: a\n    shacl: a\n    max_depth: x\n', 5, 'a whole number'],
    [`${LIST}        select: "a\n`, 8, 'not valid YAML'],
    ['', 1, 'not valid YAML'],
    [`sparql:\n\u00a0\u00a0user: u\n${LIST}`, 2, 'no-break'],
    [`sparql:\n  user:\u00a0u\n  password: p\n${LIST}`, 2, 'no-break'],
    [LIST.replace(' index:', '\u00a0index:'), 5, 'no-break'],
    [LIST.replaceAll('  ', '\u2003\u2003'), 2, 'U+2003'],
    [`# one\n---\n${LIST}---\nserver: {}\n`, 9, 'a second document'],
  ])('%j is reported with file, line and remedy', (yaml, line, message) => {
    const error = failure(() => load(yaml));
    expect(error).toMatchObject({ code: 'config_invalid', line, file: expect.stringMatching(/config\.yaml$/) });
    expect(error.message).toContain(message);
    expect(error.remedy).not.toBe('');
  });

  it('is reported whole, in the order of its lines', () => {
    const error = failure(() =>
      load(`server: { port: x }\nsparql.url: \${A}/\${B}\n${LIST}        colour: red\n        batch: 2\n`),
    );
    expect([error, ...error.others].map(({ line }) => line)).toEqual([1, 2, 2, 9, 10]);
  });

  it.each([
    [{ entity: { select: 'nowhere.njk' } }, 'file_missing', 'No file "nowhere.njk"'],
    [
      { entity: { store: 'mian' }, config: { stores: { main: { url: 'http://s' } } } },
      'config_invalid',
      'Did you mean "main"',
    ],
    [{ config: { sparql: {} } }, 'config_invalid', 'either `url` or `files`'],
    [{ config: { sparql: { files: ['*.nt'] } } }, 'file_missing', 'No file "*.nt"'],
    [{ config: { sparql: { files: ['data.trig/x'] } } }, 'file_missing', 'No file'],
    [
      { entity: { construct: 'c.sparql.njk' }, files: { 'c.sparql.njk': 'CONSTRUCT WHERE { ?s ?p ?o }' } },
      'query_invalid',
      'never uses the URI',
    ],
    [{ entities: [{}, {}] }, 'config_invalid', 'two entities are named'],
    [{ entity: { graphs: ['not an IRI'] } }, 'config_invalid', 'not an IRI'],
    [
      { entity: { settings: 's.json' }, files: { 's.json': '{\n"a": 1,\n}' } },
      'config_invalid',
      's.json:3: This is not valid JSON',
    ],
    [{ data: '\n:a :b .' }, 'rdf_invalid', 'data.trig:2'],
  ])('%j does not start', async (description, code, text) => {
    const error = await startError(description);
    expect(error).toMatchObject({ code, line: expect.any(Number) });
    expect(`${error.message} ${error.remedy}`).toContain(text);
  });
});

describe('credentials', () => {
  const connect = (options, files = {}) => {
    const { config, resources, site } = load(`elasticsearch: ${JSON.stringify(options)}\n${LIST}`, {}, files);
    return resolveConnection(config.elasticsearch as never, resources, site);
  };

  it.each([
    [{ user: 'u', password: 'pä' }, `Basic ${Buffer.from('u:pä').toString('base64')}`],
    [{ user: 'u', password_file: 'secret' }, `Basic ${btoa('u:from file')}`],
    [{ token: 't' }, 'Bearer t'],
    [{ api_key_file: 'secret' }, 'ApiKey from file'],
  ])('%j becomes a header', (options, header) => {
    expect(connect({ url: 'http://es', ...options }, { secret: 'from file\r\n' }).headers.authorization).toBe(header);
  });

  it('moves a password out of the URL', () => {
    const { url, label, headers } = connect({ url: 'http://u:p%40ss@es:9200/base?key=k' });
    expect([url, label, headers.authorization]).toEqual([
      'http://es:9200/base?key=k',
      'http://es:9200/base',
      `Basic ${btoa('u:p@ss')}`,
    ]);
  });

  it.each([
    () => connect({ url: 'http://es', token: 'hunter2\nX: y' }),
    () => connect({ url: 'http://es', token: 'hunter2', user: 'u' }),
    () => connect({ url: 'ftp://u:hunter2@es' }),
    () => load(`sparql: { password:hunter2 }\n${LIST}`),
    () => load('sparql:\n  password: hunter2\n   user: u'),
  ])('are not shown in errors (%#)', (work) => {
    const error = failure(work);
    expect(error.code).toBe('config_invalid');
    expect(JSON.stringify(error)).not.toContain('hunter2');
  });

  it.each([
    '*hunter2',
    '!hunter2',
    '!!hunter2',
    '!hunter2!x',
    '!hunter2^',
    '!hunter2%ff',
    '&hunter2',
    '|hunter2',
    '!',
    '&',
  ])('need quotes, and are not shown, if they are like %s', (password) => {
    const error = failure(() => load(`sparql:\n  password: ${password}\n  user: u\n${LIST}`));
    expect(error).toMatchObject({ line: 2, remedy: expect.stringContaining('Put quotes around') });
    expect(JSON.stringify(error)).not.toContain('hunter2');
  });
});

it('lets an earlier resource folder override a later one, file by file', async () => {
  const { fields, orchestrator } = await project({
    config: { resources: ['site', '.'], sparql: { files: ['data/*.ttl'] } },
    entity: {
      facets: [
        { name: 'a', body: 'a.njk' },
        { name: 'b', body: 'b.njk' },
      ],
    },
    files: {
      'a.njk': 'base',
      'b.njk': 'base',
      'site/a.njk': 'site',
      'data/1.ttl': ':a a :Thing ; :name "base" .',
      'data/2.ttl': ':b a :Thing .',
      'site/data/1.ttl': ':a a :Thing ; :name "site" .',
    },
  });
  expect(await fields('a')).toEqual({ name: 'site', facets: { a: 'site', b: 'base' } });
  expect((await orchestrator.indexAll()).counts.written).toBe(2);
});
