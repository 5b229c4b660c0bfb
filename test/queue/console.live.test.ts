import { it, onTestFinished } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { describeInBrowser, visit } from '../console/support.js';
import { describeWith } from '../servers/suites.js';
import { NAMED_THING, projectFiles } from '../support/project.js';
import { shared } from './support.js';

describeWith(['opensearch', 'valkey'], 'a queue', (urls) =>
  describeInBrowser('in the console', () => {
    it("lists the workers, and follows another replica's run", async () => {
      const { replica, worker, description } = await shared(urls);
      await (await replica()).start.interrupted();
      const { app, url } = await serve(await replica(), 0);
      onTestFinished(() => app.close());
      const { button, link, confirm, sees, isAccessible } = await visit(`${url}/`);
      await sees(/No workers.*Queue Up/);

      await worker();
      await worker(projectFiles({ ...description, shapes: `${NAMED_THING} # edited` }).file);
      await button('Start a run').click();
      await confirm('Update');
      await sees(/Update Succeeded.*Written 20/);
      await link('Overview').click();
      await sees(/Idle just now 20/);
      await sees(/Other configuration This worker takes no batches/);
      await isAccessible();
    });
  }),
);
