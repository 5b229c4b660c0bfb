import { describe, expect, it } from 'vitest';
import { EX } from '../support/project.js';
import { times, withData } from './support.js';

const CATALOGUE = `
  :catalog a dcat:Catalog ; dcat:dataset ${times(12, (i) => `:d${i}`).replaceAll('\n', ', ')} .
  ${times(3, (i) => `:org${i} a foaf:Agent ; foaf:name "Office ${i}" .`)}
  :water skos:prefLabel "Water"@en .
  :t0 skos:prefLabel "Rivers"@en ; skos:broader :water . :t1 skos:prefLabel "Air"@en .
  ${times(
    12,
    (i) => `:r${i} a dcat:CatalogRecord ; foaf:primaryTopic :d${i} .
      :d${i} a dcat:Dataset ; dcterms:title "Measurements ${i}"@en-GB, "Mesures ${i}"@fr, "Relevés ${i}"@fr ;
        dcterms:issued "${2010 + i}-05-17" ; :rows "${i * 7}" ; :zipCode "${1000 + i}" ; :open "true" ;
        dcterms:publisher :org${i % 3} ; dcat:theme :t${i % 2} ; dcterms:accrualPeriodicity :every${i % 2} ;
        :place [ :wkt "POINT(4.${i} 50.1)" ; :area "POLYGON((0 0, ${i + 1} 0, 1 1, 0 0))" ] ;
        dcat:distribution :f${i}a, :f${i}b .
      :f${i}a a dcat:Distribution ; dcterms:format :csv ; dcterms:language :french ; dcterms:title "Table ${i}" .
      :f${i}b a dcat:Distribution ; dcterms:format :pdf ; dcterms:language :dutch ; dcterms:title "Report ${i}" .`,
  )}`;

const properties = (...paths: string[]): string => paths.map((path) => `; sh:property [ sh:path ${path} ]`).join(' ');

describe('a catalogue', () => {
  it('gets shapes and fields for its datasets, which index without a warning', async () => {
    const project = withData(CATALOGUE);
    const { entities, classes, notes } = await project.run();
    expect(classes.map(({ name, instances, partOf }) => [name, instances, partOf])).toEqual([
      ['dcat:Dataset', 12, undefined],
      ['dcat:Distribution', 24, 'dcat:Dataset'],
      ['dcat:CatalogRecord', 12, undefined],
      ['foaf:Agent', 3, undefined],
      ['dcat:Catalog', 1, undefined],
    ]);
    expect(entities[0]?.languages).toEqual(['fr', 'en']);
    expect(entities[0]?.fields).toEqual({
      title: { sort: true, suggest: true },
      issued: { as: 'date', facet: true },
      rows: { as: 'number' },
      open: { as: 'boolean' },
      publisher: { label: ['foaf:name'] },
      theme: { label: ['skos:prefLabel'], ancestors: 'skos:broader' },
      accrualPeriodicity: { facet: true },
      'place.wkt': { as: 'geo_point' },
      'place.area': { as: 'geo_shape' },
      distribution: { nested: true },
      'distribution.format': { facet: true },
    });
    expect(notes.join()).toContain('show every property');
    expect(project.read('shapes.ttl')).toContain('[ sh:path dcterms:publisher ; sh:nodeKind sh:IRI ; sh:maxCount 1 ]');
    expect(project.listing()).toEqual(['config.yaml', 'data.ttl', 'shapes.ttl']);

    const { orchestrator, report } = await project.index();
    expect([report.counts.written, report.warnings]).toEqual([12, []]);
    const { total, facets } = await orchestrator.search({ q: entities[0]?.word, filter: { issued: '2010..2012' } });
    expect(total).toBe(3);
    expect(facets.publisher?.map(({ label }) => label)).toEqual(['Office 0', 'Office 1', 'Office 2']);
    expect(facets.theme?.[0]).toEqual({ value: `${EX}water`, label: 'Water', count: 2 });
  });

  it('has loose shapes tightened, and their empty levels cut off', async () => {
    const shapes = `
      :D sh:targetClass dcat:Dataset
        ${properties('dcterms:title', 'dcterms:issued', ':zipCode', 'dcterms:accrualPeriodicity ; sh:class :Frequency')}
        ${properties('dcat:distribution ; sh:class dcat:Distribution')} .
      :F sh:targetClass dcat:Distribution ${properties('dcat:accessService ; sh:node :S', 'dcterms:title')} .
      :S a sh:NodeShape ${properties('dcterms:title')} .`;
    const project = withData(CATALOGUE, { shapes });
    expect((await project.run()).entities[0]?.fields).toEqual({
      title: { as: 'language_map', sort: true, suggest: true },
      issued: { as: 'date', facet: true },
      zipCode: { as: 'text' },
      accrualPeriodicity: { as: 'iri', facet: true },
      'distribution.title': { as: 'text' },
    });
    expect(project.read('config.yaml')).toMatch(/shacl: given.ttl .*\n +shape: ":D"\n.*\n +max_depth: 1 /);
    expect(project.listing()).toEqual(['config.yaml', 'data.ttl', 'given.ttl']);
  });

  it('gets a select where the shape has no name, or targets more than the class', async () => {
    const shapes = `[] sh:targetClass dcat:Dataset, dcat:Distribution ${properties('dcterms:title')} .`;
    const project = withData(CATALOGUE, { shapes });
    await project.run();
    expect(project.listing()).toContain('dataset.sparql.njk');
    expect((await project.index()).report.counts.written).toBe(12);
  });

  it('gives an entity for each class, however it is named', async () => {
    const classes = [
      'dataset',
      'foaf:Agent',
      '<http://www.w3.org/ns/dcat#Catalog>',
      'http://www.w3.org/ns/dcat#Dataset',
    ];
    const project = withData(CATALOGUE, { classes });
    expect((await project.run()).entities.map(({ name }) => name)).toEqual(['dataset', 'agent', 'catalog']);
    expect((await project.index()).report.counts.written).toBe(16);
  });
});

