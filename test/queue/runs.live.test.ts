import { afterAll } from 'vitest';
import { guaranteesSuite } from '../runs/guarantees.js';
import { operationsSuite } from '../runs/operations.js';
import { describeWith } from '../servers/suites.js';
import { deleteIndices } from '../support/search.js';

describeWith(['opensearch', 'valkey'], 'operations through a queue', (urls) => {
  const config = { elasticsearch: { url: urls.opensearch }, queue: { url: urls.valkey } };
  afterAll(() => deleteIndices(urls.opensearch, 'ops-'));

  operationsSuite(config);
  guaranteesSuite(config);
});
