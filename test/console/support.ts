import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { describeWithProgram } from '../servers/suites.js';
import { launchBrowser } from '../support/browser.js';
import { faultyStore } from '../support/http.js';
import { project, thing } from '../support/project.js';

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const PATIENCE = { timeout: 20_000 };

let browser;

export function describeInBrowser(title, suite) {
  describeWithProgram('chromium', title, () => {
    beforeAll(async () => {
      browser = await launchBrowser();
    });
    afterAll(() => browser.close());
    suite();
  });
}

export const SHAPES = thing(
  'sh:path :title ; sh:datatype rdf:langString ; sh:uniqueLang true',
  'sh:path :description ; sh:datatype xsd:string ; sh:maxCount 1',
  'sh:path :issued ; sh:datatype xsd:date ; sh:maxCount 1',
  'sh:path :publisher ; sh:nodeKind sh:IRI ; sh:maxCount 1',
  'sh:path :theme ; sh:nodeKind sh:IRI',
);
export const ENTITY = {
  languages: ['en', 'fr'],
  fields: {
    title: { sort: true },
    issued: { facet: true },
    publisher: { label: 'rdfs:label' },
    theme: { label: 'rdfs:label', ancestors: '<http://example.org/broader>' },
  },
};
/** 24 things: every third is about rivers, and they have 8 publishers and 6 years. */
export const DATA = `
  :nature rdfs:label "Nature"@en . :trade rdfs:label "Trade"@en , "Commerce"@fr .
  :water rdfs:label "Water"@en , "Eau"@fr ; :broader :nature .
  :woods rdfs:label "Woods"@en ; :broader :nature .
  ${Array.from({ length: 24 }, (_, i) => {
    const [en, fr, theme] = [
      ['Rivers', 'Rivières', 'water'],
      ['Forests', 'Forêts', 'woods'],
      ['Markets', 'Marchés', 'trade'],
    ][i % 3];
    return `:t${i} a :Thing ; :title "${en} ${i}"@en , "${fr} ${i}"@fr ; :description "A survey of region ${i}." ;
      :issued "${2015 + (i % 6)}-05-01"^^xsd:date ; :publisher :p${i % 8} ; :theme :${theme} .
      :p${i % 8} rdfs:label "Office ${i % 8}"@en .`;
  }).join('\n')}`;

/** A service on a store that the test can change. `faults.onBuild` is called for each document that is built. */
export async function service({ data = DATA, config = {}, entity = ENTITY, ...more }: any = {}) {
  const store = await faultyStore(data);
  const faults = { onBuild: (_uri): unknown => undefined };
  const { orchestrator } = await project({
    shapes: SHAPES,
    entity: { ...entity, facets: [{ name: 'probe' }] },
    config: { sparql: { url: store.url }, ...config },
    options: { facets: { probe: async (uri) => void (await faults.onBuild(uri)) } },
    ...more,
  });
  const { app, url } = await serve(orchestrator, 0);
  onTestFinished(() => app.close());
  return { orchestrator, store, faults, app, url: `${url}/` };
}

/** A tab that fails its test for an error in the browser's console, a pop-up, or a request to another origin. */
export async function visit(url, { expectedErrors = /$^/, ...options }: any = {}) {
  const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(PATIENCE.timeout);
  page.on(
    'console',
    (line) => line.type() === 'error' && !expectedErrors.test(line.text()) && faults.push(line.text()),
  );
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('dialog', (dialog) => faults.push(`A pop-up: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);

  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  return {
    page,
    button,
    link: (name) => page.getByRole('link', { name, exact: typeof name === 'string' }),
    /** Waits for text, which may run over several elements. */
    sees: (text, within = page.locator('main')) =>
      expect.poll(async () => (await within.innerText()).replace(/\s+/g, ' '), PATIENCE).toMatch(text),
    lists: (selector, texts) => expect.poll(() => page.locator(selector).allInnerTexts(), PATIENCE).toEqual(texts),
    confirm: (verb) => page.getByRole('dialog').getByRole('button', { name: verb, exact: true }).click(),
    unfold: async () => {
      for (const closed = page.locator('details:not([open]) > summary'); (await closed.count()) > 0; ) {
        await closed.first().click({ position: { x: 3, y: 8 } });
        await settled(page);
      }
    },
    /** Nothing is wider than the screen, and axe finds nothing in either theme. */
    async isAccessible() {
      await settled(page);
      if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
        expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
      }
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
        page.viewportSize().width,
      );
    },
  };
}

async function settled(page) {
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
  await expect.poll(() => page.locator('.loading, [aria-busy="true"]').count(), PATIENCE).toBe(0);
}