describe('a hierarchy', () => {
  const up = (property: string): string => `:b ${property} :a . :c ${property} :b, :d . :d ${property} :a .`;
  it.each([
    ['skos:Concept', up('skos:broader'), 'broader', 'skos:broader'],
    [
      'owl:Class',
      `${up('rdfs:subClassOf')} :c rdfs:subClassOf [ a owl:Restriction ] .`,
      'subClassOf',
      'rdfs:subClassOf',
    ],
    [':Place', up('dcterms:isPartOf'), 'isPartOf', 'dcterms:isPartOf'],
    [
      'skos:Concept',
      ':a skos:narrower :b, :d . :b skos:narrower :c . :d skos:narrower :c .',
      'parent',
      '^skos:narrower',
    ],
    [
      'skos:Concept',
      ':b skos:broader :a . :d skos:broader :a . :c skos:broader :b . :d skos:narrower :c .',
      'broader',
      'skos:broader|^skos:narrower',
    ],
  ])('of %s can be browsed: %s', async (type, links, facet, ancestors) => {
    const nodes = [...'abcd'].map((name) => `:${name} a ${type} ; rdfs:label "${name}" ; skos:related :a, :c .`);
    const project = withData(nodes.join('\n') + links);
    const { fields } = (await project.run()).entities[0] ?? {};
    expect(Object.values(fields ?? {}).flatMap((options) => options.ancestors ?? [])).toEqual([ancestors]);
    expect(fields?.related).toEqual({ label: ['rdfs:label'], facet: false });
    const { facets } = await (await project.index()).orchestrator.search({});
    expect(facets).toEqual({ [facet]: [{ value: `${EX}a`, label: 'a', count: 3 }] });
  });
});

it('takes its keys from the model, and labels from SKOS-XL, and keeps the order of lists', async () => {
  const project = withData(`
    ${times(4, (i) => `:b${i} a :Book ; skos:prefLabel "B${i}"@en ; :prefLabel "b${i}"@en .`)}
    ${times(4, (i) => `:b${i} :authors ("Z" "Y" "X") ; :genre :g${i % 2} .`)}
    ${times(2, (i) => `:g${i} skosxl:prefLabel :l${i} . :l${i} skosxl:literalForm "Genre ${i}"@en .`)}`);
  expect((await project.run()).entities[0]?.fields).toEqual({
    skos_prefLabel: { sort: true, suggest: true },
    genre: { label: ['skosxl:prefLabel/skosxl:literalForm'] },
  });
  const { document } = await (await project.index()).orchestrator.preview(`${EX}b0`);
  expect(document).toMatchObject({ authors: ['Z', 'Y', 'X'], genre: { label: { en: 'Genre 0' } } });
});

