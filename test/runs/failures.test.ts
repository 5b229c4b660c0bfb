import { join } from 'node:path';
import { expect, it } from 'vitest';
import { patternOf } from '../../src/runs/causes.js';
import { RUNS_FORMAT } from '../../src/runs/format.js';
import { progressOf } from '../../src/runs/progress.js';
import { Samples } from '../../src/runs/samples.js';
import { Database } from '../../src/storage/database.js';
import { flaky } from '../status/support.js';
import { faultyStore } from '../support/http.js';
import { EX, open, project, projectFiles, things } from '../support/project.js';

/** Another word for each number, which no mask hides. */
const word = (n) => String(n).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
const isSame = (a, b) => patternOf(a, `${EX}Ghent`) === patternOf(b, `${EX}Liège`);

async function expectCausesToAddUp({ runs }, id) {
  const { causes, counts, failures } = await runs.get(id);
  const pages = await Promise.all(causes.map((cause) => runs.failures(id, { cause: cause.id })));
  expect(pages.map((page) => page.map(({ cause }) => cause))).toEqual(
    causes.map(({ id, count }) => Array(count).fill(id)),
  );
  expect(new Set(pages.flat().map(({ id }) => id)).size).toBe(counts.failed);
  expect(pages.flat()).toEqual(expect.arrayContaining(failures));
  return causes;
}

it.each([
  [`No label for ${EX}Ghent.`, `No label for ${EX}Liège.`],
  ['No entry for Ghent', 'No entry for Liège'],
  ['The document has 404 bytes, and the limit is 100.', 'The document has 1,500 bytes, and the limit is 100.'],
  ['It failed with 404 errors', 'It failed with 500 errors'],
  ['"a b" is not a legal IRI.', '"c \\" d" is not a legal IRI.'],
  ["failed to parse field [born] in 'a': bad date [soon]", "failed to parse field [born] in 'b': bad date [late]"],
  ['At <urn:a>, too long. At _:b1, ill.', 'At <urn:b>, too long. At <urn:c>, too long. At _:x, ill.'],
  ['request 0b9e-41ac took 1.5s', 'request ffa1-c took 20s'],
])('takes for one cause: %s', (a, b) => expect(isSame(a, b)).toBe(true));

it.each([
  [`At ${EX}a, <${EX}name> breaks sh:minCount.`, `At ${EX}a, <${EX}age> breaks sh:minCount.`],
  ['It answered 404', 'It answered 500'],
  ['refused a query with 400: no', 'refused a query with 413: no'],
  ['failed: HTTP 404', 'failed: HTTP 500'],
  ['failed: 404', 'failed: 500'],
  ['The facet "a" failed: no', 'The facet "b" failed: no'],
  ['failed to parse field [born]', 'failed to parse field [died]'],
  ["It can't be read", "It can't be written"],
])('tells apart: %s', (a, b) => expect(isSame(a, b)).toBe(false));

it('groups failures, logs the first of each cause, and joins each line to its record', async () => {
  const state = await flaky({ count: 150 });
  const { orchestrator, lines } = state;
  const cause = Object.assign(new Error('password hunter2'), { code: 'ECONNRESET' });
  state.fail = (n) => n > 0 && new Error(`HTTP ${n > 5 ? 500 : 404} for item ${n}`, { cause });
  const { id } = await orchestrator.indexAll();
  const causes = await expectCausesToAddUp(orchestrator, id);
  expect(causes.map(({ count }) => count)).toEqual([144, 5]);
  expect(lines.map(({ run, message }) => [run, message])).toEqual(
    ['index-all started', ...Array(15).fill('document failed'), 'index-all partial'].map((message) => [id, message]),
  );
  expect(lines.at(-1).causes).toEqual({ [causes[0].id]: 144, [causes[1].id]: 5 });
  const { failure, key } = lines[1];
  const record = await orchestrator.runs.failure(failure);
  expect(record).toMatchObject({
    id: failure,
    run: id,
    key,
    detail: expect.stringMatching(/failures\.test.*Caused by Error ECONNRESET/s),
  });
  expect(JSON.stringify([record, lines])).not.toContain('hunter2');
  expect(await orchestrator.runs.failure('none')).toBeUndefined();
});

it("keeps more of a store's answer in the record, without its secrets", async () => {
  const store = await faultyStore(things(2));
  const { orchestrator } = await project({ config: { sparql: { url: store.url, token: 'sw0rdfish' } } });
  const body = `${'x '.repeat(500)}Bearer sw0rdfish ${'y'.repeat(9000)}`;
  store.around = (query, answer) => (query.includes(`<${EX}t1>`) ? { status: 400, body } : answer());
  const { failures } = await orchestrator.indexAll();
  const { detail } = await orchestrator.runs.failure(failures[0].id);
  expect([detail.includes('x [redacted] y'), detail.length]).toEqual([true, 4001]);
});

