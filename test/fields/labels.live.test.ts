import { afterAll } from 'vitest';
import { replaceData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { deleteIndices } from '../support/search.js';
import { toNTriples } from '../support/shaping.js';
import { describeLabels } from './labels.js';

for (const store of ['fuseki', 'virtuoso'] as const) {
  describeWith([store, 'opensearch'], `labels from ${store} to OpenSearch`, (urls) => {
    afterAll(() => deleteIndices(urls.opensearch, 'ops-'));
    const open = async () => ({
      sparql: { url: urls[store] },
      setData: (turtle) => replaceData(store, urls[store], toNTriples(turtle)),
    });
    describeLabels({ elasticsearch: { url: urls.opensearch } }, open, Number(process.env.PROPERTY_RUNS ?? 12));
  });
}
