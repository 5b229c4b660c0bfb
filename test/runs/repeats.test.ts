import { expect, it, onTestFinished, vi } from 'vitest';
import { Outage } from '../../src/errors.js';
import { EmbeddedGeneration } from '../../src/targets/embedded/generation.js';
import { project, things } from '../support/project.js';

it('compares a repeated batch with what its first attempt wrote', async () => {
  let isDown = false;
  const views = () => {
    if (isDown) throw new Error('down');
    return 7;
  };
  const { orchestrator } = await project({
    data: things(2),
    entity: { facets: [{ name: 'views', optional: true }] },
    options: { facets: { views } },
  });
  await orchestrator.indexAll();

  isDown = true;
  const { write } = EmbeddedGeneration.prototype;
  const spy = vi.spyOn(EmbeddedGeneration.prototype, 'write').mockImplementationOnce(async function (...args) {
    await write.apply(this, args);
    isDown = false;
    throw new Outage('target_unavailable', 'The answer was lost.', '');
  });
  onTestFinished(() => spy.mockRestore());
  expect((await orchestrator.indexAll()).status).toBe('succeeded');

  const { hits } = await orchestrator.search({});
  expect(hits.map(({ document }) => document.facets)).toEqual([{ views: 7 }, { views: 7 }]);
});
