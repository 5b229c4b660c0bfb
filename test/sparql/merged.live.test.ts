import { it } from 'vitest';
import { describeWith } from '../servers/suites.js';
import { checkMerged } from './merged.js';
import { serverLoader } from './support.js';

describeWith(['virtuoso'], 'a merged CONSTRUCT on virtuoso', (urls) => {
  const load = serverLoader('virtuoso', urls.virtuoso);
  it('splits into what each own query gives', { timeout: 600_000 }, () =>
    checkMerged(load, Number(process.env.PROPERTY_RUNS ?? 40), true),
  );
});
