import jsonld from 'jsonld';
import { describe, expect, it } from 'vitest';
import { EX, project, startError, thing } from '../support/project.js';

const LOOSE = thing('sh:path :v');
const PARTS = `${thing('sh:path :name', 'sh:path :part ; sh:node :ThingShape', 'sh:path :secret ; sh:node :ThingShape')}`;

async function shaped(values, options, entity = {}) {
  const { orchestrator } = await project({
    shapes: LOOSE,
    data: `:a a :Thing ; :v ${values} .`,
    entity: { fields: { v: options }, ...entity },
  });
  const { document, warnings } = await orchestrator.preview(`${EX}a`);
  return { value: document.v, warnings: warnings.map(({ code, message }) => `${code}: ${message}`) };
}

describe('as', () => {
  it.each([
    ['text', '"b"@en, 5, :x', ['5', 'b', `${EX}x`]],
    ['keyword', '"b", :x', ['b', `${EX}x`]],
    ['number', '" 5 ", "-0.5", 1e3, "12345678901234567890"', [-0.5, 5, 1000, '12345678901234567890']],
    ['boolean', '"TRUE", "0"', [false, true]],
    [
      'date',
      '"2020", "2020-05-17"^^xsd:date, " 2021-01-02T03:04:05Z", 1999',
      ['1999', '2020', '2020-05-17', '2021-01-02T03:04:05Z'],
    ],
    ['date', '"2024-01-01T20:00", "2024-01-01T20:00+01:00"', ['2024-01-01T20:00', '2024-01-01T20:00+01:00']],
    ['iri', ':x, "urn:y"^^xsd:anyURI', [`${EX}x`, 'urn:y']],
    ['language_map', '"b"@en, "a"@en, "c", 5', { '@none': ['5', 'c'], en: ['a', 'b'] }],
  ])('%s goes by the text of a value', async (as, values, value) => {
    expect(await shaped(values, { as })).toEqual({ value, warnings: [] });
  });

  it.each(['date', 'number', 'boolean', 'iri'])('%s keeps what does not fit, with a warning (fault 9)', async (as) => {
    expect(await shaped('"1870?"', { as })).toEqual({
      value: ['1870?'],
      warnings: [`shape_broken: v has a value that does not fit \`as: ${as}\`.`],
    });
  });

  const EPSG = '<http://www.opengis.net/def/crs/EPSG/0/';
  const SQUARE = [
    [0, 0],
    [4, 0],
    [4, 2],
    [0, 2],
    [0, 0],
  ];
  it.each([
    ['geo_point', 'POINT(4.35 50.85)', { lat: 50.85, lon: 4.35 }],
    ['geo_point', '<http://www.opengis.net/def/crs/OGC/1.3/CRS84> Point (4.35 50.85 12)', { lat: 50.85, lon: 4.35 }],
    ['geo_point', `${EPSG}4326> POINT Z(50.85 4.35 12)`, { lat: 50.85, lon: 4.35 }],
    ['geo_point', '<urn:ogc:def:crs:EPSG::4258>POINT(50.85 4.35)', { lat: 50.85, lon: 4.35 }],
    ['geo_point', 'POLYGON((0 0,4 0,4 2,0 2,0 0))', { lat: 1, lon: 2 }],
    ['geo_point', 'MULTILINESTRING((170 0, 180 5), (-180 5, -160 10))', { lat: 5, lon: -175 }],
    ['geo_point', 'LINESTRING(-10 35, 176 75)', { lat: 55, lon: 83 }],
    ['geo_point', 'GEOMETRYCOLLECTION(POINT EMPTY)', undefined],
    ['geo_point', 'POLYGON((-180 -90,180 -90,180 90,-180 90,-180 -90))', { lat: 0, lon: 0 }],
    [
      'geo_shape',
      `${EPSG}4326> polygon (\n( 0 0 , 0 4,\n2 4, 2 0, 0 0 ) )`,
      { type: 'Polygon', coordinates: [SQUARE] },
    ],
    [
      'geo_shape',
      'MULTIPOLYGON(((0 0,4 0,4 2,0 2,0 0)),((0 0,4 0,4 2,0 2,0 0)))',
      { type: 'MultiPolygon', coordinates: [[SQUARE], [SQUARE]] },
    ],
    [
      'geo_shape',
      'MULTIPOINT ZM ((1 2 3 4), (5 6 7 8))',
      {
        type: 'MultiPoint',
        coordinates: [
          [1, 2],
          [5, 6],
        ],
      },
    ],
    [
      'geo_shape',
      `${EPSG}4326> GEOMETRYCOLLECTION(POINT(1 2), LINESTRING(1 2, 3 4))`,
      {
        type: 'GeometryCollection',
        geometries: [
          { type: 'Point', coordinates: [2, 1] },
          {
            type: 'LineString',
            coordinates: [
              [2, 1],
              [4, 3],
            ],
          },
        ],
      },
    ],
    ['geo_shape', 'POINT EMPTY', undefined],
    ['geo_point', '', undefined],
  ])('%s reads %j', async (as, wkt, value) => {
    expect(await shaped(JSON.stringify(wkt), { as })).toEqual({ value: value && [value], warnings: [] });
  });

  it.each(
    [
      [`${EPSG}31370> POINT(15 17)`, 'reference system'],
      ['POINT(150000 170000)', 'on the globe'],
      ['POINT(a b)', 'on the globe'],
      ['POINT(1 2', 'not WKT'],
      ['POINT(1 2) POINT(3 4)', 'not WKT'],
      ['POINT(4.3.5 2)', 'not WKT'],
      ['POINT(1 2 foo)', 'not WKT'],
      ['Brussels', 'not WKT'],
      ['POLYGON((0 0,1 0,1 1,0 1))', 'not closed'],
      ['LINESTRING(0 0)', 'too few points'],
      [`${'GEOMETRYCOLLECTION('.repeat(20_000)}POINT(1 2)${')'.repeat(20_000)}`, 'geometry that'],
    ].map(([wkt, fault]) => [wkt.slice(0, 70), wkt, fault]),
  )('keeps the bad geometry %s as text', async (_, wkt, fault) => {
    expect(await shaped(JSON.stringify(wkt), { as: 'geo_shape' })).toEqual({
      value: [wkt],
      warnings: [expect.stringMatching(new RegExp(`^bad_geometry: v has a .*${fault}`))],
    });
  });
});