it('samples all over a large class, finds its rarest property, and limits only what it saw often', async () => {
  const language = (i: number): string => (i < 1300 || i >= 1700 ? 'en' : 'sv');
  const project = withData(`
    ${times(3000, (i) => `:t${i} a :Thing ; :name "Thing ${i}"@${language(i)} ; :size ${i} .`)}
    :t1500 :rare 1 .`);
  const [entity] = (await project.run()).entities;
  expect(entity?.sampled).toBeLessThan(1200);
  expect(entity?.languages).toEqual(['en', 'sv']);
  expect(project.read('shapes.ttl')).toContain('[ sh:path :rare ; sh:datatype xsd:integer ]');
  expect(project.read('shapes.ttl')).toContain('[ sh:path :size ; sh:datatype xsd:integer ; sh:maxCount 1 ]');
});

it('finds every property of an instance with more values than one answer takes', async () => {
  const project = withData(
    `:hub a :Thing ; :name "Hub" . ${times(9500, (i) => `:hub :number ${i} .`)} :hub :last true ; :part [ :size [ :cm 1 ] ] .`,
  );
  const { notes } = await project.run();
  const paths = project.read('shapes.ttl').match(/(?<=sh:path )\S+/g);
  expect(paths).toEqual([':last', ':name', ':number', ':part', ':size', ':cm']);
  expect(notes.join()).toContain('may lack a property that only few of its parts have');
});

it('labels links among literals and blank nodes, and takes times without seconds for dates', async () => {
  const project = withData(
    `${times(
      3,
      (i) => `:k${i} a owl:Class ; :author :ann, "Anon ${i}" ; :ends "2024-01-0${i + 1}T22:00"^^xsd:dateTime ;
        :start "2024-01-0${i + 1}T20:00" ; rdfs:subClassOf :top, [ owl:onProperty :p ], [ owl:onProperty :q ] .`,
    )} :top rdfs:label "Top" . :ann :brandName "Z" ; :legalName "Ann" .`,
  );
  const { entities, notes } = await project.run();
  expect(entities[0]?.fields).toMatchObject({
    author: { label: [':legalName'] },
    subClassOf: { label: ['rdfs:label'], ancestors: 'rdfs:subClassOf' },
    start: { as: 'date' },
    ends: { as: 'date' },
  });
  expect(notes.join()).toContain('do not follow subClassOf');
});

describe('the title', () => {
  const things = (type: string, pattern: string): string =>
    times(
      2,
      (i) => `:${type}${i} a :${type} ; ${pattern.replaceAll('#', type + i).replace('@', i ? 'ant' : 'Zebra')} .`,
    );
  const XL = things('Xl', 'skosxl:prefLabel :t# . :t# skosxl:literalForm "@"');

  it('may be a node, and is no second name', async () => {
    const data = [
      XL,
      things('Crm', ':P102_has_title [ :P190_has_symbolic_content "@" ]'),
      things('Link', ':P102_has_title :t# . :t# rdfs:label "@"'),
      things('Firm', ':brandName "x#" ; :legalName "@"'),
      things('Person', ':nickname "@" ; :surname "@"'),
    ];
    const project = withData(data.join('\n'), { classes: ['Xl', 'Crm', 'Link', 'Firm', 'Person'] });
    const title = { sort: true, suggest: true };
    expect((await project.run()).entities.map(({ fields }) => fields)).toEqual([
      { 'prefLabel.literalForm': title },
      { 'P102_has_title.P190_has_symbolic_content': title },
      { P102_has_title: { label: ['rdfs:label'], facet: false, ...title } },
      { legalName: title },
      {},
    ]);
  });

  it('sorts by a label where the shapes do not show its text', async () => {
    const shapes = `:S sh:targetClass :Xl ${properties('skosxl:prefLabel ; sh:nodeKind sh:IRI')} .`;
    const project = withData(XL, { shapes });
    expect((await project.run()).entities[0]?.word).toBe('ant');
    const { hits } = await (await project.index()).orchestrator.search({ sort: 'prefLabel' });
    expect(hits.map(({ id }) => id)).toEqual([`${EX}Xl1`, `${EX}Xl0`]);
  });
});
