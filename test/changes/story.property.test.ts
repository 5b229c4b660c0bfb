import { setTimeout as sleep } from 'node:timers/promises';
import { it } from 'vitest';
import { oxigraphOf } from '../sparql/support.js';
import { listen } from '../support/http.js';
import { checkStories, MODES } from './story.js';

const RUNS = Number(process.env.STORY_RUNS ?? 12);

it.for(MODES)('follows random edits to what a rebuild gives, %s', { timeout: RUNS * 30_000 }, async (mode) => {
  let store = oxigraphOf('');
  let requests = 0;
  const url = await listen(async ({ headers, body }) => {
    const format = headers.accept.split(',')[0];
    const answer = store.query(new URLSearchParams(body).get('query'), { results_format: format });
    // Some answers are overtaken by an edit, and by the answers after it.
    if (++requests % 5 === 0) await sleep(25);
    return { headers: { 'content-type': format }, body: answer };
  });
  const setData = (lines) => {
    store = oxigraphOf(lines.join('\n'), 'application/n-quads');
  };
  await checkStories(mode, mode === 'with kills' ? Math.ceil(RUNS / 3) : RUNS, setData, { sparql: { url } });
});
