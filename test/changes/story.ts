import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { dice, graphs, plainQueries } from '../sparql/generator.js';
import { startCli } from '../support/cli.js';
import { EX, projectFiles, thing } from '../support/project.js';
import { edit, FORMATS, linesOf, report } from './edits.js';

export const MODES = ['alone', 'beside a rebuild', 'with kills'] as const;
const EDITS = 8;

const SHAPES = thing(
  'sh:path :keep',
  'sh:path :p ; sh:node :ThingShape',
  'sh:path :q',
  'sh:path [ sh:inversePath :r ] ; sh:node :ThingShape',
);
const SELECTS = [
  '?uri :p ?any',
  '?any :q ?uri',
  '?uri :p/:q* ?any',
  '?uri :r ?any FILTER NOT EXISTS { ?uri :q :a }',
  '?uri :p ?any MINUS { :a :r ?uri }',
  'GRAPH ?g { ?uri ?p ?o }',
];
/** One document stays whatever happens, or the guard against emptying an index would stop some passes. */
const KEPT = ':kept :keep "it" .';

/** Where the labels of blank nodes decide an order, two builds may differ. */
const ofType = (type) =>
  plainQueries.filter((query) => query.type === type && !/ORDER|LIMIT|OFFSET|MIN\(|MAX\(/.test(query.text));
const asTemplate = (text) => text.replaceAll('$U', '<{{ uri }}>');
const keeping = (text) =>
  text.replace(
    /^CONSTRUCT \{(.*?)\} +WHERE (.*)/,
    (_, template, where) => `CONSTRUCT { $U :keep ?keep . ${template} } WHERE { { $U :keep ?keep } UNION ${where} }`,
  );
const constructs = ofType('construct').filter(({ text }) => keeping(text) !== text);

/** The service in this process, or as a command that can be killed. */
async function serviceOf(file, isCommand) {
  if (!isCommand) {
    const orchestrator = await IndexOrchestrator.create(file);
    return {
      notify: (change) => orchestrator.notify(change, { wait: false }),
      rebuild: () => orchestrator.start.indexAll({ reset: true, force: true }),
      status: () => orchestrator.changes(),
      runs: () => orchestrator.runs.list(),
      end: () => orchestrator.close(),
    };
  }
  const { child, printed, ended } = startCli(['serve', '--port', '0', '-c', file]);
  const [url] = await printed(/http:\S+/);
  const ask = async (path, init?) => {
    const response = await fetch(url + path, init);
    expect(response.status).toBe(init ? 202 : 200);
    return response.json() as any;
  };
  return {
    notify: (change) =>
      ask('/changes', { method: 'POST', body: typeof change === 'string' ? change : JSON.stringify(change) }),
    rebuild: () => ask('/index-all?reset=true&force=true', { method: 'POST' }),
    status: () => ask('/changes'),
    runs: () => ask('/runs'),
    end: () => child.kill('SIGKILL') && ended,
  };
}

async function withOrchestrator(file, work) {
  const orchestrator = await IndexOrchestrator.create(file, { resume: false });
  return work(orchestrator).finally(() => orchestrator.close());
}
const documentsOf = async (orchestrator) =>
  Object.fromEntries(
    (await orchestrator.search({ limit: 100 })).hits.map(({ id, document }) => [id.replace(EX, ''), document]),
  );
const rebuilt = async (orchestrator) => {
  expect(await orchestrator.indexAll({ reset: true, force: true })).toMatchObject({ status: 'succeeded' });
  return documentsOf(orchestrator);
};

/**
 * Random edits to a random graph under random templates, reported in every format, leave what a rebuild gives.
 * `setData` replaces the store's data in one step. `config` gives the store, and the target of one case.
 */
export async function checkStories(mode: (typeof MODES)[number], numRuns: number, setData, config) {
  let [cases, differing] = [0, 0];
  const property = fc.asyncProperty(
    graphs,
    graphs,
    constructs,
    ofType('select'),
    dice(300),
    async (first, second, construct, facet, d) => {
      const { file } = projectFiles({
        shapes: SHAPES,
        files: {
          'select.sparql.njk': `SELECT ?uri { { ${d.pick(...SELECTS)} } UNION { ?uri :keep ?it } }`,
          'construct.sparql.njk': asTemplate(keeping(construct.text)),
          'facet.sparql.njk': asTemplate(facet.text),
        },
        entity: {
          index: `story-${MODES.indexOf(mode)}-${cases}`,
          shape: ':ThingShape',
          select: 'select.sparql.njk',
          construct: d.chance(60) ? 'construct.sparql.njk' : undefined,
          max_depth: 2,
          facets: [{ body: 'facet.sparql.njk' }],
        },
        indexing: { batch_size: d.pick(2, 200) },
        config,
      });
      const format = FORMATS[cases++ % FORMATS.length];
      const data = new Set(linesOf(first));
      const publish = () => setData([...data, ...linesOf(KEPT)]);
      await publish();
      const before = await withOrchestrator(file, rebuilt);

      let service = await serviceOf(file, mode === 'with kills');
      for (let i = 0; i < EDITS; i++) {
        if (mode !== 'alone' && (i === EDITS - 2 || d.chance(20))) await service.rebuild();
        const change = report(format, edit(d, data, linesOf(second)), data);
        await publish();
        await service.notify(change);
        await sleep(d.pick(0, 0, 5, 30));
        if (mode !== 'with kills' || (i < EDITS - 1 && !d.chance(15))) continue;
        await service.end();
        service = await serviceOf(file, true);
      }
      await vi.waitFor(
        async () => {
          expect(await service.status()).toMatchObject({ waiting: 0, lagMs: 0 });
          expect((await service.runs()).filter(({ finishedAt }) => !finishedAt)).toEqual([]);
        },
        { timeout: 30_000 },
      );
      await service.end();

      const followed = await withOrchestrator(file, documentsOf);
      expect(followed, `${format}\n${facet.text}\n${construct.text}`).toEqual(await withOrchestrator(file, rebuilt));
      if (JSON.stringify(followed) !== JSON.stringify(before)) differing++;
    },
  );
  await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns, endOnFailure: true });
  expect(differing).toBeGreaterThan(numRuns / 2);
}