it.each([
  ['keys', { uris: Array.from({ length: 130 }, (_, n) => `${EX}t${n}`) }],
  ['a pass', { graphs: [`${EX}g`] }],
])('bounds the causes of changes that come to %s', async (what, change) => {
  const state = await flaky({ count: 130, indexing: { batch_size: 20 } });
  const { orchestrator, lines } = state;
  await orchestrator.indexAll();
  state.fail = (n) => n > 0 && `bad ${word(n % 70)}`;
  const { id, counts, warnings } = await orchestrator.notify(change);
  expect([counts.failed, warnings.some(({ code }) => code === 'whole_pass')]).toEqual([129, what === 'a pass']);
  const causes = await expectCausesToAddUp(orchestrator, id);
  expect([causes.length <= 51, causes[0].message]).toEqual([true, 'Failures of other causes.']);
  expect(lines.filter(({ run, kind }) => run === id && kind).map(({ message }) => message)).toEqual([
    'changes started',
    'changes partial',
  ]);
  expect(await state.entity()).toMatchObject({
    failed: 129,
    lastSuccess: { run: (await orchestrator.runs.list({ kind: 'index-all' }))[0].id },
  });
  expect(await orchestrator.metrics()).toContain('{entity="thing",outcome="failed"} 129');
  state.fail = () => undefined;
  expect((await orchestrator.retry(id)).counts.selected).toBe(129);
  expect((await state.entity()).failed).toBe(0);
});

it('counts the failures of a resumed run once, and marks a run that was retried', async () => {
  const state = await flaky({ count: 10 });
  const { orchestrator } = state;
  const { runs } = orchestrator;
  state.fail = (n) => n < 5 && 'no';
  const { id } = await orchestrator.indexAll(true);
  state.fail = (n) => n < 3 && 'no';
  expect(await orchestrator.retry(id, { force: true })).toMatchObject({ id, status: 'partial' });
  expect(await expectCausesToAddUp(orchestrator, id)).toMatchObject([{ count: 3 }]);
  expect(await state.entity()).toMatchObject({ failed: 3, lastSuccess: { run: id } });
  const cancelled = await orchestrator.start.retry(id);
  await runs.cancel(cancelled.id);
  expect((await runs.get(id)).retriedBy).toBeUndefined();
  const retry = await orchestrator.retry(id);
  expect([(await runs.get(id)).retriedBy, retry.expected, retry.samples.at(-1).done]).toEqual([retry.id, 3, 3]);
  const listed = async (request) => (await runs.list(request)).map((report) => report.id);
  expect(await listed({ kind: 'retry', offset: 1, limit: 1 })).toEqual([cancelled.id]);
  expect(await listed({ status: ['partial', 'failed'] })).toEqual([retry.id, id]);
  await expect(runs.list({ kind: 'other' as any })).rejects.toMatchObject({ code: 'request_invalid' });
});

it('opens a record of runs in format 2', async () => {
  const { file, folder } = projectFiles({ data: things(3) });
  const counts = { selected: 3, written: 1, unchanged: 0, deleted: 0, skipped: 0, failed: 2 };
  const failures = [1, 2].map((n) => ({
    entity: 'thing',
    key: `${EX}t${n}`,
    step: 'facets',
    code: 'facet_failed',
    message: `No ${n}`,
    remedy: '',
  }));
  const at = '2020-01-01T00:00:00.000Z';
  const report = {
    ...{ id: 'old', kind: 'index-all', status: 'partial', options: {}, counts, warnings: [], failures },
    entities: { thing: { index: 'things', counts, queries: [], leftOut: {} } },
    ...{ timings: { steps: {}, facets: {} }, startedAt: at, finishedAt: at },
  };
  const old = new Database(join(folder, 'state/runs.sqlite'), { ...RUNS_FORMAT, steps: RUNS_FORMAT.steps.slice(0, 2) });
  await old.write((sql) => {
    sql
      .prepare("INSERT INTO runs VALUES (1, 'old', 'index-all bad', NULL, 0, ?, NULL, ?)")
      .run(Date.parse(at), JSON.stringify(report));
    for (const one of failures) sql.prepare("INSERT INTO findings VALUES (1, 'failure', ?)").run(JSON.stringify(one));
  });
  await old.close();
  const orchestrator = await open(file);
  expect(await expectCausesToAddUp(orchestrator, 'old')).toMatchObject([{ count: 2, message: 'No 1' }]);
  const [listed] = await orchestrator.runs.list({ kind: 'index-all', status: 'partial' });
  expect(await orchestrator.runs.failure(listed.failures[1].id)).toMatchObject({ ...failures[1], run: 'old' });
  expect((await orchestrator.status()).entities).toMatchObject([{ lastSuccess: { run: 'old', at }, failed: 2 }]);
});

it('keeps at most 60 samples, evenly spread and up to date', () => {
  const samples = new Samples();
  for (let ms = 500; ms <= 3_600_000; ms += 500) {
    samples.note({ ms, done: ms });
    if (samples.toJSON().length > 60 || samples.toJSON().at(-1).ms !== ms) expect.fail(`at ${ms}`);
  }
  const kept = samples.toJSON().slice(0, -1);
  expect([kept.length >= 30, new Set(kept.slice(1).map(({ ms }, i) => ms - kept[i].ms)).size]).toEqual([true, 1]);
});

it('gives the recent rate of a run, and its average at the end', () => {
  const counts = { selected: 1000, written: 600, unchanged: 0, failed: 0 };
  const at = (...pairs) => ({ counts, samples: pairs.map(([s, done]) => ({ ms: s * 1000, done })) }) as any;
  expect(progressOf(at([0, 0], [10, 500], [20, 600]))).toEqual({
    done: 600,
    total: 1000,
    perSecond: 10,
    leftMs: 40_000,
  });
  expect(progressOf(at([0, 0], [5, 0], [8, 600])).perSecond).toBe(200);
  expect(progressOf(at([0, 0], [5, 600], [20, 600]))).toEqual({ done: 600, total: 1000, perSecond: 0 });
  const ended = { ...at(), startedAt: '2020-01-01T00:00:00Z', finishedAt: '2020-01-01T00:01:00Z' };
  expect(progressOf(ended)).toEqual({ done: 600, total: 1000, perSecond: 10 });
});
