import { DataFactory } from 'n3';
import { expect, it } from 'vitest';
import { OrchestratorError } from '../../src/errors.js';
import { compileSelection } from '../../src/sparql/selection.js';
import { EX, query } from './support.js';

/** Pages through numbered keys, and gives the LIMIT of each request. */
async function limitsFor(
  total: number,
  { pageSize = Number.POSITIVE_INFINITY, cap = Number.POSITIVE_INFINITY, refuses = (_limit, _nth) => false } = {},
): Promise<number[]> {
  const limits: number[] = [];
  const store = {
    rowCap: Number.POSITIVE_INFINITY,
    construct: async () => [],
    async select(text: string) {
      const limit = Number(/LIMIT (\d+)$/.exec(text)?.[1] ?? 0);
      if (limit && refuses(limit, limits.push(limit))) throw new OrchestratorError('store_refused', 'SR353', '');
      if (limit >= cap) {
        store.rowCap = cap;
        throw new OrchestratorError('answer_cut', 'It stops at the cap.', '');
      }
      const from = Number(/> "\D*(\d+)"/.exec(text)?.[1] ?? -1) + 1;
      const length = Math.min(limit, total - from);
      return {
        variables: ['uri'],
        rows: Array.from({ length }, (_, i) => ({ uri: DataFactory.namedNode(EX + (from + i)) })),
      };
    },
  };
  let keys = 0;
  const selection = await compileSelection(query('SELECT ?uri { ?uri a :C }'), 'uri', { store, pageSize });
  for await (const page of selection.pages()) keys += page.keys.length;
  expect(keys).toBe(total);
  return limits;
}

it('doubles pages up to 160,000 keys', async () => {
  expect(await limitsFor(400_000)).toEqual([10_000, 20_000, 40_000, 80_000, 160_000, 160_000, 160_000]);
});

it('keeps to a page size that is set', async () => {
  expect(await limitsFor(100, { pageSize: 30 })).toEqual(Array(5).fill(30));
});

it('returns to the last size that was taken, and rarely tries a refused one again', async () => {
  const limits = await limitsFor(500_000, { refuses: (limit) => limit > 10_000 });
  expect(limits.filter((limit) => limit !== 10_000)).toEqual([20_000, 20_000]);
});

it('stays below a cap after meeting it once', async () => {
  expect(await limitsFor(80_000, { cap: 25_000 })).toEqual([10_000, 20_000, 40_000, ...Array(4).fill(24_999)]);
});

it('regains its size after faults that pass', async () => {
  const limits = await limitsFor(10_000, { pageSize: 1000, refuses: (_, nth) => nth <= 3 });
  expect([Math.min(...limits), limits.at(-1)]).toEqual([16, 1000]);
});