describe('languages', () => {
  const values = '"colour"@en-GB, "color"@en, "kleur"@nl-t-en, "cor"@pt-BR, "côr"@pt-PT, "Farbe"@de-AT';

  it('files each tag under the longest listed one, the exact tag first', async () => {
    expect((await shaped(values, { as: 'language_map' }, { languages: ['EN', 'nl', 'pt', 'pt_BR'] })).value).toEqual({
      'de-at': ['Farbe'],
      en: ['color', 'colour'],
      nl: ['kleur'],
      'pt-br': ['cor'],
      pt: ['côr'],
    });
  });

  it('takes no filed text for a breach of sh:uniqueLang', async () => {
    const { orchestrator } = await project({
      shapes: thing('sh:path :v ; sh:uniqueLang true'),
      data: `:a a :Thing ; :v ${values} .`,
      entity: { languages: ['en', 'nl'] },
    });
    expect(await orchestrator.preview(`${EX}a`)).toMatchObject({
      warnings: [],
      document: { v: { en: ['color', 'colour'], nl: 'kleur' } },
    });
  });

  it.each([true, false])('makes language maps of a facet with by_language, with batch: %s', async (batch) => {
    const { fields } = await project({
      shapes: LOOSE,
      data: `:a a :Thing ; :v "x"@en-GB, "y"@fr, "z"@fr, "n" .`,
      files: { 'f.sparql.njk': 'SELECT ?name ?names_all ?none { <{{ uri }}> :v ?name, ?names_all }' },
      entity: { batch, languages: ['en'], facets: [{ body: 'f.sparql.njk', by_language: true }] },
    });
    expect((await fields('a')).facets).toEqual({
      name: { '@none': 'n', en: 'x', fr: ['y', 'z'] },
      names: { all: { '@none': ['n'], en: ['x'], fr: ['y', 'z'] } },
    });
  });
});

