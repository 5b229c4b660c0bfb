import { beforeAll, describe, expect, it } from 'vitest';
import { compileConstruct, compileSelect } from '../../src/sparql/queries.js';
import type { Store } from '../../src/sparql/store.js';
import { EX, type Load, lines, query, recorded, rowTuples, tripleTuples, unwrap } from './support.js';

const DATA = String.raw`
  :a a :C ; :link :b, :c ; :n 1, 2, 10 ; :tag "x", "y" ; :list (1 2) ; :day "2020-01-01"^^xsd:date, "2021-05-01"^^xsd:date .
  :b :link :c ; :back :a ; :n 5 ; :tag "x" ; :id "${EX}b" ; :list (7) .
  :c :n 3 ; :tag "x", "z" .
  :g1 { :a :in 1 . :b :in 2 }
  :g2 { :a :in 3 }
  :é日本 :value true, "2020-01-01"^^xsd:date, "2020-01-01T10:00:00Z"^^xsd:dateTime, "1.5"^^xsd:double, :ÿ😀, "é日本😀\"\\"@fr .
`.replace(':ÿ😀', `<${EX}ÿ😀>`);

const URIS = ['a', 'b', 'absent'].map((name) => EX + name);

/** A title, the form, the query, and the results for :a, :b and a URI that is not in the data. */
type Trap = [string, 'values' | 'union', string, [string[], string[], string[]]];

