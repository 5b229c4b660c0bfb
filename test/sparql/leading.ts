import fc from 'fast-check';
import type { GeneratedQuery } from './generator.js';

const subqueries = fc.constantFrom(
  'SELECT ?x { $U :p ?x FILTER(isIRI(?x)) } ORDER BY STR(?x) LIMIT 1',
  'SELECT ?x { ?x :q $U FILTER(isIRI(?x)) } ORDER BY DESC(STR(?x)) LIMIT 2',
  'SELECT DISTINCT ?x { $U ?p ?x . ?x :q [] FILTER(isIRI(?x)) } ORDER BY STR(?x) LIMIT 2 OFFSET 1',
  'SELECT ?x (COUNT(*) AS ?n) { $U ?p ?x FILTER(isIRI(?x)) } GROUP BY ?x ORDER BY STR(?x) LIMIT 2',
  'SELECT (COUNT(?o) AS ?x) { $U :p ?o }',
);
const followers = fc.constantFrom(
  '?x :q ?y .',
  '?y :p ?x .',
  '?x :p/:q ?z .',
  '{ ?x :r ?z }',
  'OPTIONAL { ?x :r ?y }',
  'OPTIONAL { ?x :p ?z FILTER(isIRI(?z)) }',
  '{ ?x :p ?y } UNION { ?x :q ?z }',
  'MINUS { ?x :r :a }',
  'OPTIONAL { ?x :r ?w } FILTER(!BOUND(?w))',
  'FILTER(?x != :b)',
  'FILTER NOT EXISTS { ?x :q :d }',
);
const heads = fc.constantFrom(
  ['*', ''],
  ['?x ?y ?z', ''],
  ['DISTINCT ?y', ''],
  ['(COUNT(?y) AS ?count)', ''],
  ['?x (COUNT(*) AS ?count)', 'GROUP BY ?x'],
);

/** Queries that start with a subquery about the URI, which VALUES cannot batch, and do not mention it again. */
export const leadingQueries: fc.Arbitrary<GeneratedQuery> = fc
  .tuple(heads, subqueries, fc.array(followers, { minLength: 1, maxLength: 2 }))
  .map(([[head, tail], subquery, rest]) => ({
    type: 'select',
    text: `SELECT ${head} WHERE { { ${subquery} } ${rest.join(' ')} } ${tail}`,
    isOrdered: false,
  }));
