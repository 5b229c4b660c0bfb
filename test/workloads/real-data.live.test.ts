import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser, Store } from 'n3';
import { afterAll, expect, it } from 'vitest';
import { describeWithWorkloads } from '../servers/suites.js';
import { cli } from '../support/cli.js';
import { folderWith } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';

const SKOS = 'http://www.w3.org/2004/02/skos/core#';
const readData = (path) => new Store(new Parser().parse(gunzipSync(readFileSync(path)).toString()));
const instances = (data, type) =>
  data
    .getSubjects('http://www.w3.org/1999/02/22-rdf-syntax-ns#type', type, null)
    .map(({ id }) => id)
    .sort();

describeWithWorkloads(['opensearch'], 'real data', ({ opensearch }, workloads) => {
  afterAll(() => Promise.all(['belgium', 'physh'].map((name) => deleteIndices(opensearch, name))));

  async function indexAll(config) {
    const options = { cwd: folderWith().folder, env: { ELASTICSEARCH_URL: opensearch, WORKLOADS_DIR: workloads } };
    const { code, stdout, stderr } = await cli(['index-all', '--json', '--config', config], options);
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout);
  }

  it('indexes the Belgian catalogue with the DCAT-AP shapes', async () => {
    const config = join(workloads, 'belgium/config.yaml');
    const report = await indexAll(config);
    expect(report.counts).toMatchObject({ written: 1936, failed: 0 });
    expect(report.entities.dataset.queries.map(({ form }) => form)).toEqual(['values', ...Array(3).fill('local')]);

    const sources = await allSources(opensearch, 'belgium');
    const datasets = instances(readData(join(workloads, 'belgium/catalog.nt.gz')), 'http://www.w3.org/ns/dcat#Dataset');
    expect([...sources.keys()].sort()).toEqual(datasets);
    const documents = [...sources.values()];
    expect(
      documents.filter(
        (document) => document['@id'].includes('&') && sources.get(document['@id']) === document && document.title,
      ),
    ).toHaveLength(90);
    expect(documents.flatMap(({ distribution = [] }) => distribution)).toHaveLength(8921);
    expect(documents.some((document) => document.dcterms_identifier)).toBe(true);

    const { aggregations } = await request(opensearch, 'POST', '/belgium/_search', {
      size: 0,
      aggs: {
        english: { filter: { exists: { field: 'facets.headline.en' } } },
        files: { sum: { field: 'facets.file.count' } },
      },
    });
    expect([aggregations.english.doc_count, aggregations.files.value]).toEqual([1910, 8921]);
    expect((await indexAll(config)).counts).toMatchObject({ written: 0, unchanged: 1936 });
  });

  it('indexes PhySH with generated queries', async () => {
    const report = await indexAll(join(import.meta.dirname, 'physh/config.yaml'));
    expect(report.counts).toMatchObject({ written: 3847, failed: 0 });

    const data = readData(join(workloads, 'physh/physh.ttl.gz'));
    const objects = (subject, name) =>
      data
        .getObjects(subject, SKOS + name, null)
        .map(({ value }) => value)
        .sort();
    const sources = await allSources(opensearch, 'physh');
    expect([...sources.keys()].sort()).toEqual(instances(data, `${SKOS}Concept`));
    for (const [id, document] of sources) {
      const ancestors = new Set(objects(id, 'broader'));
      for (const ancestor of ancestors) for (const parent of objects(ancestor, 'broader')) ancestors.add(parent);
      expect(document.facets).toEqual({
        ancestors: [...ancestors].sort(),
        child: { count: data.countQuads(null, `${SKOS}broader`, id, null) },
      });
      expect(document.skos_prefLabel?.en).toBe(objects(id, 'prefLabel')[0]);
      expect((document.related ?? []).map((node) => node['@id'])).toEqual(objects(id, 'related'));
    }
  });
});
