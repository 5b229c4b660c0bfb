import Fastify from 'fastify';
import { expect, it, onTestFinished } from 'vitest';
import { routes } from '../../src/index.js';
import { startNginx } from '../servers/nginx.js';
import { blocksOf } from '../support/page.js';
import { describeInBrowser, service, visit } from './support.js';

describeInBrowser('the console at another address', () => {
  it('works behind the documented proxy, with what each token allows', async () => {
    const { url } = await service({ config: { server: { token: 'adm1n', read_token: 'r3ad' } } });
    const snippet = blocksOf('operations.md').find(({ language }) => language === 'nginx')?.body ?? '';
    const proxy = await startNginx(snippet.replace('http://127.0.0.1:3000/', url));
    onTestFinished(proxy.stop);
    const { page, button, link, sees, confirm, isAccessible } = await visit(`${proxy.url}/indexer/#/runs`);
    const signIn = async (token) => {
      await page.getByLabel('Token').fill(token);
      await button('Sign in').click();
    };
    for (const wrong of ['wrong', 'wr€ng']) {
      await page.reload();
      await signIn(wrong);
      await sees('does not know this token');
    }
    await isAccessible();

    await signIn('r3ad');
    await sees('No runs yet');
    expect(await button('Start a run').count()).toBe(0);
    await link('Inspect').click();
    await sees('for search and status only');
    await button('Sign out').click();

    await signIn(' adm1n ');
    await link('Overview').click();
    await button('Start a run').click();
    await confirm('Update');
    await sees(/Update Succeeded.*Written 24/);
    await page.reload();
    await sees('Update Succeeded');
    expect(page.url()).not.toContain('adm1n');
  });

  it("works under a prefix of the host's server, typed without its last slash, and shows the API", async () => {
    const { orchestrator } = await service();
    await orchestrator.indexAll();
    const app = Fastify().register(routes, { orchestrator, prefix: '/admin/index' });
    const root = `${await app.listen({ host: '127.0.0.1', port: 0 })}/admin/index`;
    onTestFinished(() => app.close());
    const { page, sees, isAccessible } = await visit(root);
    await sees('24 documents');

    await page.goto(`${root}/docs`);
    await sees(`Paths start from ${root}/`);
    await page.getByText('/index-all', { exact: true }).click();
    await page.getByText('202 application/json').click();
    await sees(/dryRun boolean.*counts Counts, required/);
    await isAccessible();
  });
});
