import { deepStrictEqual } from 'node:assert';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { IndexOrchestrator } from '../../src/index.js';
import { catalogConfig, prepareCatalog } from '../catalog/prepare.js';
import { deriveConfiguration } from '../configuration.js';
import { number, progress, type Row, times } from '../format.js';
import type { Lab } from '../lab.js';
import type { Setting } from '../measure.js';
import { type HttpStore, STORES } from '../options.js';
import type { Outcome } from '../results.js';
import { type Run, rateColumns, rebuild, repeat, usageColumns } from '../runs.js';
import { medianOf } from '../statistics.js';

const THEME = 'https://data.example.org/theme/';
const LABELS = { theme: { label: 'skos:prefLabel', ancestors: 'skos:broader' }, publisher: { label: 'foaf:name' } };
export const SEARCHED = { ...LABELS, title: { sort: true, suggest: true }, created: { facet: true } };
const SEARCHES = {
  'Everything, three facets': {},
  'A word, three facets': { q: 'kari' },
  'Two filters, sorted by title': { filter: [`theme=${THEME}1`, 'created=2018..2020'], sort: 'title', language: 'fr' },
  'The children of a theme': { facet: `theme=${THEME}1` },
  'Suggestions for two letters': { q: 'ka', suggest: true },
};
const SEARCH_RUNS = 30;

export function configWith(lab: Lab, file: string, fields: object, isEmbedded = false, facets: object[] = []): string {
  return deriveConfiguration(catalogConfig(lab), file, (config, entity) => {
    Object.assign(entity, { languages: ['en', 'fr', 'de', 'nl'], fields });
    config.state_dir = join(file, '../state');
    entity.facets.push(...facets);
    if (!isEmbedded) return;
    config.elasticsearch = undefined;
    entity.facets = entity.facets.filter(({ path }) => !path);
  });
}

export const labelledConfig = (lab: Lab) => configWith(lab, join(lab.folder, 'labels.yaml'), LABELS);

/** Through the library, on an index that exists. */
async function searching<T>(
  file: string,
  { store, search }: Setting,
  work: (one: IndexOrchestrator) => Promise<T>,
): Promise<T> {
  Object.assign(process.env, { SPARQL_URL: store?.url, ELASTICSEARCH_URL: search?.url });
  const orchestrator = await IndexOrchestrator.create(file, { resume: false });
  return work(orchestrator).finally(() => orchestrator.close());
}

/** The generator puts theme N below theme N / 10, and gives every theme four labels. */
async function checkThemes(orchestrator: IndexOrchestrator): Promise<void> {
  const above = (n: number): string[] => (n < 10 ? [] : [THEME + Math.floor(n / 10), ...above(Math.floor(n / 10))]);
  const { hits } = await orchestrator.search({ limit: 1000 });
  for (const { '@id': id, label, prefLabel, ancestors = [] } of hits.flatMap(({ document }) => document.theme as any[]))
    deepStrictEqual(
      [label, ancestors.map((one) => one['@id'])],
      [{ ...prefLabel }, above(Number(id.slice(THEME.length)))],
    );
}

async function rebuildRows(lab: Lab, name: HttpStore): Promise<Row[]> {
  const { count, rounds } = lab.options;
  const setting = await prepareCatalog(lab, name);
  const config = labelledConfig(lab);
  const [plain, labelled]: Run[][] = [[], []];
  await repeat(rounds, async () => {
    plain.push(await rebuild(lab, setting, catalogConfig(lab), count));
    labelled.push(await rebuild(lab, setting, config, count));
  });
  await searching(config, setting, checkThemes);
  if (name !== 'oxigraph') await lab.stop(name);
  return [plain, labelled].map((runs) => ({
    What: `${STORES[name]}, rebuild${runs === plain ? '' : ' with labels and ancestors'}`,
    ...rateColumns(runs),
    'Rate to the plain one': times(medianOf(runs, 'rate') / medianOf(plain, 'rate')),
    ...usageColumns(runs),
  }));
}

async function searchRows(lab: Lab): Promise<Row[]> {
  const prepared = await prepareCatalog(lab, 'oxigraph');
  const rows = new Map(Object.keys(SEARCHES).map((name): [string, Row] => [name, { What: name }]));
  const answers: object[][] = [];
  for (const target of ['OpenSearch', 'embedded']) {
    const setting = { ...prepared, cwd: mkdtempSync(join(lab.folder, 'search-')) };
    const config = configWith(lab, join(setting.cwd, 'config.yaml'), SEARCHED, target === 'embedded');
    await rebuild(lab, setting, config, lab.options.count);
    progress(`searching ${target}`);
    const own = await searching(config, setting, async (orchestrator) => {
      const found: object[] = [];
      for (const [name, request] of Object.entries(SEARCHES)) {
        const runs = await repeat(SEARCH_RUNS, async () => {
          const began = performance.now();
          return { result: await orchestrator.search(request), ms: performance.now() - began };
        });
        Object.assign(rows.get(name) as Row, { [`Median ms: ${target}`]: number(medianOf(runs, 'ms')) });
        // A server also finds the inflected forms of a word.
        if (!('q' in request) || 'suggest' in request)
          found.push({ ...runs[0].result, hits: runs[0].result.hits.length });
      }
      return found;
    });
    answers.push(own);
  }
  deepStrictEqual(answers[0], answers[1]);
  return [...rows.values()];
}

export async function fields(lab: Lab): Promise<Outcome> {
  const rows: Row[] = [];
  for (const store of lab.options.stores) if (store !== 'embedded') rows.push(...(await rebuildRows(lab, store)));
  rows.push(...(await searchRows(lab)));
  const note = `Rebuilds are whole commands into OpenSearch; medians of ${lab.options.rounds} alternating rounds.
Searches go through the library, ${SEARCH_RUNS} times each. Both targets gave the same totals and facets.`;
  return { rows, note, figures: rows };
}
