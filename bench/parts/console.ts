import { deepStrictEqual } from 'node:assert';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { IndexOrchestrator } from '../../src/index.js';
import { serve } from '../../src/server/serve.js';
import { launchBrowser } from '../../test/support/browser.js';
import { prepareCatalog } from '../catalog/prepare.js';
import { number, progress, type Row } from '../format.js';
import type { Lab } from '../lab.js';
import type { Outcome } from '../results.js';
import { repeat } from '../runs.js';
import { medianOf } from '../statistics.js';
import { configWith, SEARCHED } from './fields.js';

const ROUNDS = 5;
/** One dataset in so many fails, on top of the documents. */
const FAILING = 21;
const CAUSES = ['The rating service answered HTTP 500', 'There is no rating', 'The rating is no number'];
const WATCH_TASKS = `window.longest = 0;
  new PerformanceObserver((list) => { for (const { duration } of list.getEntries()) longest = Math.max(longest, duration); })
    .observe({ type: 'longtask' });`;

/** Waits by the frame, since Playwright's own waiting backs off. */
const shows = (page: Page, selector: string, text = '') =>
  page.evaluate(`new Promise(function look(done, fail) {
    setTimeout(fail, 60000, ${JSON.stringify(`${selector} never showed`)});
    const isThere = [...document.querySelectorAll(${JSON.stringify(selector)})].some((one) => one.textContent.includes(${JSON.stringify(text)}));
    if (isThere && !document.querySelector('.loading, [aria-busy=true]')) done(); else requestAnimationFrame(() => look(done, () => {}));
  })`);

function stepsOf(page: Page, url: string, run: string): Record<string, () => Promise<unknown>> {
  const answered = async (act: () => Promise<unknown>, part: string, selector: string, text?: string) => {
    await Promise.all([page.waitForResponse((response) => response.url().includes(part)), act()]);
    await shows(page, selector, text);
  };
  const go = (path: string) => () => page.evaluate(`location.hash = ${JSON.stringify(path)}`);
  const click = (selector: string) => () => page.locator(selector).first().dispatchEvent('click');
  const type = (q: string) => () => answered(() => page.getByRole('searchbox').fill(q), `q=${q}&`, 'mark');
  return {
    'Load the overview': () => page.goto(url).then(() => shows(page, '.entity', 'failed')),
    'Open the run that failed': () => answered(go(`/runs/${run}`), '/events', 'h2', 'Failures by cause'),
    'List the failures of a cause': () => answered(click('.item > summary'), '/failures', '.folded .iri'),
    'Open the search': () => answered(go('/search'), '/search', '.hit'),
    'Type one letter': type('k'),
    'Type a word': type('kari'),
    'Open a theme': () => answered(click('.branch'), 'facet=theme', '.values .values'),
    'Inspect a hit': () => answered(click('.hit a.iri'), '/preview', 'h2', 'Queries'),
  };
}

/** By step, the median time until its result shows, and the longest task of the page. */
async function walk(browser: Browser, url: string, run: string): Promise<Map<string, { ms: number; task: number }>> {
  const rounds = await repeat(ROUNDS, async () => {
    const page = await browser.newPage();
    await page.addInitScript(WATCH_TASKS);
    const taken = new Map<string, { ms: number; task: number }>();
    for (const [name, step] of Object.entries(stepsOf(page, url, run))) {
      const began = performance.now();
      await step();
      const ms = performance.now() - began;
      taken.set(name, { ms, task: await page.evaluate<number>('[longest, longest = 0][0]') });
    }
    await page.close();
    return taken;
  });
  return new Map(
    [...rounds[0].keys()].map((name) => {
      const all = rounds.map((round) => round.get(name) as { ms: number; task: number });
      return [name, { ms: medianOf(all, 'ms'), task: Math.max(...all.map(({ task }) => task)) }];
    }),
  );
}

export async function consolePages(lab: Lab): Promise<Outcome> {
  const browser = await launchBrowser();
  return timePages(lab, browser).finally(() => browser.close());
}

async function timePages(lab: Lab, browser: Browser): Promise<Outcome> {
  const documents = lab.options.count * 10;
  const failures = Math.floor(documents / (FAILING - 1));
  const { store, search } = await prepareCatalog(lab, 'oxigraph', documents + failures);
  Object.assign(process.env, { SPARQL_URL: store.url, ELASTICSEARCH_URL: search.url });
  const rating = (uri: string): undefined => {
    const place = Number(/\d+$/.exec(uri));
    if (place % FAILING === 0) throw new Error(`${CAUSES[(place / FAILING) % CAUSES.length]} for <${uri}>.`);
  };
  const rows = new Map<string, Row>();
  let longestTask = 0;
  for (const target of ['OpenSearch', 'embedded']) {
    const file = join(mkdtempSync(join(lab.folder, 'console-')), 'config.yaml');
    configWith(lab, file, SEARCHED, target === 'embedded', [{ name: 'rating' }]);
    const orchestrator = await IndexOrchestrator.create(file, { facets: { rating } });
    const { app, url } = await serve(orchestrator, 0);
    try {
      progress(`indexing into ${target}`);
      const { id, counts, causes } = await orchestrator.indexAll();
      deepStrictEqual([counts.written, counts.failed, causes.length], [documents, failures, CAUSES.length]);
      for (const when of ['', ', during an update']) {
        const update = when && (await orchestrator.start.indexAll());
        for (const [name, { ms, task }] of await walk(browser, `${url}/`, id)) {
          rows.set(name, { Step: name, ...rows.get(name), [`${target}${when}`]: number(ms) });
          longestTask = Math.max(longestTask, task);
        }
        if (update) deepStrictEqual((await orchestrator.runs.cancel(update.id)).status, 'cancelled');
      }
    } finally {
      await Promise.all([app.close(), orchestrator.close()]);
    }
  }
  const note = `Milliseconds until Chromium shows the result, with ${number(documents)} documents and ${number(failures)} failures; medians of ${ROUNDS}.
Typing includes the console's pause. The longest task in the page took ${longestTask ? number(longestTask) : 'under 50'} ms.`;
  return { rows: [...rows.values()], note, figures: [...rows.values()] };
}
