import fc from 'fast-check';
import { expect, it } from 'vitest';
import { entityWith } from './local-support.js';
import { EX, memoryStore } from './support.js';

const ROOTS = ['r0', 'r1', 'r2'].map((name) => EX + name);
const NODES = [':r0', ':r1', ':r2', ':shared', '_:x', '_:y'];
const TEXTS = ['"a"', '"a"@en', '"b"@en', '"c"@en-GB', '"d"@fr', 'true', '"2020-01-01"^^xsd:date', '7'];
const NUMBERS = ['1', '2', '10', '-3', '2.0', '2.5', '1e1', '3e0'];
const TIMES = [
  '01T00:00:00Z',
  '01T02:00:00+02:00',
  '01T01:00:00+05:00',
  '02T00:00:00.5Z',
  '03T00:00:00Z',
  '01T00:00:00',
];

const pick = fc.constantFrom;
const triple = (predicates: string[], objects: string[]) =>
  fc.tuple(pick(...NODES), pick(...predicates), pick(...objects)).map((parts) => `${parts.join(' ')} .`);
const graphs = fc.array(
  fc.oneof(
    { weight: 2, arbitrary: triple([':a', ':b'], NODES) },
    triple([':t', ':a'], TEXTS),
    triple([':n'], NUMBERS),
    triple(
      [':d'],
      TIMES.map((time) => `"2020-01-${time}"^^xsd:dateTime`),
    ),
  ),
  { minLength: 25, maxLength: 50 },
);

const BOTH = '$U ?p ?o . ?s ?q ?v';
const constructs = pick(
  `{ ${BOTH} } { { $U ?p ?o } UNION { $U :a|:b ?s . ?s ?q ?v } }`,
  `{ ${BOTH} . ?z ?r ?w } { { $U ?p ?o } UNION { $U :a|:b ?s . ?s ?q ?v } UNION { $U (:a|:b)/(:a|:b) ?z . ?z ?r ?w } }`,
  '{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v } }',
  '{ $U ?p ?o . ?o ?q ?v . ?v ?r ?w } { $U ?p ?o OPTIONAL { ?o ?q ?v OPTIONAL { ?v ?r ?w } } }',
  '{ $U ?p ?o . ?o :t ?v . ?o :n ?w } { $U ?p ?o OPTIONAL { ?o :t ?v } OPTIONAL { ?o :n ?w } }',
  '{ $U ?p ?o . ?o :t ?v . ?o :a ?v } { $U ?p ?o OPTIONAL { ?o :t ?v } OPTIONAL { ?o :a ?v } }',
  '{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o . ?o ?q ?v }',
  `{ ${BOTH} } { { $U ?p ?o } UNION { $U :a ?s . ?s ?q ?v FILTER(?q IN (:t, :n)) } }`,
  `{ ${BOTH} } { { $U ?p ?o FILTER(?p IN (:t, :b)) } UNION { $U :a|:b ?s . ?s ?q ?v } }`,
  `{ ${BOTH} } { { $U ?p ?o } UNION { $U :a|:b ?s . ?s ?q ?v FILTER(isLiteral(?v)) } }`,
  `{ ${BOTH} } { { $U ?p ?o } UNION { $U :a ?s . ?s ?q ?v ; :n ?any } }`,
  '{ $U ?p ?o . $U :t ?v } { { $U ?p ?o } UNION { $U :a/:t ?v } }',
  '{ $U ?p ?o . $U ?q ?v } { { $U ?p ?o } UNION { $U :a ?s . ?s ?q ?v } }',
);

const link = pick(':a', ':a', ':b', '(:a|:b)');
const leaf = pick(':t', ':n', ':d', ':a', '(:t|:n)', '(:n|:n)');
const path = fc.oneof(
  { weight: 4, arbitrary: leaf },
  { weight: 3, arbitrary: fc.tuple(link, leaf).map((steps) => steps.join('/')) },
  fc.tuple(link, link, leaf).map((steps) => steps.join('/')),
);
const check = fc
  .tuple(
    pick(
      'LANG(#) = "en"',
      '"" != LANG(#)',
      'LANG(#) = "en-gb"',
      'langMatches(LANG(#), "EN")',
      'langMatches(LANG(#), "*")',
      'isIRI(#)',
      'isLiteral(#)',
      'isBlank(#)',
      'BOUND(#)',
    ),
    pick('?x', '?x', '?x', '?y'),
    pick('', '!'),
  )
  .map(([test, variable, not]) => `${not}(${test.replace('#', variable)})`);
