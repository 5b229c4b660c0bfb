import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { RUNS_FORMAT } from '../../src/runs/format.js';
import { History, INTERRUPTED } from '../../src/runs/history.js';
import { blankReport, type Report } from '../../src/runs/report.js';
import { Database } from '../../src/storage/database.js';
import { folderWith } from '../support/project.js';

const CHECKPOINT = { signature: '', indices: {} };
const RUNNING: Report = { ...blankReport('run', 'index-all'), status: 'running' };
const ENDED: Report = { ...RUNNING, error: INTERRUPTED, resumable: true, finishedAt: new Date().toISOString() };

it.each([0, 1, 2])('keeps a cancel that comes after %i steps of a handover', async (position) => {
  const database = new Database(join(folderWith().folder, 'runs.sqlite'), RUNS_FORMAT);
  onTestFinished(() => database.close());
  const [old, next] = ['old', 'next'].map((id) => new History(database, { id, announce() {}, of: () => 'alive' }, 10));
  await old.save(RUNNING, CHECKPOINT);
  let isClaimed = false;
  const steps = [() => old.save(ENDED, CHECKPOINT), async () => (isClaimed = await next.claim('run'))];
  for (const step of [...steps.slice(0, position), () => old.cancel('run'), ...steps.slice(position)]) await step();
  expect(isClaimed).toBe(position === 2);
  if (isClaimed) expect(await next.save(RUNNING, CHECKPOINT)).toBe('cancel');
});
