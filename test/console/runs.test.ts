import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { EX } from '../support/project.js';
import { describeInBrowser, PATIENCE, service, visit } from './support.js';

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

async function start({ page, button, confirm }, task, ...ticks) {
  await button('Start a run').click();
  await page.getByRole('radio', { name: task }).check();
  for (const name of ticks) await page.getByRole('checkbox', { name }).check();
  await confirm(task);
}

describeInBrowser("the console's runs", () => {
  it('follows a rebuild from an empty index to its end', async () => {
    const { url, faults } = await service({ indexing: { batch_size: 2 } });
    const last = gate();
    let built = 0;
    faults.onBuild = () => (++built > 20 ? last.opened : sleep(400));
    const tab = await visit(url);
    const { page, link, sees, isAccessible } = tab;
    await sees(/Not built yet 0 documents.*No runs yet/);
    await isAccessible();

    await start(tab, 'Rebuild');
    await sees(/Rebuild Running.* 20 of 24 About .* left/);
    expect(await page.getByRole('progressbar').getAttribute('aria-valuenow')).toBe('83');
    await page.getByRole('img', { name: /Documents per second/ }).waitFor();
    await isAccessible();
    last.open();
    await sees(/Rebuild Succeeded.*Written 24 .*Where the time went.*Facet probe/);

    await link('Overview').click();
    await sees(/Healthy 24 documents Last success just now/);
  });

  it('groups failures by cause, and retries them', async () => {
    const { url, orchestrator, faults } = await service();
    faults.onBuild = (uri) => {
      if (uri !== `${EX}t0`) throw new Error(uri === `${EX}t1` ? 'The disk is full.' : `No rating for <${uri}>.`);
    };
    await orchestrator.indexAll();
    const { page, button, link, sees, confirm, isAccessible } = await visit(url);
    await sees(/Failing 1 document.*23 documents failed/);
    await link('See the run').click();
    await sees(/Failures by cause 22 .*No rating for.* 1 .*The disk is full/);
    await page.getByText('No rating for').click();
    await button('Next').click();
    await sees('Page 2 of 2');
    await expect.poll(() => page.getByText(/^Failure [\w-]+$/).count(), PATIENCE).toBe(2);
    await page
      .getByText(/^Failure [\w-]+$/)
      .first()
      .click();
    await sees(/at .*runs\.test\.ts/);
    await isAccessible();

    faults.onBuild = () => {};
    await button('Retry failures').click();
    await sees('Retry 23 documents?');
    await isAccessible();
    await confirm('Retry');
    await sees(/Retry Succeeded.*Written 23 /);
    await link('The run that failed').click();
    await sees('These failures have been tried again');
    await link('Overview').click();
    await sees('Healthy 24 documents');
    await link('Runs').click();
    await page.getByLabel('Status').selectOption('Partial');
    await expect.poll(() => page.locator('tbody tr').count(), PATIENCE).toBe(1);
    await isAccessible();
  });

  it('verifies, promotes and rolls back, each only once that is confirmed', async () => {
    const { url, orchestrator, store } = await service();
    await orchestrator.indexAll();
    store.update('DELETE WHERE { :t0 ?p ?o }');
    const tab = await visit(url);
    const { page, button, link, sees, confirm } = tab;
    const total = async () => (await orchestrator.search()).total;
    await start(tab, 'Verify');
    await sees(`Differences from the store orphaned ${EX}t0`);

    await link('Overview').click();
    await start(tab, 'Rebuild', 'promoted later');
    await sees('Rebuild Succeeded');
    await link('Overview').click();
    await button('Promote').click();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect([await total(), (await orchestrator.runs.list({ kind: 'promote' })).length]).toEqual([24, 0]);
    await button('Promote').click();
    await confirm('Promote');
    await sees('Promote of things Succeeded');
    expect(await total()).toBe(23);

    await link('Overview').click();
    await button('Roll back').click();
    await sees('those that were removed come back');
    await confirm('Roll back');
    await sees('Rollback of things Succeeded');
    expect(await total()).toBe(24);
  });

  it('is started and cancelled with the keyboard alone', async () => {
    const { url, faults } = await service();
    faults.onBuild = () => gate().opened;
    const { page, sees } = await visit(url);
    const press = async (name) => {
      const focused = () =>
        page.evaluate('document.activeElement.matches("button") && document.activeElement.innerText');
      for (let tabs = 0; (await focused()) !== name; tabs++) {
        expect(tabs).toBeLessThan(15);
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Enter');
    };
    await sees('Not built yet');
    await press('Start a run');
    await sees('Dry run');
    await press('Update');
    await sees(/Update Running.*0 of 24/);
    await press('Cancel run');
    await sees('Cancel run?');
    await press('Cancel run');
    await sees('Update Cancelled');
  });

  it('lets the age of an ended run grow, and says when a run is not kept', async () => {
    const { url, orchestrator } = await service();
    const { id } = await orchestrator.indexAll();
    const { page, link, sees } = await visit(`${url}#/runs/gone`, { expectedErrors: /status of 404/ });
    await sees('There is no run with this id');
    await link('those that are kept').waitFor();
    await page.clock.install();
    await page.goto(`${url}#/runs/${id}`);
    await sees('Started');
    const later = () => page.clock.fastForward('01:00:00').then(() => page.locator('time').innerText());
    await expect.poll(later, PATIENCE).toMatch(/hours? ago/);
  });

  it('shows a store that is down, and keeps what it knew when the service is', async () => {
    const { url, orchestrator, store, app } = await service();
    await orchestrator.indexAll();
    store.around = () => ({ status: 401 });
    const { sees, isAccessible } = await visit(url, { expectedErrors: /ERR_CONNECTION_|ERR_EMPTY|status of 503/ });
    await sees(/401.*SPARQL store Down/);
    await isAccessible();
    await app.close();
    await sees(/The service does not answer.*may be out of date.*24 documents/);
  });
});
