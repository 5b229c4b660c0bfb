import { describe, expect, it } from 'vitest';
import { EX, folderWith, thing } from '../support/project.js';
import { parseTurtle, shaperFor } from '../support/shaping.js';

const XSD = 'http://www.w3.org/2001/XMLSchema#';
const OTHERS = `
  :Person a sh:NodeShape ; sh:targetClass :P ; sh:property [ sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1 ] .
  :Firm a sh:NodeShape, rdfs:Class ; sh:property [ sh:path :mail ; sh:datatype xsd:string ; sh:maxCount 1 ] .
  :AnyDate sh:or ( [ sh:datatype xsd:date ] [ sh:datatype xsd:gYear ] ) .`;
const ONE = 'sh:maxCount 1';

async function shaped(shapes, data, maxDepth?) {
  const { shape } = await shaperFor(folderWith().write('shapes.ttl', shapes + OTHERS), maxDepth);
  const {
    node: { '@id': _, ...fields },
    warnings,
    leftOut,
  } = shape(parseTurtle(data));
  return { fields: fields as any, warnings: warnings.map(({ message }) => message), leftOut: [...leftOut] };
}

describe('data that fits its shape', () => {
  it.each([
    ['sh:datatype xsd:integer', '10, 9, 010', [9, 10]],
    [`sh:datatype xsd:long ; ${ONE}`, '9007199254740993', '9007199254740993'],
    [`sh:datatype xsd:decimal ; ${ONE}`, '1.50', 1.5],
    [`sh:datatype xsd:decimal ; ${ONE}`, '0.12345678901234567890123', '0.12345678901234567890123'],
    [`sh:datatype xsd:double ; ${ONE}`, '1.5e300', 1.5e300],
    [`sh:datatype xsd:double ; ${ONE}`, '"INF"^^xsd:double', 'INF'],
    [`sh:datatype xsd:boolean ; ${ONE}`, 'false', false],
    [`sh:datatype xsd:boolean ; ${ONE}`, '1', true],
    [`sh:datatype xsd:integer ; ${ONE}`, '0', 0],
    [`sh:datatype xsd:string ; ${ONE}`, '""', ''],
    ['sh:node :AnyDate', '"2020-05-01+02:00"^^xsd:date, "-0044"^^xsd:gYear', ['-0044', '2020-05-01+02:00']],
    ['sh:datatype rdf:langString', '"b"@en, "a"@en, "c"@FR-be', { en: ['a', 'b'], 'fr-be': ['c'] }],
    ['sh:uniqueLang true', '"a"@en, "b"', { '@none': 'b', en: 'a' }],
    ['sh:languageIn ( "en" )', '"a"@en', { en: ['a'] }],
    ['sh:or ( [ sh:datatype xsd:string ] [ sh:datatype rdf:langString ] )', '"a"', { '@none': ['a'] }],
    ['sh:datatype xsd:anyURI', '"x:y"^^xsd:anyURI', ['x:y']],
    ['sh:nodeKind sh:IRI', ':c, :b', [`${EX}b`, `${EX}c`]],
    [`sh:in ( "x" "y" ) ; ${ONE}`, '"x"', 'x'],
    [`sh:class :P ; ${ONE}`, ':b . :b :name "B" ; :mail "m"', { '@id': `${EX}b`, name: 'B' }],
    [`sh:class :P ; sh:node :Firm ; ${ONE}`, '[ :name "B" ; :mail "m" ]', { mail: 'm' }],
    [
      `sh:class :Unshaped ; ${ONE}`,
      '[ a :Firm, :Other ; :name "B" ; :mail "m" ]',
      { '@type': ['Firm', `${EX}Other`], mail: 'm' },
    ],
    [
      `sh:nodeKind sh:BlankNodeOrIRI ; ${ONE}`,
      '[ a :Firm, :P ; :name "B" ; :mail "m" ]',
      { '@type': ['Firm', 'P'], mail: 'm', name: 'B' },
    ],
    [
      `sh:or ( [ sh:class :P ] [ sh:class :Firm ] ) ; ${ONE}`,
      '[ a :P ; :name "B" ; :mail "m" ]',
      { '@type': ['P'], name: 'B' },
    ],
    ['sh:node :Person', '[ :name "B" ], [ :name "A" ]', [{ name: 'A' }, { name: 'B' }]],
    [
      'sh:nodeKind sh:Literal',
      '"a"@en, 1, "b"',
      [{ '@value': '1', '@type': `${XSD}integer` }, { '@value': 'a', '@language': 'en' }, { '@value': 'b' }],
    ],
    [ONE, ':b . :b a :P ; :name "B"', { '@id': `${EX}b` }],
    ['sh:memberShape [ sh:datatype xsd:integer ]', '( 3 1 3 )', [3, 1, 3]],
    [
      'sh:node [ sh:property [ sh:path ( [ sh:zeroOrMorePath rdf:rest ] rdf:first ) ; sh:node :Person ] ]',
      '( [ :name "B" ] [ :name "A" ] )',
      [{ name: 'B' }, { name: 'A' }],
    ],
    ['sh:datatype xsd:string', '( "b" "a" )', ['b', 'a']],
  ])('%s: %s', async (constraints, objects, json) => {
    const { fields, warnings } = await shaped(thing(`sh:path :p ; ${constraints}`), `:a :p ${objects} .`);
    expect({ fields, warnings }).toEqual({ fields: { p: json }, warnings: [] });
  });
});

