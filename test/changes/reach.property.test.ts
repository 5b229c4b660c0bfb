import { expect, it } from 'vitest';
import { plainQueries, queries } from '../sparql/generator.js';
import { memoryStore } from '../sparql/support.js';
import { checkReach } from './reach.js';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 800);
const load = async (nquads) => memoryStore(nquads, 'application/n-quads');
const oracle = (nquads) => memoryStore(nquads, 'application/n-quads');

it.each([
  ['any', queries, 0.2],
  ['connected', plainQueries, 0.5],
])(
  'follows edits to every URI whose answer they change, in %s queries',
  { timeout: numRuns * 200 },
  async (_, some, share) => {
    const { changed, narrowed, spared, refused } = await checkReach(load, oracle, some, numRuns);
    expect(refused).toBe(0);
    expect(changed).toBeGreaterThan(numRuns / 8);
    // Or rebuilding everything would pass.
    expect(narrowed).toBeGreaterThan(changed * share);
    expect(spared).toBeGreaterThan(narrowed);
  },
);
