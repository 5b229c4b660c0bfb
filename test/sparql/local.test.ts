import { describe, expect, it } from 'vitest';
import { coverageOf } from '../../src/sparql/local/coverage.js';
import { compileLocalSelect } from '../../src/sparql/local/select.js';
import { project, thing } from '../support/project.js';
import { entityWith } from './local-support.js';
import { EX, memoryStore, query } from './support.js';

const WITH_PARTS = 'CONSTRUCT { $U ?p ?o . ?s ?q ?v } { { $U ?p ?o } UNION { $U :a|:b ?s . ?s ?q ?v } }';
const OWN = 'SELECT ?x { $U :t ?x }';
const OF_PART = 'SELECT ?x { $U :a/:t ?x }';

const isLocal = (construct: string, facet: string): boolean =>
  compileLocalSelect(query(facet), coverageOf(query(construct))) !== undefined;

describe('a CONSTRUCT', () => {
  it.each([
    ['WHERE { $U ?p ?o }', OWN],
    ['{ $U :t ?o } { $U :t ?o }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o FILTER(?p IN (:t, :n)) }', OWN],
    ['{ $U ?p ?o . $U :label ?v } { { $U ?p ?o } UNION { $U :name ?v } }', OWN],
    ['{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v } }', OF_PART],
    ['{ $U :a ?s . ?s :t ?v } { $U :a ?s OPTIONAL { ?s :t ?v } }', OF_PART],
    ['{ $U ?p ?o . ?s :t ?v } { { $U ?p ?o } UNION { $U :a ?s { ?s :t ?v } UNION { ?s :n ?w } } }', OF_PART],
  ])('covers: %s', (construct, facet) => expect(isLocal(`CONSTRUCT ${construct}`, facet)).toBe(true));

  it.each([
    ['{ $U ?p ?o } { $U ?p ?o } LIMIT 10', OWN],
    ['{ $U ?p ?o } FROM :g { $U ?p ?o }', OWN],
    ['{ $U ?p ?o } { GRAPH ?g { $U ?p ?o } }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o } VALUES ?o { 1 }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o ; a :Thing }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o FILTER(isIRI(?o)) }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o FILTER(?p IN (:n)) }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o FILTER(?p NOT IN (:t)) }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o FILTER(?o IN (:t)) }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o { FILTER(?p IN (:t)) } }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o MINUS { $U :n ?o } }', OWN],
    ['{ $U ?p ?o } { OPTIONAL { $U :n ?o } $U ?p ?o }', OWN],
    ['{ $U ?p ?p } { $U ?p ?p }', OWN],
    ['{ $U ?p ?o } { { $U ?p ?o } UNION { ?o ?p $U } }', OWN],
    ['{ $U ?p ?o } { { $U ?p ?o } UNION { BIND(:t AS ?p) BIND(1 AS ?o) } }', OWN],
    ['{ $U ?p ?o ; :t "made up" } { $U ?p ?o }', OWN],
    ['{ $U ?p ?o ; :t [] } { $U ?p ?o }', OWN],
    ['{ $U ?p ?o ; :t ?v } { { $U ?p ?o } UNION { $U :name ?v } }', OWN],
    ['{ $U ?p ?o } { $U ?p ?o {% if uri.length > 99 %} FILTER(false) {% endif %} }', OWN],
    ['{ ?s ?q ?v } { $U :a ?s . ?s ?q ?v }', OF_PART],
    ['{ $U :a ?s . ?s :t ?v } { $U :a ?s . ?s :t ?v }', 'SELECT ?x { $U :a ?x }'],
    ['{ $U ?p ?o . ?o ?p ?v } { $U ?p ?o OPTIONAL { ?o ?p ?v } }', OF_PART],
    ['{ $U ?p ?o . ?o :t ?v } { $U ?p ?o OPTIONAL { ?o :n ?v } OPTIONAL { ?o :t ?v } }', OF_PART],
    ['{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v FILTER(isBlank(?o)) } }', OF_PART],
    ['{ $U ?p ?o . ?s ?q ?v } { { $U ?p ?o } UNION { $U ^:a ?s . ?s ?q ?v } }', OF_PART],
  ])('does not cover: %s', (construct, facet) => expect(isLocal(`CONSTRUCT ${construct}`, facet)).toBe(false));
});