describe('paths', () => {
  const data = ':a a :Thing ; :name "A"@en ; :part :b ; :secret :c . :b :name "B"@en ; :secret :d . :c :name "C" .';

  it('renames, drops and adjusts one path alone, and keeps the meaning in JSON-LD', async () => {
    const fields = {
      name: { as: 'language_map', name: 'title' },
      part: { name: 'pieces' },
      'pieces.secret': { as: 'iri' },
      secret: false,
    };
    const { orchestrator } = await project({ shapes: PARTS, data, entity: { fields } });
    const {
      document: { _orchestrator, ...document },
      queries,
      warnings,
    } = await orchestrator.preview(`${EX}a`);
    expect(document).toEqual({
      '@context': expect.anything(),
      '@id': `${EX}a`,
      '@type': ['Thing'],
      pieces: [{ '@id': `${EX}b`, name: [{ '@value': 'B', '@language': 'en' }], secret: [`${EX}d`] }],
      title: { en: ['A'] },
    });
    expect(warnings).toEqual([]);
    expect(queries[1].query).not.toMatch(/\/a> \(?<[^>]*secret>/);
    const triples = String(await jsonld.toRDF(document, { format: 'application/n-quads' })).replaceAll(EX, '');
    expect(triples.split('\n').filter((line) => line && !line.includes('#type'))).toEqual([
      '<a> <name> "A"@en .',
      '<a> <part> <b> .',
      '<b> <name> "B"@en .',
      '<b> <secret> <d> .',
    ]);
  });

  it('drops a field for one entity of an index, whatever its CONSTRUCT fetches', async () => {
    const { fields } = await project({
      shapes: PARTS,
      data,
      files: { 'c.sparql.njk': 'CONSTRUCT WHERE { <{{ uri }}> ?p ?o }' },
      entities: [{ name: 'public', construct: 'c.sparql.njk', fields: { secret: false } }, { name: 'own' }],
    });
    expect(Object.keys(await fields('a', 'public'))).toEqual(['name', 'part']);
    expect((await fields('a', 'own')).secret).toMatchObject([{ name: [{ '@value': 'C' }] }]);
  });

  it('still validates what it drops', async () => {
    const shapes = thing('sh:path :secret ; sh:minCount 1 ; sh:class :Kind');
    const { orchestrator } = await project({
      shapes,
      data: ':a a :Thing ; :secret :c . :c a :Kind .',
      entity: { validate: 'reject', fields: { secret: false } },
    });
    expect((await orchestrator.indexAll()).counts).toMatchObject({ written: 1, failed: 0 });
  });

  it.each([
    [{ nmae: { as: 'text' } }, `no field "nmae" in <${EX}ThingShape>`, 'Did you mean "name"?'],
    [{ 'rdfs:name': false }, 'no field "rdfs:name"', 'Did you mean "name"?'],
    [{ 'part.part.part.name': false }, 'no field "name"', 'max_depth'],
    [{ part: { as: 'iri' }, 'part.name': false }, 'no field "name"', '`as`'],
    [{ part: { name: 'name' } }, 'another field is named "name"', 'another name'],
    [{ part: { name: 'facets' } }, 'another field is named "facets"', 'another name'],
    [{ part: { name: 'a.b' } }, 'expected letters', 'Correct'],
    [{ name: { as: 'date', label: 'rdfs:label' } }, 'plain values', 'Remove either'],
    [{ part: { label: 'skso:prefLabel' } }, 'prefix "skso:"', 'Did you mean "skos"?'],
    [{ part: { label: 'prefLabel' } }, 'not a property', 'skos:prefLabel'],
    [{ part: { label: ':name ?o . ?s :name' } }, 'not a property', 'skos:prefLabel'],
    [{ part: { ancestors: 'skos:broader+' } }, 'not a property', 'skos:prefLabel'],
    [{ part: { label: ':name', store: 'other' } }, 'no store "other"', 'stores'],
    [{ part: { store: 'other' } }, 'nothing is looked up', '`label`'],
    [{ part: { nested: true }, 'part.part': { nested: true } }, 'above it is nested too', 'one of the two'],
    [{ part: { sort: true } }, 'do not allow it', '`label`'],
    [{ name: { mapping: { type: 'date' } } }, 'holds objects', 'as: date'],
    [{ 'facets.x': { as: 'date' } }, 'no field "facets"', '`facets`'],
  ])('refuses %j', async (fields, message, remedy) => {
    expect(await startError({ shapes: PARTS, entity: { fields } })).toMatchObject({
      code: 'config_invalid',
      line: expect.any(Number),
      message: expect.stringContaining(message),
      remedy: expect.stringContaining(remedy),
    });
  });

  it('refuses two forms for one field of an index', async () => {
    const entities = ['date', 'number'].map((as) => ({ name: as, fields: { name: { as } } }));
    expect((await startError({ shapes: PARTS, entities })).message).toContain('another value for it elsewhere');
  });
});
