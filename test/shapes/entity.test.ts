import { describe, expect, it } from 'vitest';
import { EX, NAMED_THING, project, startError, thing } from '../support/project.js';

const TEXT = 'sh:datatype xsd:string ; sh:maxCount 1';
const TWO = `${NAMED_THING} :OtherShape sh:targetClass :Other ; sh:property [ sh:path :mail ; ${TEXT} ] .`;
const BOTH = ':a a :Thing, :Other ; :name "A" ; :mail "m" . :b a :Other ; :name "B" ; :mail "n" .';
const selecting = (where) => ({
  entity: { select: 's.sparql.njk' },
  files: { 's.sparql.njk': `SELECT ?uri { ${where} }` },
});

describe('the root shape', () => {
  it('is the one that `shape` names', async () => {
    const { fields } = await project({ shapes: TWO, data: BOTH, entity: { shape: ':OtherShape' } });
    expect(await fields('a')).toEqual({ mail: 'm' });
  });

  it("is else that of the select's class", async () => {
    const { fields } = await project({
      shapes: TWO,
      data: BOTH,
      ...selecting('?uri a :Thing MINUS { ?uri a :Other ; :x 1 }'),
    });
    expect(await fields('a')).toEqual({ name: 'A' });
  });

  it("is else that of each node's types", async () => {
    const { fields } = await project({ shapes: TWO, data: BOTH, ...selecting('?uri :name ?name') });
    expect([await fields('a'), await fields('b')]).toEqual([{ name: 'A', mail: 'm' }, { mail: 'n' }]);
  });

  it('is else the one that no other refers to', async () => {
    const shapes = `${TWO} :ThingShape sh:property [ sh:path :p ; sh:class :Other ], [ sh:path :q ; sh:class :Thing ] .`;
    const { orchestrator, found } = await project({ shapes, data: BOTH });
    await orchestrator.indexAll();
    expect(await found()).toEqual(['a']);
  });

  it('or the error lists the candidates', async () => {
    expect((await startError({ shapes: TWO })).message).toContain(`${EX}ThingShape, ${EX}OtherShape`);
  });
});

it.each([
  [thing('\nsh:path "name"'), 'shape_invalid', 'shapes.ttl:2: This sh:path is not'],
  [thing('sh:path :p ;\n\nsh:maxCount "one" ;\nsh:name "p"'), 'shape_invalid', 'shapes.ttl:3: This sh:maxCount'],
  [thing('sh:path :p ;\nsh:datatype "xsd:string"'), 'shape_invalid', 'shapes.ttl:2: This sh:datatype is a string'],
  [thing('sh:path :p ;\nsh:node :Misspelt'), 'shape_invalid', `shapes.ttl:2: sh:node names ${EX}Misspelt`],
  [thing('sh:path :p ;\nsh:or :A'), 'shape_invalid', 'shapes.ttl:2: This sh:or is not a list'],
  [`${NAMED_THING}\n:ThingShape sh:node :Bsae .`, 'shape_invalid', 'shapes.ttl:2: sh:node names'],
  [thing('sh:path :p ;\nsh:nodeKind sh:Iri'), 'shape_invalid', 'shapes.ttl:2: http://www.w3.org/ns/shacl#Iri is not'],
  [':S a sh:NodeShape .', 'shape_invalid', 'has a target'],
  [':a :b :c .', 'shape_invalid', 'no node shape'],
  ['\n\n:S a shh:NodeShape .', 'rdf_invalid', 'shapes.ttl:3'],
])('reports the wrong shapes %j at start', async (shapes, code, message) => {
  expect(await startError({ shapes })).toMatchObject({
    code,
    line: expect.any(Number),
    message: expect.stringContaining(message),
  });
});

it.each([
  [
    'shapes.jsonld',
    JSON.stringify({
      '@context': { sh: 'http://www.w3.org/ns/shacl#' },
      '@id': `${EX}S`,
      'sh:targetClass': { '@id': `${EX}Thing` },
      'sh:property': { 'sh:path': { '@id': `${EX}name` } },
    }),
  ],
  [
    'shapes.rdf',
    `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:sh="http://www.w3.org/ns/shacl#"><sh:NodeShape rdf:about="${EX}S"><sh:targetClass rdf:resource="${EX}Thing"/><sh:property rdf:parseType="Resource"><sh:path rdf:resource="${EX}name"/></sh:property></sh:NodeShape></rdf:RDF>`,
  ],
])('reads %s', async (name, text) => {
  const { fields } = await project({ data: BOTH, files: { [name]: text }, entity: { shacl: name } });
  expect(await fields('a')).toEqual({ name: [{ '@value': 'A' }] });
});

it('selects every kind of target, and instances of subclasses', async () => {
  const shapes = `${NAMED_THING} :ThingShape sh:targetNode :c ; sh:targetSubjectsOf :from ; sh:targetObjectsOf :to .`;
  const data =
    ':a a :Thing . :b a :Sub . :Sub rdfs:subClassOf :Mid . :Mid rdfs:subClassOf :Thing . :d :from 1 . :x :to :e .';
  const { orchestrator, found } = await project({ shapes, data });
  await orchestrator.indexAll();
  expect(await found()).toEqual(['a', 'b', 'c', 'd', 'e']);
});