describe('data that breaks its shape is kept, with a warning', () => {
  it.each([
    [`sh:datatype xsd:string ; ${ONE}`, '"b", "a"', ['a', 'b'], 'more values'],
    ['sh:uniqueLang true', '"b"@en, "a"@en', { en: ['a', 'b'] }, 'more values'],
    [`sh:class :P ; ${ONE}`, '"X"', { '@value': 'X' }, 'a literal'],
    [`sh:datatype xsd:date ; ${ONE}`, '"1870?"', '1870?', 'another type'],
    [`sh:datatype xsd:date ; ${ONE}`, '"1870-13-01"^^xsd:date', '1870-13-01', 'another type'],
    [`sh:datatype xsd:integer ; ${ONE}`, '1.5', '1.5', 'another type'],
    [`sh:datatype xsd:string ; ${ONE}`, ':b', `${EX}b`, 'another type'],
    [`sh:nodeKind sh:IRI ; ${ONE}`, '"x"', 'x', 'another type'],
    ['sh:datatype rdf:langString', ':b', { '@none': [`${EX}b`] }, 'another type'],
    ['sh:datatype xsd:string', '"a", []', ['a'], 'blank node'],
  ])('%s: %s', async (constraints, objects, json, warning) => {
    const { fields, warnings } = await shaped(thing(`sh:path :p ; ${constraints}`), `:a :p ${objects} .`);
    expect({ fields, warnings }).toEqual({ fields: { p: json }, warnings: [expect.stringContaining(warning)] });
  });
});