// biome-ignore format: a table
const TRAPS: Trap[] = [
  ['the key passes through subqueries', 'values',
    'SELECT ?n { { SELECT ?n { { SELECT ?n { $U :n ?n } } FILTER(?n > 1) } } }', [['10', '2'], ['5'], []]],
  ['the key joins GROUP BY', 'values',
    'SELECT ?t (COUNT(?x) AS ?n) { $U :link ?x . ?x :tag ?t } GROUP BY ?t', [['"x" 2', '"z" 1'], ['"x" 1', '"z" 1'], []]],
  ['the key joins the GROUP BY of a subquery', 'values',
    'SELECT ?t { { SELECT ?t { $U :link/:tag ?t } GROUP BY ?t HAVING (COUNT(*) > 1) } }', [['"x"'], [], []]],
  ['LIMIT is for each URI', 'values',
    'SELECT ?n { $U :n ?n } ORDER BY DESC(?n) LIMIT 2', [['10', '2'], ['5'], []]],
  ['LIMIT follows the order of dates', 'values',
    'SELECT ?d { $U :day ?d } ORDER BY DESC(?d) LIMIT 1', [['"2021-05-01"^^xsd:date'], [], []]],
  ['OFFSET is for each URI', 'values',
    'SELECT ?n { $U :n ?n } ORDER BY ?n LIMIT 5 OFFSET 1', [['2', '10'], [], []]],
  ['DISTINCT is for each URI', 'values',
    'SELECT DISTINCT ?t { $U :link/:tag ?t }', [['"x"', '"z"'], ['"x"', '"z"'], []]],
  ['the LIMIT of a subquery is for each URI', 'union',
    'SELECT ?n { { SELECT ?n { $U :n ?n } ORDER BY ?n LIMIT 1 } }', [['1'], ['5'], []]],
  ['triples follow the LIMIT of a subquery', 'union',
    'SELECT ?t { { SELECT ?x { $U :link ?x . ?x :n ?n } ORDER BY ?n LIMIT 1 } ?x :tag ?t }', [['"x"', '"z"'], ['"x"', '"z"'], []]],
  ['a COUNT follows the LIMIT of a subquery', 'union',
    'SELECT (COUNT(?t) AS ?count) { { SELECT ?x { $U :link ?x . ?x :n ?n } ORDER BY ?n LIMIT 2 } ?x :tag ?t }', [['3'], ['2'], ['0']]],
  ['an OPTIONAL follows the COUNT of a subquery', 'union',
    'SELECT ?count ?x { { SELECT (COUNT(*) AS ?count) { $U :n ?n } } OPTIONAL { ?x :back ?y } }', [['3 :b'], ['1 :b'], ['0 :b']]],
  ['a COUNT of nothing is 0', 'values',
    'SELECT (COUNT(?n) AS ?count) (MAX(?n) AS ?max) { $U :n ?n }', [['3 10'], ['1 5'], ['0 -']]],
  ['a COUNT of nothing is 0 in a subquery', 'union',
    'SELECT ?count { { SELECT (COUNT(*) AS ?count) { $U :n ?n } } }', [['3'], ['1'], ['0']]],
  ['an expression over a COUNT of nothing', 'union',
    'SELECT (COUNT(?n) + 1 AS ?count) { $U :n ?n }', [['4'], ['2'], ['1']]],
  ['MINUS that shares only the URI removes nothing', 'union',
    'SELECT ?t { $U :tag ?t MINUS { $U :n ?n } }', [['"x"', '"y"'], ['"x"'], []]],
  ['MINUS that shares a variable', 'union',
    'SELECT ?x { $U :link ?x MINUS { ?x :back $U } }', [[':c'], [':c'], []]],
  ['NOT EXISTS with the URI', 'values',
    'SELECT ?x { $U :link ?x FILTER NOT EXISTS { ?x :back $U } }', [[':c'], [':c'], []]],
  ['OPTIONAL alone gives a row to every URI', 'values',
    'SELECT ?x { OPTIONAL { $U :back ?x } }', [['-'], [':a'], ['-']]],
  ['OPTIONAL with the URI after a pattern without it', 'values',
    'SELECT ?s ?x { ?s a :C OPTIONAL { $U :back ?s ; :n ?x } }', [[':a -'], [':a 5'], [':a -']]],
  ['OPTIONAL with !BOUND', 'values',
    'SELECT ?t { $U :tag ?t OPTIONAL { $U :back ?x } FILTER(!BOUND(?x)) }', [['"x"', '"y"'], [], []]],
  ['a UNION branch without the URI is for every URI', 'values',
    'SELECT ?x { { $U :back ?x } UNION { :c :n ?x } }', [['3'], ['3', ':a'], ['3']]],
  ['the URI in a string', 'union',
    'SELECT ?s { ?s :id ?id FILTER(STR(?id) = "{{ uri }}") }', [[], [':b'], []]],
  ['a FILTER that equates a variable with the URI', 'union',
    'SELECT ?x { ?s :link ?x FILTER(?s = $U) }', [[':b', ':c'], [':c'], []]],
  ['a path of length zero', 'union',
    'SELECT ?n { $U :back* ?x . ?x :n ?n }', [['1', '10', '2'], ['1', '10', '2', '5'], []]],
  ['a path that repeats from the URI', 'union',
    'SELECT DISTINCT ?x { $U :link+ ?x }', [[':b', ':c'], [':c'], []]],
  ['FROM', 'values',
    'SELECT ?n FROM :g1 { $U :in ?n }', [['1'], ['2'], []]],
  ['FROM is hoisted', 'union',
    'SELECT ?n FROM :g2 { { SELECT ?n { $U :in ?n } ORDER BY ?n LIMIT 1 } }', [['3'], [], []]],
  ['GRAPH', 'values',
    'SELECT ?g ?n { GRAPH ?g { $U :in ?n } }', [[':g1 1', ':g2 3'], [':g1 2'], []]],
  ['ORDER BY is repeated', 'union',
    'SELECT ?n { $U :n ?n FILTER(STR(?n) != "{{ uri }}") } ORDER BY DESC(?n)', [['10', '2', '1'], ['5'], []]],
  ['ORDER BY is repeated over a variable that is not projected', 'union',
    'SELECT ?x { $U :link ?x . ?x :n ?n FILTER(STR(?n) != "{{ uri }}") } ORDER BY ?n', [[':c', ':b'], [':c'], []]],
  ['DISTINCT comes before LIMIT when the order is not projected', 'union',
    'SELECT DISTINCT ?t { $U :link ?x . ?x :n ?n ; :tag ?t FILTER(STR(?n) != "{{ uri }}") } ORDER BY DESC(?n) ?t LIMIT 2',
    [['"x"', '"z"'], ['"x"', '"z"'], []]],
  ['a trailing VALUES', 'values',
    'SELECT ?p ?x { $U ?p ?x } VALUES ?p { :back :none }', [[], [':back :a'], []]],
  ['a trailing VALUES in a UNION', 'union',
    'SELECT ?p ?x { $U ?p ?x FILTER(STR(?x) != "{{ uri }}") } VALUES ?p { :back :none }', [[], [':back :a'], []]],
  ['a variable named like a property of every object', 'values',
    'SELECT ?constructor { OPTIONAL { $U :back ?constructor } }', [['-'], [':a'], ['-']]],
  ['a CONSTRUCT does not leak between URIs that link', 'values',
    'CONSTRUCT { $U :link ?x . ?x :n ?n } { $U :link ?x . ?x :n ?n }',
    [[':a :link :b', ':a :link :c', ':b :n 5', ':c :n 3'], [':b :link :c', ':c :n 3'], []]],
  ['a CONSTRUCT with the URI in a string of its template', 'values',
    'CONSTRUCT { ?x :from "{{ uri }}" } { $U :back ?x }', [[], [`:a :from "${EX}b"`], []]],
  ['a generated CONSTRUCT that follows links', 'values',
    `CONSTRUCT { $U ?p0 ?o0 . ?n1 ?p ?o } { { $U ?p0 ?o0 FILTER(?p0 IN (:back, :none)) }
      UNION { $U ?l1 ?n1 FILTER(?l1 IN (:link, :none)) ?n1 ?p ?o FILTER(?p IN (:n, :back)) } }`,
    [[':b :back :a', ':b :n 5', ':c :n 3'], [':b :back :a', ':c :n 3'], []]],
  ['a generated CONSTRUCT that follows a list', 'values',
    'CONSTRUCT { $U :member ?o } { $U (:list|:none)/rdf:rest* ?n . ?n ?p ?o FILTER(?p IN (rdf:first, :none)) }',
    [[':a :member 1', ':a :member 2'], [':b :member 7'], []]],
];

