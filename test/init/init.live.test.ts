import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { replaceData } from '../servers/load.js';
import { describeWith, describeWithWorkloads } from '../servers/suites.js';
import { cli, startCli } from '../support/cli.js';
import { EX, folderWith } from '../support/project.js';
import { deleteIndices } from '../support/search.js';
import { times } from './support.js';

const PROJECT = 'init-test-';

/** Does what a new user does, in an empty folder. */
async function initAndServe(...args: string[]) {
  const options = { cwd: folderWith({}, PROJECT).folder };
  const { code, stdout, stderr } = await cli(['init', ...args, '--json'], options);
  expect([code, stderr]).toEqual([0, '']);
  const [, url] = await startCli(['serve', '--port', '0'], options).printed(/Serving (\S+)/);
  const search = async (...parameters: [string, string][]): Promise<any> =>
    (await fetch(`${url}/search?${new URLSearchParams(parameters)}`)).json();
  return { result: JSON.parse(stdout), search };
}

describeWithWorkloads(['opensearch'], 'init on real data', ({ opensearch }, workloads) => {
  afterAll(() => deleteIndices(opensearch, PROJECT));

  async function belgium(...more: string[]) {
    const shapes = join(workloads, 'belgium/dcat-ap-3.0.1.shapes.ttl');
    const { result, search } = await initAndServe(
      join(workloads, 'belgium/catalog.nt.gz'),
      '--shapes',
      shapes,
      ...more,
    );
    const { total, facets } = await search(['language', 'nl']);
    expect(total).toBe(1936);
    expect(facets.publisher[1]).toMatchObject({ label: 'Gent', count: 114 });
    expect((await search(['filter', 'issued=2020..2022'])).total).toBe(244);
    expect((await search(['q', result.entities[0].word])).total).toBeGreaterThan(0);
    return search;
  }

  it('gives Belgium publishers by label and date ranges, and in OpenSearch French word forms', async () => {
    const [, search] = await Promise.all([belgium(), belgium('--elasticsearch', opensearch)]);
    const { hits } = await search(['q', 'rivières'], ['limit', '100']);
    const texts = hits.map(({ document }) => JSON.stringify(document));
    expect(texts.some((text) => /rivière\b/.test(text) && !/rivi[eè]res/i.test(text))).toBe(true);
  });

  it('gives PhySH a hierarchy to browse, without shapes', async () => {
    const { search } = await initAndServe(join(workloads, 'physh/physh.ttl.gz'));
    const { total, facets } = await search();
    const [top] = facets.broader;
    expect([total, top.label, top.count]).toEqual([3847, 'Optics & lasers', 150]);
    expect((await search(['filter', `broader=${top.value}`])).total).toBe(150);
    const below = await search(['facet', `broader=${top.value}`]);
    expect(Object.values<any>(below.facets)[0].map(({ label }) => label)).toContain('Lasers');
  });
});

const TYPE = '<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>';
/** Fewer books than Virtuoso has instances of its own classes. Their publishers' names are in a graph of their own. */
const books = (graphOf: (i: number) => string, ofNames: string): string => `${times(
  12,
  (i) => `<${EX}b${i}> ${TYPE} <${EX}Book> ${graphOf(i)} .
    <${EX}b${i}> <${EX}title> "Book ${i}" ${graphOf(i)} .
    <${EX}b${i}> <${EX}size> _:size${i} ${graphOf(i)} .
    _:size${i} <${EX}pages> "${i}" ${graphOf(i)} .
    <${EX}b${i}> <${EX}publisher> <${EX}p${i % 2}> ${graphOf(i)} .`,
)}
  ${times(2, (i) => `<${EX}p${i}> <${EX}name> "Press ${i}" ${ofNames} .`)}\n`;

describeWith(['fuseki', 'virtuoso'], 'init on an endpoint', (urls) => {
  it.each([
    ['fuseki', 'some named graphs and the default one', books((i) => `<${EX}g${i % 2}>`, '')],
    ['fuseki', 'a graph for each book', books((i) => `<${EX}g${i}>`, `<${EX}names>`)],
    ['virtuoso', 'graphs beside its own', books((i) => `<${EX}g${i % 2}>`, `<${EX}names>`)],
  ] as const)('%s with %s', async (store, _, data) => {
    await replaceData(store, urls[store], data);
    const { result, search } = await initAndServe(urls[store]);
    expect(result.classes.map(({ iri }) => iri)).toEqual([`${EX}Book`]);
    const { total, facets } = await search(['filter', 'size.pages=2..']);
    expect([total, facets.publisher.map(({ label }) => label)]).toEqual([10, ['Press 0', 'Press 1']]);
  });
});
