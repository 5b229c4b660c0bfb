import { afterAll, expect, it } from 'vitest';
import { replaceData } from './servers/load.js';
import { describeWith } from './servers/suites.js';
import { followPage } from './support/page.js';
import { EX, NAMED_THING, things } from './support/project.js';
import { allSources, deleteIndices, request } from './support/search.js';
import { toNTriples } from './support/shaping.js';

describeWith(['opensearch', 'fuseki'], 'the manual', ({ opensearch, fuseki }) => {
  afterAll(() => Promise.all(['docs-', 'datacat.data'].map((prefix) => deleteIndices(opensearch, prefix))));

  it('has a tutorial that works as it is written', async () => {
    expect(await followPage('tutorial.md', { 'http://localhost:9200': opensearch })).toBe(12);
  });

  it('moves an index over from the Java original, and back', async () => {
    await replaceData('fuseki', fuseki, toNTriples(things(2)));
    await deleteIndices(opensearch, 'datacat.data');
    const old = { '@id': `${EX}t0`, '@type': 'Thing', name: 'Thing 0', facets: { count: '1' } };
    await request(opensearch, 'PUT', `/datacat.data/_doc/${encodeURIComponent(`${EX}t0`)}?refresh=true`, old);
    const files = {
      'src/main/resources/model/shapes.ttl': NAMED_THING,
      'src/main/resources/index/select.sparql.thymeleaf': 'SELECT ?uri { ?uri a :Thing }',
      'src/main/resources/index/construct.sparql.thymeleaf': 'CONSTRUCT WHERE { <[[${uri}]]> ?p ?o }',
      'ext/index/count.sparql.thymeleaf': 'SELECT (COUNT(*) AS ?count) { <[[${uri}]]> :name ?name }',
    };
    const addresses = { 'http://localhost:9200': opensearch, 'https://data.example.org/sparql': fuseki };
    expect(await followPage('migrating.md', addresses, files)).toBe(4);
    expect([...(await allSources(opensearch, 'datacat.data')).values()]).toEqual([old]);
  });
});