async function ask(store: Store, text: string, uris: string[], batch = true) {
  if (text.startsWith('CONSTRUCT')) {
    const batched = await compileConstruct(query(text), { store, batch });
    const results = (await batched.run(uris)).map((outcome) => lines(tripleTuples(unwrap(outcome))).sort());
    return { results, form: batched.batching.form };
  }
  const { batched, variables, isOrdered } = await compileSelect(query(text), { store, batch });
  const results = (await batched.run(uris)).map((outcome) => lines(rowTuples(unwrap(outcome), variables)));
  return { results: isOrdered ? results : results.map((rows) => rows.sort()), form: batched.batching.form };
}

/** `except` names the traps whose own query the store gets wrong. */
export function describeTraps(load: Load, except: string[] = []): void {
  describe('the traps of batching', () => {
    let whole: Store;
    beforeAll(async () => {
      whole = await load(DATA);
    });

    it.each(TRAPS.filter(([title]) => !except.includes(title)))('%s', async (_, form, text, results) => {
      const store = recorded(whole);
      expect(await ask(store, text, URIS)).toEqual({ form, results });
      expect(store.queries).toHaveLength(1);
      // Stores plan a VALUES of one row, and a long one, differently.
      expect(await ask(store, text, [`${EX}b`])).toEqual({ form, results: [results[1]] });
      const others = Array.from({ length: form === 'values' ? 300 : 47 }, (_, i) => `${EX}other${i}`);
      const long = await ask(store, text, [...URIS, ...others]);
      expect(long).toEqual({ form, results: [...results, ...others.map(() => results[2])] });
    });

    it.each([true, false])('keeps literals and IRIs as they are (batch: %s)', async (batch) => {
      const { results } = await ask(
        whole,
        'CONSTRUCT { :it :is ?o } { $U :value ?o }',
        [`${EX}é日本`, `${EX}a`],
        batch,
      );
      const values = [
        '"1.5"^^xsd:double',
        '"2020-01-01"^^xsd:date',
        '"2020-01-01T10:00:00Z"^^xsd:dateTime',
        '"true"^^xsd:boolean',
        '"é日本😀"\\"@fr',
        ':ÿ😀',
      ];
      expect(results).toEqual([values.map((value) => `:it :is ${value}`), []]);
    });

    it('takes a URI with the characters that mean something to a replacement or a string', async () => {
      const uri = `${EX}$&$'it's`;
      for (const text of ['SELECT ?x { BIND(STR($U) AS ?x) }', "SELECT ?x { BIND('{{ uri }}' AS ?x) }"]) {
        expect((await ask(whole, text, [uri, `${EX}a`])).results).toEqual([[`"${uri}"`], [`"${EX}a"`]]);
      }
    });
  });
}
