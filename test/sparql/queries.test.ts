import { expect, it } from 'vitest';
import { compileSelect } from '../../src/sparql/queries.js';
import { compileSelection } from '../../src/sparql/selection.js';
import { EX, memoryStore, query, templateOf } from './support.js';

const store = memoryStore('');
const file = 'query.sparql.njk';

it.each([
  ['a syntax error', 'SELECT ?x {\n  <{{ uri }}> ?p ?x\n  FILTER(?x > )\n}', 3, /unexpected \)/, /Correct/],
  ['a missing brace', 'SELECT ?x {\n  <{{ uri }}> ?p ?x\n', 2, /ends too early/, /Correct/],
  ['an unknown prefix', 'SELECT ?x {\n\n  <{{ uri }}> dct:title ?x }', 3, /dct/, /Correct/],
  ['another kind of query', '# SELECT\nASK { <{{ uri }}> ?p ?x }', 2, /not a SELECT/, /Write a SELECT/],
  ['an update', 'DELETE WHERE { <{{ uri }}> ?p ?x }', 1, /not a SELECT/, /Write a SELECT/],
])('refuses %s at start', async (_, text, line, message, remedy) => {
  await expect(compileSelect(templateOf(text), { store, batch: true })).rejects.toMatchObject({
    code: 'query_invalid',
    file,
    line,
    message: expect.stringMatching(message),
    remedy: expect.stringMatching(remedy),
  });
});

it('refuses a select without its key', async () => {
  const compiling = compileSelection(templateOf('\nSELECT ?s { ?s ?p ?o }'), 'uri', { store, pageSize: 1 });
  await expect(compiling).rejects.toMatchObject({
    file,
    line: 2,
    remedy: expect.stringContaining('select_query_param'),
  });
});

it.each([
  ['SERVICE', 'SELECT ?x { SERVICE <urn:x:other> { $U ?p ?x } }'],
  ['FROM', 'SELECT ?x { { SELECT ?x FROM :secret { $U ?p ?x } } }'],
])('refuses a %s that could read outside `graphs`', async (word, text) => {
  const error = await compileSelect(query(text), { store, graphs: [`${EX}open`], batch: true }).catch((found) => found);
  expect(error).toMatchObject({ code: 'query_invalid', file });
  expect(error.message + error.remedy).toContain(`${word} could read outside`);
});

it.each([
  ['SELECT ?x FROM $U { ?x ?p ?o }', /FROM/],
  ['SELECT ?orchestrator_key { $U ?p ?orchestrator_key }', /starts with/],
  ['SELECT ?x { <{{ uri | lower }}> ?p ?x }', /uri/i],
  ['SELECT ?x { $U ?p ?o LATERAL { ?o ?q ?x } }', /not SPARQL 1.1/],
])('asks %s for one URI at a time, and says why', async (text, reason) => {
  const { batched } = await compileSelect(query(text), { store, batch: true });
  expect(batched.batching).toMatchObject({ form: 'single', reason: expect.stringMatching(reason) });
});
