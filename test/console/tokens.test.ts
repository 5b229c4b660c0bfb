import { expect, it } from 'vitest';
import { describeInBrowser, PHONE, service, visit } from './support.js';

describeInBrowser("the console's tokens", () => {
  it('signs in on a phone that blocks storage, and says when the token stops working', async () => {
    const { url } = await service({ config: { server: { token: 'adm1n', read_token: 'r3ad' } } });
    const { page, button, link, sees, isAccessible } = await visit(url, { ...PHONE, expectedErrors: /status of 401/ });
    await page.addInitScript(`for (const name of ['localStorage', 'sessionStorage'])
      Object.defineProperty(window, name, { get() { throw new Error('Blocked.'); } })`);
    await page.reload();
    await page.getByLabel('Token').fill('r3ad');
    await button('Sign in').tap();
    await sees('Not built yet');
    await isAccessible();

    await page.route('**', (route) => route.continue({ headers: { authorization: 'Bearer revoked' } }));
    await link('Runs').tap();
    await sees(/Sign in.*no longer accepts the token/);
  });

  it('asks once when a proxy refuses it', async () => {
    const { url } = await service();
    const { page, sees } = await visit(url, { expectedErrors: /status of 401/ });
    await sees('Overview');
    let asked = 0;
    await page.route('**/access', (route) => route.fulfill({ status: 401, body: `Refusal ${++asked}` }));
    await page.reload();
    await sees('The answer was HTTP 401');
    await page.waitForTimeout(200);
    expect(asked).toBe(1);
  });
});
