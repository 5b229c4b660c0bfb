import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, it, onTestFinished, vi } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { gateAt } from '../runs/projects.js';
import { cli, startCli } from '../support/cli.js';
import { faultyStore } from '../support/http.js';
import { EX, open, project, projectFiles, startError, things } from '../support/project.js';
import { drained, patch, uris } from './following.js';

async function served(config = {}) {
  const store = await faultyStore(things(2));
  const made = await project({ config: { sparql: { url: store.url }, ...config } });
  const { app } = await serve(made.orchestrator, 0);
  onTestFinished(() => app.close());
  const post = (payload, query = '', headers = {}) =>
    app.inject({ method: 'POST', url: `/changes${query}`, payload, headers });
  const get = async (url) => (await app.inject({ url })).json();
  return { ...made, store, post, get };
}

/** Holds every query until it is opened. */
function stall(store) {
  const gate = gateAt('');
  store.around = (_, answer) => gate.hook('').then(answer);
  return gate;
}

it('answers 202 with the run, or with `wait` its report once the documents are searchable', async () => {
  const { post, get, found, orchestrator } = await served();
  const accepted = await post(patch('A :t0 a :Thing'), '', { 'content-type': 'application/rdf-patch' });
  expect([accepted.statusCode, accepted.json()]).toMatchObject([202, { kind: 'changes', status: 'queued' }]);
  await drained(orchestrator);
  expect(await get(accepted.headers.location)).toMatchObject({ status: 'succeeded', counts: { written: 1 } });

  const waited = await post(uris('t1'), '?wait=true');
  expect([waited.statusCode, waited.json()]).toMatchObject([200, { status: 'succeeded', counts: { written: 1 } }]);
  expect(await found()).toEqual(['t0', 't1']);
  expect(await get('/changes')).toEqual({ waiting: 0, lagMs: 0, errors: {}, feeds: [] });
});

it('takes nothing of a malformed change, and says where the fault is', async () => {
  const { post, get } = await served();
  const refused = await post(`${patch('A :t0 a :Thing')}\nA <${EX}t1> .`, '', {
    'content-type': 'application/rdf-patch',
  });
  expect(refused.json()).toMatchObject({
    status: 400,
    code: 'change_invalid',
    detail: expect.stringContaining('line 2, column 27'),
  });
  expect((await post(undefined)).json()).toMatchObject({ status: 400, code: 'change_invalid' });
  expect((await post(Buffer.alloc(33 * 2 ** 20, ' '), '', { 'content-type': 'text/plain' })).statusCode).toBe(413);
  expect((await post(uris('t0'), '?entity=thing')).statusCode).toBe(400);
  expect(await get('/runs')).toEqual([]);
});

it('needs the admin token', async () => {
  const { post } = await served({ server: { token: 'admin', read_token: 'reader' } });
  const statusWith = async (token) => (await post(uris('t0'), '', { authorization: `Bearer ${token}` })).statusCode;
  expect([await statusWith('none'), await statusWith('reader'), await statusWith('admin')]).toEqual([401, 403, 202]);
});

it('answers 429 while the queue is full, and shows the lag', async () => {
  const { post, get, store, orchestrator } = await served({ changes: { max_waiting: 2 } });
  const gate = stall(store);
  expect((await post(patch('A :t0 a :Thing', 'A :t1 a :Thing'))).statusCode).toBe(202);
  const refused = await post(uris('t0'));
  expect([refused.statusCode, refused.headers['retry-after']]).toEqual([429, '5']);
  await vi.waitFor(async () => expect((await get('/changes')).lagMs).toBeGreaterThan(100));
  gate.open();
  await drained(orchestrator);
  expect((await post(uris('t0'))).statusCode).toBe(202);
});

it('tells whoever waits what holds a change up, and applies it when that has passed', { timeout: 40_000 }, async () => {
  const { post, get, store, found, orchestrator } = await served();
  store.around = () => ({ status: 401 });
  const held = await post(uris('t0'), '?wait=true');
  expect([held.statusCode, held.json()]).toMatchObject([
    202,
    { status: 'running', error: { code: 'store_unavailable' } },
  ]);
  expect(await get('/changes')).toMatchObject({ waiting: 2, errors: { things: { code: 'store_unavailable' } } });
  store.around = (_, answer) => answer();
  await drained(orchestrator);
  expect([await found(), (await get('/changes')).errors]).toEqual([['t0'], {}]);
});

