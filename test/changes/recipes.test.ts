import { expect, it } from 'vitest';
import { RDF_TYPE, XSD } from '../../src/rdf/vocabulary.js';
import { faultyStore } from '../support/http.js';
import { EX } from '../support/project.js';
import { block, CATALOGUE, catalogue, eventually, TOKEN } from './recipes-support.js';

it('follows deltas in the shape that the delta-notifier sends', async () => {
  const store = await faultyStore(`:public { ${CATALOGUE} }`);
  const { service, found } = await catalogue(store.url, { entity: { graphs: [`${EX}public`] } });
  const send = (body?) =>
    fetch(`${service}/changes?wait=true`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify(body),
    });
  const uri = (name) => ({ type: 'uri', value: name === 'a' ? RDF_TYPE : EX + name });
  const text = (value, rest = {}) => ({ value, ...rest, type: 'literal' });
  const triple = (subject, predicate, object) => ({ subject: uri(subject), predicate: uri(predicate), object });
  const quad = (subject, predicate, object) => ({ ...triple(subject, predicate, object), graph: uri('public') });

  // A grace period bundles the change sets of several updates.
  store.update(`DELETE DATA { GRAPH :public { :agency :name "Waterworks" } } ;
    INSERT DATA { GRAPH :public { :agency :name "Hydrology" . :roads :note "Wegen"@nl, 7 } }`);
  const notes = [text('Wegen', { 'xml:lang': 'nl' }), text('7', { datatype: `${XSD}integer` })];
  await send([
    { inserts: [], deletes: [quad('agency', 'name', text('Waterworks'))] },
    { inserts: [quad('agency', 'name', text('Hydrology'))], deletes: [] },
    { inserts: notes.map((note) => quad('roads', 'note', note)), deletes: [] },
  ]);
  expect(await found('Hydrology')).toEqual(['lakes', 'rivers']);
  expect(await found('Wegen')).toEqual(['roads']);

  // Older stacks leave the graph out.
  store.update('DELETE DATA { GRAPH :public { :rivers a :Thing } }');
  await send([{ inserts: [], deletes: [triple('rivers', 'a', uri('Thing'))] }]);
  expect(await found()).toEqual(['lakes', 'roads']);

  const genesis = { delta: { inserts: [{ s: `${EX}lakes`, p: `${EX}name`, o: 'Lakes' }], deletes: [] } };
  expect([(await send(genesis)).status, (await send()).status]).toEqual([400, 400]);
});

it("polls a history that is written out as triples with the terms of GraphDB's plugin", async () => {
  const store = await faultyStore(CATALOGUE);
  const { orchestrator, found } = await catalogue(store.url, {
    files: { 'history.sparql.njk': block('history.sparql.njk') },
    config: { changes: { polls: [{ query: 'history.sparql.njk', every: 50 }] } },
  });
  await orchestrator.follow();
  const entry = (subject) =>
    `[] a hist:history ; hist:timestamp "${new Date().toISOString()}"^^xsd:dateTime ; hist:subject ${subject} .`;
  store.update(`PREFIX hist: <http://www.ontotext.com/at/>
    DELETE WHERE { :rivers ?p ?o } ; INSERT DATA { ${entry('[]')} ${entry(':rivers')} }`);
  await eventually(found).toEqual(['lakes', 'roads']);
});
