import jsonld from 'jsonld';
import { describe, expect, it } from 'vitest';
import { faultyStore } from '../support/http.js';
import { EX, project, thing, things } from '../support/project.js';
import { describeLabels } from './labels.js';

async function editableStore() {
  const store = await faultyStore('');
  return { sparql: { url: store.url }, setData: (turtle) => store.update(`CLEAR ALL ; INSERT DATA { ${turtle} }`) };
}

describe('labels in the embedded index', () =>
  describeLabels({}, editableStore, Number(process.env.PROPERTY_RUNS ?? 40)));

const IRIS = thing('sh:path :theme ; sh:nodeKind sh:IRI ; sh:maxCount 1');

it.each([
  [['nl', 'fr', 'en'], ':name "b"@fr, "a"@fr, "e"@en-GB ; rdfs:label "x"@fr, "plain"', { nl: 'a', fr: 'a', en: 'e' }],
  [['nl', 'fr'], ':name "plain", "e"@en ; rdfs:label "second"@fr', { nl: 'second', fr: 'second' }],
  [['nl'], ':name "plain", "e"@en, ""@nl', { nl: 'plain' }],
  [['nl'], ':name "d"@de, "e"@en', { nl: 'e' }],
  [['nl'], ':name "s"@sv, "d"@de', { nl: 'd' }],
  [undefined, ':name "d"@de, "e"@en', { '@none': 'e', de: 'd', en: 'e' }],
  [['en'], ':name "first"@en-GB ; rdfs:label "second"@en', { en: 'first' }],
  [['pt', 'pt-BR'], ':name "br"@pt-BR, "pt"@pt-PT', { pt: 'pt', 'pt-br': 'br' }],
  [['nl'], ':name :notText', undefined],
])('for readers of %j, labels %s as %j', async (languages, facts, label) => {
  const entity = { languages, fields: { theme: { label: [':name', 'rdfs:label'] } } };
  const { fields } = await project({ shapes: IRIS, data: `:a a :Thing ; :theme :x . :x ${facts} .`, entity });
  expect((await fields('a')).theme).toEqual({ '@id': `${EX}x`, label });
});

it('gives a shaped `label` its prefix, and adds no triple to the JSON-LD', async () => {
  const shapes = `${thing('sh:path rdfs:label', 'sh:path :theme ; sh:node :Named')} :Named sh:property [ sh:path rdfs:label ] .`;
  const data = ':a a :Thing ; rdfs:label "A" ; :theme :x . :x rdfs:label "X"@en ; :up :y . :y rdfs:label "Y" .';
  const entity = { languages: ['fr'], fields: { theme: { label: 'rdfs:label', ancestors: ':up' } } };
  const { orchestrator } = await project({ shapes, data, entity });
  const { _orchestrator, ...document } = (await orchestrator.preview(`${EX}a`)).document;
  expect(document).toMatchObject({
    label: [{ '@value': 'A' }],
    theme: [{ label: { fr: 'X' }, rdfs_label: [{ '@value': 'X' }] }],
  });
  const triples = String(await jsonld.toRDF(document, { format: 'application/n-quads' }));
  expect(
    triples
      .replace(/<[^>]*[/#]|>/g, '')
      .trim()
      .split(' .\n')
      .sort(),
  ).toEqual(['a label "A"', 'a theme x', 'a type Thing', 'x label "X"@en .']);
});

it('orders blank values by their parents, whatever the order of the store', async () => {
  const data = ':a a :Thing ; :theme [ :up :x ], [ :up :y ] . :b a :Thing ; :theme [ :up :y ], [ :up :x ] .';
  const { fields } = await project({
    shapes: thing('sh:path :theme'),
    data,
    entity: { fields: { theme: { ancestors: ':up' } } },
  });
  for (const name of ['a', 'b'])
    expect((await fields(name)).theme.flatMap(({ parents }) => parents)).toEqual([`${EX}x`, `${EX}y`]);
});

it('reads labels from another store, and only within `graphs`', async () => {
  const { fields } = await project({
    shapes: IRIS,
    data: ':open { :a a :Thing ; :theme :x . :x :name "Wrong store" }',
    files: { 'words.trig': ':open { :x :name "Open" } :closed { :x :name "Draft" ; :up :hidden }' },
    config: { stores: { words: { files: ['words.trig'] } } },
    entity: { graphs: [`${EX}open`], fields: { theme: { label: ':name', ancestors: ':up', store: 'words' } } },
  });
  expect((await fields('a')).theme).toEqual({ '@id': `${EX}x`, label: { '@none': 'Open' } });
});

it('asks once for each level of a batch', async () => {
  const links = Array.from(
    { length: 150 },
    (_, i) => `:t${i} :theme :c${i} . :c${i} :up :p${i % 3} . :p${i % 3} :up :top .`,
  );
  const store = await faultyStore(things(150) + links.join(''));
  const entity = { fields: { theme: { label: ':name', ancestors: ':up' } } };
  const { orchestrator } = await project({ shapes: IRIS, config: { sparql: { url: store.url } }, entity });
  expect((await orchestrator.indexAll()).counts.written).toBe(150);
  expect(store.queries.filter((query) => query.includes(`${EX}up>`))).toHaveLength(3);
});

it.each([
  ['levels', (i) => `:c${i} :up :c${i + 1} .`, 100],
  ['ancestors', (i) => `:c0 :up :c${i + 1} .`, 1000],
])('takes the stated number of %s, and fails only the document that has more', async (_, link, most) => {
  const data = `:a a :Thing ; :theme :c0 . :b a :Thing ; :theme :below . :below :up :c0 . ${Array.from({ length: most }, (_, i) => link(i)).join('')}`;
  const { orchestrator } = await project({ shapes: IRIS, data, entity: { fields: { theme: { ancestors: ':up' } } } });
  expect(await orchestrator.indexAll()).toMatchObject({
    counts: { written: 1 },
    failures: [{ key: `${EX}b`, code: 'document_too_large' }],
  });
});
