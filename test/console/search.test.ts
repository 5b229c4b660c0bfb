import { expect, it } from 'vitest';
import { EX } from '../support/project.js';
import { describeInBrowser, PATIENCE, PHONE, service, visit } from './support.js';

describeInBrowser("the console's search", () => {
  async function searchPage(options?) {
    const { orchestrator, url } = await service();
    await orchestrator.indexAll();
    return visit(`${url}#/search`, options);
  }

  it('finds and marks words as they are typed, and keeps its state in the address', async () => {
    const { page, button, sees, lists, isAccessible } = await searchPage();
    await sees('24 hits');
    await page.keyboard.type('RIVIE');
    await sees('8 hits');
    await lists('mark', Array(8).fill('Rivières'));
    await sees('Title (fr): Rivières');

    await page.getByLabel('Language').selectOption('French');
    await page.getByLabel('Order').selectOption('Title, descending');
    await page.getByLabel('From').fill('2016');
    await page.keyboard.press('Enter');
    const titles = ['Rivières 9', 'Rivières 3', 'Rivières 21', 'Rivières 15'];
    await lists('.hit h2', expect.arrayContaining(titles));
    await page.getByRole('checkbox', { name: 'Office 1' }).check();
    await lists('.hit h2', ['Rivières 9']);
    await isAccessible();

    await page.reload();
    await lists('.hit h2', ['Rivières 9']);
    await lists('.chip', ['Issued: from 2016', 'Publisher: Office 1']);
    expect(await page.getByRole('searchbox').inputValue()).toBe('RIVIE');
    await page.goBack();
    await sees('4 hits');
    await button('Remove the filter Issued: from 2016').click();
    await sees('8 hits');
    expect(await page.locator(':focus').innerText()).toBe('8 hits');

    await page.keyboard.press('/');
    await page.keyboard.type('nothing');
    await sees('No hits');
  });

  it('browses a hierarchy, long facets and pages', async () => {
    const { page, button, sees, lists } = await searchPage();
    await button('Next').click();
    await button('Next').click();
    await sees('Page 3 of 3');
    await expect.poll(() => page.locator('.hit').count(), PATIENCE).toBe(4);

    await button('Show more').click();
    await page.getByRole('checkbox', { name: 'Office 7' }).waitFor();
    await button('Nature 16').click();
    await button('Water 8').click();
    await sees('8 hits');
    await page.reload();
    await lists('.chip', ['Theme: Water']);
    await button('Water 8').click();
    await sees('16 hits');
    await lists('.chip', ['Theme: Nature']);
  });

  it('names a value of a hierarchy that an address gives without the way to it', async () => {
    const { page, lists } = await searchPage();
    await page.goto(`${page.url()}?language=fr&filter=theme=${EX}water`);
    await lists('.chip', ['Theme: Eau']);
    await lists('[aria-pressed=true]', ['Eau']);
  });

  it('keeps the click on a facet that also ends the typing of a range', async () => {
    const { page, lists } = await searchPage();
    await page.getByLabel('From').fill('2020');
    // The range alone has no hit of this publisher, so its answer takes the box away.
    await page.getByRole('checkbox', { name: 'Office 0' }).click({ delay: 300 });
    await lists('.chip', ['Issued: from 2020', 'Publisher: Office 0']);
  });

  it('says what is wrong with a filter, and lets it be taken off', async () => {
    const { page, button, sees } = await searchPage({ expectedErrors: /status of 400/ });
    await page.goto(`${page.url()}?filter=issued=soon`);
    await sees('"soon" is no value of the field "issued". Give a date');
    await button('Clear all').click();
    await sees('24 hits');
  });

  it('fits a phone', async () => {
    const { page, button, link, sees, isAccessible } = await searchPage(PHONE);
    await sees('24 hits');
    expect(await page.getByLabel('From').isVisible()).toBe(false);
    await button('Filters').tap();
    await button('Trade 8').tap();
    await sees('8 hits');
    await isAccessible();
    await page.locator('.hit a').first().tap();
    await sees('Live document');
    await isAccessible();
    await link('Overview').tap();
    await sees('Healthy');
    await isAccessible();
    await link('Update').tap();
    await sees('Where the time went');
    await isAccessible();
  });
});