it.each([
  '?x { $U :c/:t ?x }',
  '?x { $U (:a|:c)/:t ?x }',
  '?x { $U :a/:a/:t ?x }',
  '?x { { $U :a ?y } UNION { $U :c ?y } ?y :t ?x }',
  '?x { $U :a* ?x }',
  '?x { $U ^:a ?x }',
  '?x { $U !:a ?x }',
  '?x { $U ?p ?x }',
  '?x { $U rdfs:member ?x }',
  '?x { ?x :a $U }',
  '?x { :other :t ?x }',
  '?x { <{{ uri }}/more> :t ?x }',
  '?x { $U :t ?x ; :n ?x }',
  '?x { $U :t ?x ; :n 1 }',
  '?x FROM :g { $U :t ?x }',
  '?x { GRAPH ?g { $U :t ?x } }',
  '?x { $U :t ?x } VALUES ?x { 1 }',
  '?x { $U :t ?x FILTER(?x > 1) }',
  '?x { $U :t ?x FILTER(LANG(?x) = "en"@en) }',
  '?x { $U :t ?x FILTER NOT EXISTS { $U :n ?y } }',
  '?x { $U :t ?x { $U :n ?y FILTER(BOUND(?x)) } }',
  '?x { $U :a ?y { $U :n ?z OPTIONAL { ?y :t ?x } } }',
  '?x { OPTIONAL { $U :a ?y } ?y :t ?x }',
  '?x { { SELECT ?z { $U :a ?y ; :n ?z } } ?y :t ?x }',
  '?x { { SELECT ?x { $U :t ?x } LIMIT 1 } }',
  '?x { $U :t ?x } ORDER BY STR(?x)',
  'DISTINCT ?x { $U :t ?x ; :n ?y } ORDER BY ?y',
  '(STR(?y) AS ?x) { $U :t ?y }',
  '(COUNT(?y) AS ?x) { $U :n ?y FILTER(!BOUND(?y)) }',
  '(SUM(?y) AS ?x) { $U :n ?y }',
  '(COUNT(?y) AS ?x) { $U :n ?y } GROUP BY ?y',
  '(COUNT(?y) AS ?x) { $U :n ?y } HAVING (COUNT(?y) > 1)',
])('leaves to the store: SELECT %s', (facet) => expect(isLocal(WITH_PARTS, `SELECT ${facet}`)).toBe(false));

describe('the store is asked only for the URI', () => {
  const LEAST = 'SELECT (MIN(?y) AS ?x) { $U :t ?y }';
  const dates = (...texts: string[]) =>
    texts.map((text) => `"${text}"^^xsd:date${text.includes('T') ? 'Time' : ''}`).join();
  it.each([
    ['with texts to compare', LEAST, '"a", "b"', '10, 9.5, 2e1'],
    ['with numbers that tie', LEAST, '1, 1e0', '"a"'],
    ['with doubles that may be rounded', LEAST, '1.0000001e0, 1.0000002e0', '1.1e0, 1.2e0'],
    ['with a date and a time', LEAST, dates('2020-01-01', '2021-01-01T00:00:00'), dates('2020-02-29', '2020-03-01')],
    ['with a day that does not exist', LEAST, dates('2021-02-29', '2020-01-01'), dates('2021-02-28', '2020-01-01')],
    [
      'with and without a time zone',
      LEAST,
      dates('2020-01-01T00:00:00Z', '2020-01-01T01:00:00'),
      dates('2020-01-01T00:00:00Z', '2020-01-01T01:00:00+02:00'),
    ],
    ['whose tag may have another case', 'SELECT ?x { $U :t ?x FILTER(LANG(?x) = "en-gb") }', '"a"@en-GB', '"a"@en'],
    ['that two alternatives lead to', 'SELECT (COUNT(*) AS ?x) { $U :t|:u ?y }', '1 ; :u 1', '1 ; :u 2'],
    ['whose LIMIT has to choose', 'SELECT ?x { $U :t ?x } LIMIT 1', '1, 2', '1'],
    [
      'with a large cross product',
      'SELECT (COUNT(*) AS ?x) { $U :t ?a, ?b, ?c }',
      [...Array(30).keys()].join(),
      '1, 2',
    ],
  ])('%s', async (_, text, open, plain) => {
    const uris = ['first', 'open', 'last'].map((name) => EX + name);
    const facetOf = await entityWith(memoryStore(`:first :t ${plain} . :open :t ${open} .`), WITH_PARTS);
    const { values } = await (await facetOf(text, false)).build(uris);
    expect(await (await facetOf(text, true)).build(uris)).toEqual({ values, asked: [`${EX}open`] });
  });
});

describe('under a generated CONSTRUCT', () => {
  const start = (entity = {}, facet = {}) =>
    project({
      data: ':one a :Thing ; :part [ :name "Wheel" ; :weight 3 ] .',
      shapes: `${thing('sh:path :part ; sh:node :Part')} :Part sh:property [ sh:path :name ] .`,
      files: {
        'name.sparql.njk': 'SELECT ?name { <{{ uri }}> :part/:name ?name }',
        'weight.sparql.njk': 'SELECT ?weight { <{{ uri }}> :part/:weight ?weight }',
      },
      entity: { facets: [{ body: 'name.sparql.njk', ...facet }, { body: 'weight.sparql.njk' }], ...entity },
    });

  it.each([
    [{}, {}, ['local', 'values']],
    [{}, { batch: false }, ['single', 'values']],
    [{ batch: false }, {}, ['single', 'single']],
  ])('a preview shows each query and its form (entity %j, facet %j)', async (entity, facet, forms) => {
    const { document, queries } = await (await start(entity, facet)).orchestrator.preview(`${EX}one`);
    expect(document.facets).toEqual({ name: 'Wheel', weight: 3 });
    expect(queries.slice(-2)).toMatchObject(
      forms.map((form) => ({ form, query: expect.stringContaining(`<${EX}one>`) })),
    );
  });
});