describe('keys and paths', () => {
  const text = (path) => `sh:path ${path} ; sh:datatype xsd:string ; ${ONE}`;
  const iri = (path) => `sh:path ${path} ; sh:nodeKind sh:IRI`;

  it('merges property shapes with the same path, and passes over those without one', async () => {
    const shapes = thing('sh:path :p ; sh:datatype xsd:integer', `sh:path :p ; ${ONE}`, 'sh:name "no path"');
    expect((await shaped(shapes, ':a :p 1 .')).fields).toEqual({ p: 1 });
  });

  it('prefixes both properties of a clash, with the usual prefix whatever the file says', async () => {
    const shapes = `PREFIX dc: <http://purl.org/dc/terms/> PREFIX my: <urn:my:> ${thing(
      text('dc:identifier'),
      text('<http://www.w3.org/ns/adms#identifier>'),
      text('my:facets'),
      text('my:a.b'),
      text('my:_id'),
      text('my:constructor'),
    )}`;
    const data =
      ':a <http://purl.org/dc/terms/identifier> "1" ; <http://www.w3.org/ns/adms#identifier> "2" ; <urn:my:facets> "3" ; <urn:my:a.b> "4" ; <urn:my:_id> "5" ; <urn:my:constructor> "6" .';
    expect((await shaped(shapes, data)).fields).toEqual({
      dcterms_identifier: '1',
      adms_identifier: '2',
      my_facets: '3',
      a_b: '4',
      id: '5',
      constructor: '6',
    });
  });

  it('follows inverse, sequence, alternative and repeated paths', async () => {
    const shapes = thing(
      iri('[ sh:inversePath :member ]'),
      iri(':knows'),
      iri('[ sh:inversePath :knows ]'),
      text('( :knows :name )'),
      text('[ sh:alternativePath ( :label :name ) ]'),
      iri('[ sh:oneOrMorePath :knows ]'),
    );
    const data = ':g :member :a . :a :knows :b ; :label "A" . :b :name "B" ; :knows :c . :c :knows :a .';
    expect((await shaped(shapes, data)).fields).toEqual({
      member: [`${EX}g`],
      knows: [`${EX}b`],
      inverse_knows: [`${EX}c`],
      knows_name: 'B',
      label_or_name: 'A',
      all_knows: [`${EX}a`, `${EX}b`, `${EX}c`],
    });
  });

  it('shows only what the shapes allow, and names the rest', async () => {
    const shapes = `${thing(text(':p'), `${text(':off')} ; sh:deactivated true`, 'sh:path :never ; sh:maxCount 0')} :ThingShape sh:node :Person .`;
    const { fields, leftOut } = await shaped(shapes, ':a :p "1" ; :off "2" ; :never "3" ; :secret "4" ; :name "5" .');
    expect({ fields, leftOut }).toEqual({
      fields: { p: '1', name: '5' },
      leftOut: [`${EX}off`, `${EX}never`, `${EX}secret`],
    });
  });
});

describe('nesting', () => {
  const shapes = thing(`sh:path :next ; sh:class :Thing ; ${ONE}`, `sh:path :n ; sh:datatype xsd:integer ; ${ONE}`);

  it('writes an ancestor as a reference', async () => {
    expect((await shaped(shapes, ':a :next :b ; :n 1 . :b :next :a ; :n 2 .')).fields).toEqual({
      n: 1,
      next: { '@id': `${EX}b`, n: 2, next: { '@id': `${EX}a` } },
    });
  });

  it('writes a node past max_depth as a reference', async () => {
    expect((await shaped(shapes, ':a :next :b . :b :next :c ; :n 2 . :c :n 3 .', 1)).fields).toEqual({
      next: { '@id': `${EX}b`, n: 2, next: { '@id': `${EX}c` } },
    });
  });

  it('makes a field loose where the shapes of its position disagree', async () => {
    const two = `${thing('sh:path :p ; sh:nodeKind sh:BlankNode')} :Other sh:targetClass :O ; sh:property [ sh:path :name ; sh:datatype rdf:langString ] .`;
    const { fields } = await shaped(two, ':a :p [ a :P ; :name "x" ], [ a :O ; :name "y"@en ] .');
    expect(fields.p.map(({ name }) => name)).toEqual([[{ '@value': 'y', '@language': 'en' }], [{ '@value': 'x' }]]);
  });

  it('refuses a graph that unfolds without bound', async () => {
    const nodes = Array.from({ length: 30 }, (_, i) => (i ? `:n${i}` : ':a'));
    const data = nodes.map((node) => `${node} :next ${nodes.join(', ')} .`).join('\n');
    await expect(shaped(thing('sh:path :next ; sh:class :Thing'), data)).rejects.toMatchObject({
      code: 'document_too_large',
    });
  });

  it('ends at a list that loops', async () => {
    const { warnings } = await shaped(
      thing('sh:path :p ; sh:class rdf:List'),
      ':a :p _:l . _:l rdf:first 1 ; rdf:rest _:l .',
    );
    expect(warnings).toEqual(['p is not one whole RDF list.']);
  });
});