it('drops what waits of a run that is cancelled', async () => {
  const { store, orchestrator } = await served();
  store.around = () => ({ status: 401 });
  const { id } = await orchestrator.notify(uris('t0'), { wait: false });
  await orchestrator.runs.cancel(id);
  await drained(orchestrator);
  expect((await orchestrator.runs.get(id)).status).toBe('cancelled');
});

it('shows the outage that a pass waits out, and ends as cancelled if the pass is', { timeout: 30_000 }, async () => {
  const { store, orchestrator } = await served();
  await orchestrator.indexAll();
  store.around = () => ({ status: 503 });
  const { id, error } = await orchestrator.notify({ graphs: [`${EX}g`] });
  expect(error.code).toBe('store_unavailable');
  await orchestrator.runs.cancel((await orchestrator.runs.list())[0].id);
  await drained(orchestrator);
  expect((await orchestrator.runs.get(id)).status).toBe('cancelled');
});

it('makes up for the changes that another configuration took, and names those that it cannot apply', async () => {
  const { store, orchestrator, folder } = await served();
  const config = { sparql: { url: store.url }, state_dir: join(folder, 'state') };
  const files = { 'tag.sparql.njk': 'SELECT ?tag { ?x :about <{{ uri }}> ; :tag ?tag }' };
  const newer = await project({
    config,
    files,
    entity: { facets: [{ body: 'tag.sparql.njk' }] },
    options: { resume: false },
  });
  await newer.orchestrator.indexAll();
  store.update('INSERT DATA { :x :about :t0 ; :tag "fresh" }');
  await orchestrator.notify(patch('A :x :about :t0', 'A :x :tag "fresh"'));
  await orchestrator.close();
  await newer.orchestrator.follow();
  await drained(newer.orchestrator);
  expect(await newer.found('fresh')).toEqual(['t0']);

  store.around = () => ({ status: 401 });
  const { id } = await newer.orchestrator.notify(uris('t0'), { wait: false });
  await newer.orchestrator.close();
  const renamed = await project({ config, entity: { index: 'others' } });
  expect((await renamed.orchestrator.changes()).errors.things.remedy).toContain(`cancel ${id}`);
});

it('lists a document that fails, and retries it on request', async () => {
  const { store, orchestrator, found } = await served();
  store.around = (query, answer) => (/\?p0/.test(query) && query.includes('t1>') ? { status: 400 } : answer());
  const report = await orchestrator.notify(patch('A :t0 a :Thing', 'A :t1 a :Thing'));
  expect(report).toMatchObject({ status: 'partial', failures: [{ key: `${EX}t1`, code: 'store_refused' }] });
  store.around = (_, answer) => answer();
  expect((await orchestrator.retry(report.id)).status).toBe('succeeded');
  expect(await found()).toEqual(['t0', 't1']);
});

it('applies after a restart the changes that a killed process had accepted (fault 14)', async () => {
  const store = await faultyStore(things(3));
  const { file } = projectFiles({ config: { sparql: { url: store.url } } });
  const { child, printed, ended } = startCli(['serve', '--port', '0', '-c', file]);
  const [url] = await printed(/http:\S+/);
  stall(store);
  for (const name of ['t0', 't1'])
    expect((await fetch(`${url}/changes`, { method: 'POST', body: JSON.stringify(uris(name)) })).status).toBe(202);
  child.kill('SIGKILL');
  await ended;

  store.around = (_, answer) => answer();
  expect((await cli(['search', '-c', file])).stdout).toBe('0 hits\n');
  const restarted = await open(file);
  await drained(restarted);
  expect((await restarted.search()).hits.map(({ id }) => id).sort()).toEqual([`${EX}t0`, `${EX}t1`]);
});

