import { afterAll, expect, it } from 'vitest';
import { stores } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { plainQueries } from '../sparql/generator.js';
import { httpStore, memoryStore } from '../sparql/support.js';
import { checkReach } from './reach.js';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 300);

for (const name of stores) {
  describeWith([name], `the way back on ${name}`, (urls) => {
    const store = httpStore(urls[name]);
    afterAll(() => store.endpoint.close());

    it('leads to every URI whose answer an edit changes', { timeout: numRuns * 1000 }, async () => {
      const load = (nquads) => replaceData(name, urls[name], nquads).then(() => store);
      const oracle = (nquads) => memoryStore(nquads, 'application/n-quads');
      const seen = await checkReach(load, oracle, plainQueries, numRuns);
      expect(seen.narrowed - seen.refused).toBeGreaterThan(seen.changed / 2);
    });
  });
}
