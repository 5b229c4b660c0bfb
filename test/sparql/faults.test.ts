import { expect, it } from 'vitest';
import { faultyStore } from '../support/http.js';
import { EX, project, thing, things } from '../support/project.js';

const CAP = 50;
const numbers = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

it.each([true, false])('writes whole documents from a store that cuts answers (batch: %s)', async (batch) => {
  const small = numbers(120).map((i) => `t${i}`);
  const store = await faultyStore(
    `${small.map((name) => `:${name} a :Thing ; :n 0, 1, 2 .`).join('\n')} :large a :Thing ; :n ${numbers(CAP + 10)} .`,
  );
  store.around = (_, answer) => {
    const { headers, body } = answer();
    if (!body.startsWith('{')) return { headers, body: body.split('\n').slice(0, CAP).join('\n') };
    const { head, results } = JSON.parse(body);
    return { headers, body: JSON.stringify({ head, results: { bindings: results.bindings.slice(0, CAP) } }) };
  };
  const { orchestrator } = await project({
    shapes: thing('sh:path :n ; sh:datatype xsd:integer'),
    entity: { batch },
    config: { sparql: { url: store.url } },
  });
  expect(await orchestrator.indexAll()).toMatchObject({
    status: 'partial',
    counts: { written: 120, failed: 1 },
    failures: [{ key: `${EX}large`, code: 'answer_cut' }],
  });
  const { hits } = await orchestrator.search({ limit: 1000 });
  expect(Object.fromEntries(hits.map(({ id, document }) => [id, document.n]))).toEqual(
    Object.fromEntries(small.map((name) => [EX + name, [0, 1, 2]])),
  );
});

it.each([undefined, 20])(
  'indexes every entity where sorting stops at a fixed row (page_size: %s)',
  async (page_size) => {
    const store = await faultyStore(things(180));
    store.around = (query, answer) => {
      const [offset, limit] = ['OFFSET', 'LIMIT'].map((word) =>
        Number(new RegExp(`${word} (\\d+)`).exec(query)?.[1] ?? 0),
      );
      const isRefused = query.includes('ORDER BY') && offset + limit > CAP;
      return isRefused ? { status: 500, body: 'SR353: Sorted TOP clause specifies too many rows to sort.' } : answer();
    };
    const { orchestrator, found } = await project({ config: { sparql: { url: store.url, page_size } } });
    expect(await orchestrator.indexAll()).toMatchObject({ status: 'succeeded', counts: { written: 180 } });
    expect(await found()).toHaveLength(180);
  },
);
