import { defineConfig } from 'vitest/config';
import { LANES } from './test/servers/lane-count.js';

const LIVE_TESTS = 'test/**/*.live.test.ts';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [LIVE_TESTS],
          // By default one core is left free, which on two cores is half of them.
          maxWorkers: '100%',
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'live',
          include: [LIVE_TESTS],
          globalSetup: 'test/servers/global-setup.ts',
          maxWorkers: LANES,
          sequence: { groupOrder: 1 },
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