it('opens a state folder of format 1, with its runs and documents', async () => {
  const { orchestrator, folder, file } = await project({ data: things(2).replaceAll('"Thing', '"Straße') });
  const { id } = await orchestrator.indexAll();
  await orchestrator.close();
  const undone = {
    'runs.sqlite': `DROP TABLE open_changes; DROP TABLE waiting; DROP TABLE cursors;
      DROP TABLE standings; DROP TABLE failing; DROP TABLE endings;
      DROP INDEX runs_by_kind; ALTER TABLE runs DROP kind; ALTER TABLE runs DROP status;
      DROP INDEX failures_by_id; DROP INDEX failures_by_cause;
      DROP TABLE findings; DROP TABLE done;
      CREATE TABLE findings (run INTEGER NOT NULL, type TEXT NOT NULL, json TEXT NOT NULL) STRICT;
      CREATE INDEX findings_by_run ON findings (run, type);
      CREATE TABLE done (run, entity, key, outcome, PRIMARY KEY (run, entity, key))`,
    'index.sqlite': `DROP TABLE sources_1; DROP TABLE columns; DROP TABLE values_1; DROP INDEX documents_1_brief;
      REPLACE INTO words_1 (rowid, text) SELECT row, json ->> 'name' FROM documents_1`,
  };
  for (const [name, statements] of Object.entries(undone)) {
    const sql = new DatabaseSync(join(folder, 'state', name));
    sql.exec(`${statements}; PRAGMA user_version = 1`);
    sql.close();
  }
  const later = await open(file);
  expect([
    (await later.runs.get(id)).status,
    (await later.search({ q: 'strasse', facet: 'name' })).facets.name.length,
  ]).toEqual(['succeeded', 2]);
  expect((await later.notify(uris('t0'))).counts.unchanged).toBe(1);
});

it('says in `check` which queries make a change rebuild everything, and why', async () => {
  const queries = {
    'near.sparql.njk': 'SELECT ?a { ?s :name ?a FILTER(?s = <{{ uri }}>) }',
    'trailing.sparql.njk': 'SELECT ?d { ?s :name ?d } VALUES ?s { <{{ uri }}> }',
    'renamed.sparql.njk': 'SELECT ?e { { SELECT (?x AS ?s) ?e { ?x :name ?e } } <{{ uri }}> :p ?s }',
    'loose.sparql.njk': 'SELECT (COUNT(*) AS ?b) { ?any :tag ?tag }',
    'computed.sparql.njk': 'SELECT ?c { <{{ uri | lower }}> :name ?c }',
  };
  const { file } = projectFiles({
    files: { ...queries, 's.sparql.njk': 'SELECT ?uri { ?uri a :Thing FILTER NOT EXISTS { ?new :replaces ?uri } }' },
    entity: { select: 's.sparql.njk', facets: Object.keys(queries).map((body) => ({ body })) },
  });
  const { code, stdout } = await cli(['check', '-c', file]);
  expect(code).toBe(0);
  for (const name of ['near', 'trailing', 'renamed'])
    expect(stdout).toContain(`${name}.sparql.njk: a change is followed to the documents that read it`);
  expect(stdout).toMatch(
    /loose\.sparql\.njk: all documents are built again for a change to <\S+tag>, or any change given as `uris`/,
  );
  expect(stdout).toMatch(/computed\.sparql\.njk: all documents are built again for any change, because/);
  expect(stdout).toMatch(
    /s\.sparql\.njk: all documents are built again for a change given as `uris`, because the loss of <\S+replaces>/,
  );
});

it.each([
  [{ entity: { schedule: 'hourly' } }, 'schedule: this is not cron syntax'],
  [{ entity: { schedule: '0 0 30 2 *' } }, 'schedule: this time never comes'],
  [{ entity: { schedule: '0 * * * *', time_zone: 'Brussels' } }, '"Brussels" is not a time zone'],
  [{ entity: { time_zone: 'UTC' } }, 'there is no `schedule`'],
  [{ entity: { depends_on: 'thing' } }, 'no earlier entity is named "thing"'],
  [
    {
      files: { 'p.sparql.njk': 'SELECT ?uri { ?uri :modified ?at }' },
      config: { changes: { polls: [{ query: 'p.sparql.njk' }] } },
    },
    'A poll has to select ?uri and ?modified',
  ],
])('refuses %j at start', async (description, message) => {
  expect((await startError(description)).message).toContain(message);
});