describe('the generated CONSTRUCT', () => {
  it("asks no node for the properties of another node's shape", async () => {
    const { orchestrator } = await project({
      shapes: `${thing('sh:path :catalog ; sh:node :C', 'sh:path :part ; sh:node :F')} :C sh:property [ sh:path :name ] . :F sh:property [ sh:path :member ] .`,
      data: ':a a :Thing ; :catalog :c . :c :name "C" ; :member :a, :b .',
    });
    expect((await orchestrator.preview(`${EX}a`)).warnings).toEqual([]);
  });

  it('fetches a list that is one of the alternatives, and warns of one that the shapes rule out', async () => {
    const { orchestrator } = await project({
      shapes: `${NAMED_THING} ${thing('sh:path :by ; sh:or ( [ sh:class :Thing ] [ sh:class rdf:List ] )', 'sh:path :to ; sh:class :Thing')}`,
      data: ':a a :Thing ; :by ( :z :y ) ; :to ( :z ) . :z a :Thing ; :name "Z" . :y a :Thing ; :name "Y" .',
    });
    expect(await orchestrator.preview(`${EX}a`)).toMatchObject({
      document: { by: [{ name: 'Z' }, { name: 'Y' }] },
      warnings: [{ message: expect.stringMatching(/^to has a blank node.*declare it/) }],
    });
  });
});

describe('validation', () => {
  const shapes = `${thing('sh:path :name ; sh:minCount 1', 'sh:path :size ; sh:datatype xsd:positiveInteger', 'sh:path :part ; sh:class :Part', 'sh:path :note ; sh:minCount 1 ; sh:severity sh:Info')}
    :PartShape sh:targetClass :Part ; sh:property [ sh:path :code ; sh:pattern "^P" ], [ sh:path :of ; sh:class :Kind ] .`;
  const many = Array.from({ length: 60 }, (_, i) => `:n${i} a :Thing ; :name "N" ; :note 1 ; :part :bad .`).join(' ');
  const data = `:ok a :Thing ; :name "A" ; :size "3"^^xsd:positiveInteger ; :part [ a :Part ; :code "P1" ; :of :k ] . :k a :Kind .
    :nameless a :Thing ; :note 1 . :zero a :Thing ; :name "Z" ; :note 1 ; :size 0 . :bad a :Part ; :code "X" . ${many}`;

  it('warns and indexes', async () => {
    const { orchestrator } = await project({ shapes, data, entity: { validate: 'warn', max_depth: 1 } });
    const { counts, warnings } = await orchestrator.indexAll();
    expect(counts).toMatchObject({ written: 63, failed: 0 });
    expect(Object.fromEntries(warnings.map(({ message, count }) => [message, count]))).toEqual({
      [`<${EX}code> breaks sh:pattern.`]: 60,
      [`<${EX}name> breaks sh:minCount.`]: 1,
      [`<${EX}note> breaks sh:minCount.`]: 1,
      [`<${EX}size> breaks sh:minInclusive.`]: 1,
    });
  });

  it('rejects violations only', async () => {
    const { orchestrator, found } = await project({ shapes, data, entity: { validate: 'reject', max_depth: 1 } });
    const report = await orchestrator.indexAll();
    expect(report).toMatchObject({ status: 'partial', counts: { failed: 62 } });
    expect(report.failures[0]).toMatchObject({
      code: 'validation_failed',
      message: expect.stringContaining(`At ${EX}bad`),
    });
    expect(await found()).toEqual(['ok']);
  });

  const NAMED =
    ':Named sh:property [ sh:path :name ; sh:minCount 1 ] . :Mailed sh:property [ sh:path :mail ; sh:minCount 1 ] .';
  it.each([
    ['sh:or ( [ sh:node :Named ] [ sh:node :Mailed ] )', '[ :name "N" ]', '[ :other 1 ]'],
    ['sh:or ( :Named :Mailed )', '[ :mail "m" ]', '[ :other 1 ]'],
    [
      'sh:node :Named, :ThingShape',
      '[ :name 1 ; :p [ :name 2 ; :p [ :name 3 ; :p [ :name 4 ] ] ] ]',
      '[ :name 1 ; :p [ :p 1 ] ]',
    ],
    ['sh:or ( :ThingShape :Named )', ':good', undefined],
    ['sh:qualifiedValueShape :Named ; sh:qualifiedMinCount 1', '[ :name "N" ]', '"text"'],
    ['sh:class :Agent', '[ a :Club ] . :Club rdfs:subClassOf :Org . :Org rdfs:subClassOf :Agent', '[ a :Other ]'],
    [
      'sh:or ( [ sh:datatype xsd:int ] [ sh:datatype xsd:dateTimeStamp ] )',
      '"1"^^xsd:int, "2020-01-01T00:00:00Z"^^xsd:dateTimeStamp',
      ':b',
    ],
  ])('takes what conforms to %s, and no more', async (constraints, good, bad) => {
    const { orchestrator, found } = await project({
      shapes: thing(`sh:path :p ; ${constraints}`) + NAMED,
      data: `:good a :Thing ; :p ${good} . ${bad ? `:bad a :Thing ; :p ${bad} .` : ''}`,
      entity: { validate: 'reject' },
    });
    expect((await orchestrator.indexAll()).failures.map(({ code }) => code)).toEqual(bad ? ['validation_failed'] : []);
    expect(await found()).toEqual(['good']);
  });

  it('refuses sh:sparql at start', async () => {
    const error = await startError({
      shapes: `${NAMED_THING}\n:ThingShape sh:sparql [] .`,
      entity: { validate: 'warn' },
    });
    expect(error).toMatchObject({ code: 'shape_invalid', line: 2 });
  });
});

it('writes the URL of `context` instead of the inline one', async () => {
  const { orchestrator } = await project({ data: BOTH, entity: { context: 'https://example.org/context.json' } });
  expect((await orchestrator.preview(`${EX}a`)).document?.['@context']).toBe('https://example.org/context.json');
});
