import { expect, it } from 'vitest';
import { EX } from '../support/project.js';
import { describeInBrowser, ENTITY, service, visit } from './support.js';

describeInBrowser("the console's inspection", () => {
  it('shows how a document differs from the store, and mends it', async () => {
    const { url, orchestrator, store } = await service();
    await orchestrator.indexAll();
    store.update('DELETE WHERE { :t0 :description ?o } ; INSERT DATA { :t0 :description "New." ; :secret "x" }');
    const { page, button, sees, lists, confirm, unfold, isAccessible } = await visit(`${url}#/inspect`);
    await page.getByLabel('URI').fill(` <${EX}t0> `);
    await page.keyboard.press('Enter');
    await sees(/In things Stale Selected by thing/);
    await lists('pre del', [expect.stringContaining('"description": "A survey of region 0."')]);
    await lists('pre ins', [expect.stringContaining('"description": "New."')]);
    await unfold();
    await sees(new RegExp(`<${EX}secret> "x".*CONSTRUCT`));
    await isAccessible();

    await button('Index now').click();
    await confirm('Index now');
    await sees('In things Current');
    expect(await page.locator('ins, del').count()).toBe(0);
  });

  it('says why a URI is not selected, and asks before it removes its document', async () => {
    const { url, orchestrator, store } = await service();
    await orchestrator.indexAll();
    store.update('DELETE DATA { :t1 a :Thing } ; INSERT DATA { :t1 a :Draft }');
    const { page, button, sees, confirm } = await visit(`${url}#/inspect?uri=${EX}t1`, {
      expectedErrors: /status of 400/,
    });
    await sees(/Orphaned Not selected by thing\..*Draft/);
    await button('Remove').click();
    await confirm('Remove');
    await sees(/Absent.*Not in the index/);
    expect((await orchestrator.search()).total).toBe(23);

    await page.getByLabel('URI').fill('not an IRI');
    await button('Inspect').click();
    await sees(/"not an IRI".*IRI/, page.getByRole('alert'));
    // Asking again adds no step to the history.
    await button('Inspect').click();
    await page.goBack();
    await sees('Absent');
  });

  it('leaves markup and script addresses as text on every page', async () => {
    const markup = '<img src=x onerror=alert(1)></pre><script>alert(2)</script>';
    const uri = 'javascript:alert(3)';
    const data = `
      <${uri}> a :Thing ; :title "${markup}"@en ; :description "\`${markup}\`" ; :other "${markup}" ;
        :publisher <javascript:alert(4)> ; :theme <javascript:alert(5)> .
      <javascript:alert(4)> rdfs:label "${markup}" . <javascript:alert(5)> rdfs:label "${markup}" .
      <javascript:alert(6)> a :Thing ; :issued "${markup}" .`;
    const { url, orchestrator, store, faults } = await service({ data, entity: ENTITY });
    await orchestrator.indexAll();
    store.update(`INSERT DATA { <${uri}> :title "${markup} 2"@fr }`);
    faults.onBuild = (key) => key !== uri && Promise.reject(new Error(markup));
    const verified = await orchestrator.verify();
    store.around = (query, answer) => (query.length < 100 ? { status: 400, body: markup } : answer());

    const { page, sees, unfold } = await visit(url, { expectedErrors: /status of 40[04]/ });
    const encoded = encodeURIComponent(markup);
    for (const path of [
      'search?q=alert+img',
      `search?filter=publisher=${encoded}&language=en&q=${encoded}`,
      `search?sort=${encoded}`,
      `runs/${verified.id}`,
      `runs?kind=${encoded}`,
      `inspect?uri=${uri}`,
      'inspect?uri=javascript:alert(6)',
      `inspect?uri=${encoded}`,
      '',
    ]) {
      await page.goto(`${url}#/${path}`);
      await page.reload();
      await sees('<img src=x onerror=alert(1)>');
      await unfold();
      const targets = await page.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href')));
      expect(targets.filter((target) => !target.startsWith('#/'))).toEqual([]);
      expect(await page.locator('main img, main script').count()).toBe(0);
    }
  });

  it('has a policy under which the browser runs no script from a string', async () => {
    const { url } = await service();
    const { page } = await visit(url, { expectedErrors: /Trusted/ });
    const policy = (await fetch(url)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    await expect(page.evaluate('document.body.innerHTML = "<b>"')).rejects.toThrow(/TrustedHTML/);
  });
});
