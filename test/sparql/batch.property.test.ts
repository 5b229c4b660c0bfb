import fc from 'fast-check';
import { expect, it } from 'vitest';
import { graphs, queries } from './generator.js';
import { askBatched, askEach, askInUnion, lawOf } from './law.js';
import { memoryStore } from './support.js';

const seed = Number(process.env.PROPERTY_SEED ?? 1);
const numRuns = Number(process.env.PROPERTY_RUNS ?? 1000);

/** Each has to occur in both forms, in a query that has results. */
const FEATURES = {
  select: /^SELECT/,
  construct: /^CONSTRUCT/,
  optional: /OPTIONAL/,
  union: /UNION/,
  minus: /MINUS/,
  exists: /FILTER EXISTS/,
  notExists: /NOT EXISTS/,
  filter: /FILTER\(/,
  bind: /BIND/,
  values: /VALUES/,
  path: /:[pq][/|+*?]/,
  subquery: /\{ SELECT/,
  grouped: /GROUP BY/,
  ungrouped: /^SELECT (DISTINCT )?\((COUNT|MIN|MAX)/,
  having: /HAVING/,
  distinct: /SELECT DISTINCT/,
  order: /ORDER BY/,
  limit: /LIMIT/,
  offset: /OFFSET/,
  graph: /GRAPH/,
  from: /FROM/,
  star: /SELECT (DISTINCT )?\*/,
  uriAsPredicate: /\?\w+ \$U \S+ \./,
  uriAsObject: /:[pqr] \$U \./,
  uriInString: /"[^"]*\{\{ uri/,
  blankInPattern: /WHERE.*\[/,
  blankInTemplate: /^CONSTRUCT \{.*(_:t|\[).*WHERE/,
};

it('gives each URI of a batch what its own query gives', { timeout: numRuns * 200 }, async () => {
  const unseen = new Set(Object.keys(FEATURES).flatMap((name) => [`values ${name}`, `union ${name}`]));
  let withResults = 0;

  const property = fc.asyncProperty(graphs, queries, async (graph, query) => {
    const store = memoryStore(graph);
    const own = await askEach(store, query.type, query.text);
    const law = await lawOf(store, query);
    const batch = await askBatched(store, query);
    const fallback = batch.planned === 'values' && query.type === 'select' ? [await askInUnion(store, query)] : [];
    for (const { planned, form, queries, results } of [batch, ...fallback]) {
      expect(law(results)).toEqual(law(own));
      // Without its LIMIT a cross product may overflow the form, which is the one fall-back that is not a fault.
      if (form !== planned && queries[0]?.includes('LIMIT 10000')) {
        expect((await store.select(queries[0])).rows).toHaveLength(10_000);
      } else expect({ form, requests: queries.length }).toEqual({ form: planned, requests: 1 });
    }
    if (own.every((tuples) => tuples.length === 0)) return;
    withResults++;
    for (const [name, sign] of Object.entries(FEATURES))
      if (sign.test(query.text)) unseen.delete(`${batch.form} ${name}`);
  });
  // Cases are small already, and shrinking their hundreds of choices takes many minutes.
  await fc.assert(property, { seed, numRuns, endOnFailure: true });

  expect([...unseen]).toEqual([]);
  expect(withResults).toBeGreaterThan(numRuns / 2);
});