const filter = fc.oneof(
  { weight: 3, arbitrary: pick('') },
  check.map((test) => `FILTER(${test})`),
  fc.tuple(pick('', '!'), check, pick('&&', '||'), check).map(([not, ...rest]) => `FILTER(${not}(${rest.join(' ')}))`),
);
const wheres = fc
  .tuple(path, path, link, leaf, filter, filter)
  .chain(([one, two, via, last, f, g]) =>
    pick(
      `$U ${one} ?x ${f}`,
      `$U ${one} ?x ; ${two} ?y ${f}`,
      `$U ${via} [ ${last} ?x ] ${f}`,
      `$U ${via} ?y . ?y ${last} ?x ${f}`,
      `$U ${via} ?y . ?y :a :shared ; ${last} ?x`,
      `$U ${via} ?y { ?y ${last} ?x ${f} }`,
      `$U ${via} ?y OPTIONAL { ?y ${last} ?x ${f} } ${g}`,
      `$U ${via} ?y { $U :b ?z OPTIONAL { ?y ${last} ?x } }`,
      `$U ${via} ?y { { ?y ${last} ?x } UNION { $U ${one} ?x } ${f} }`,
      `OPTIONAL { $U ${one} ?x } OPTIONAL { $U ${two} ?y } ${f}`,
      `OPTIONAL { $U ${one} ?x } OPTIONAL { $U ${two} ?x }`,
      `{ $U ${one} ?x ${f} } UNION { $U ${two} ?y } ${g}`,
      `{ $U :a ?y } UNION { $U :b ?y } ?y ${last} ?x ${f}`,
      `{ SELECT ?x { $U ${via} ?y . ?y ${last} ?x ${f} } } $U ${two} ?y`,
      `$U ${via} ?y { SELECT * { ?y ${last} ?x } }`,
    ),
  );
const facets = fc
  .tuple(
    pick(
      'SELECT ?x ?y #',
      'SELECT DISTINCT ?x #',
      'SELECT (COUNT(*) AS ?all) (COUNT(?x) AS ?bound) #',
      'SELECT (COUNT(DISTINCT ?x) AS ?count) #',
      'SELECT (MIN(?x) AS ?min) (MAX(?x) AS ?max) #',
      'SELECT ?x # ORDER BY DESC(?x) LIMIT 1',
      'SELECT ?x # ORDER BY ?x LIMIT 2 OFFSET 1',
      'SELECT DISTINCT ?x # ORDER BY ?x OFFSET 1',
      'SELECT ?y # ORDER BY ?x DESC(?y)',
      'SELECT ?x # LIMIT 2',
    ),
    wheres,
  )
  .map(([form, where]) => form.replace('#', () => `{ ${where} }`));

it("gives each URI what the facet's own query gives", async () => {
  const seen = { refused: 0, local: 0, decided: 0, filled: 0, undecided: 0 };
  const cases = fc.tuple(graphs, constructs, fc.array(facets, { minLength: 10, maxLength: 10 }));
  const property = fc.asyncProperty(cases, async ([triples, construct, texts]) => {
    const facetOf = await entityWith(memoryStore(triples.join('\n')), `CONSTRUCT ${construct}`);
    for (const text of texts) {
      const facet = await facetOf(text, true);
      seen[facet.form === 'local' ? 'local' : 'refused']++;
      if (facet.form !== 'local') continue;
      const { values, asked } = await facet.build(ROOTS);
      const own = await (await facetOf(text, false)).build(ROOTS);
      // What is left to the store may have several right answers, and the batched forms have their own tests.
      const decided = (all: unknown[]) => all.filter((_, i) => !asked.includes(ROOTS[i]));
      expect(decided(values), text).toEqual(decided(own.values));
      seen.undecided += asked.length;
      seen.decided += ROOTS.length - asked.length;
      seen.filled += decided(values).filter((value) => Object.keys(value).length > 0).length;
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 60, endOnFailure: true });
  expect(seen.local).toBeGreaterThan(150);
  expect(seen.refused).toBeGreaterThan(150);
  expect(seen.filled).toBeGreaterThan(180);
  expect(seen.undecided).toBeGreaterThan(20);
  expect(seen.decided).toBeGreaterThan(seen.undecided * 2);
});
