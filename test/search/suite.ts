import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fold } from '../../src/targets/fold.js';
import { projectsOn } from '../runs/projects.js';
import { EX, open, thing } from '../support/project.js';

const SHAPES = `${thing(
  'sh:path :title',
  'sh:path :issued',
  'sh:path :theme',
  'sh:path :by',
  'sh:path :tag',
  'sh:path :place',
  'sh:path :size ; sh:datatype xsd:decimal',
  'sh:path :open ; sh:datatype xsd:boolean',
  'sh:path :code ; sh:datatype xsd:string',
  'sh:path :file ; sh:node :File',
)} :File sh:property [ sh:path :format ; sh:nodeKind sh:IRI ], [ sh:path :language ; sh:datatype xsd:string ] .`;
const FIELDS = {
  title: { as: 'language_map', sort: true, suggest: true },
  issued: { as: 'date', facet: true },
  theme: { label: ':name', ancestors: ':up' },
  by: { label: ':name', sort: true },
  file: { nested: true, name: 'files' },
  'file.format': { facet: false },
};
const CONCEPTS = `
  :water :name "Water"@en, "Vatten"@sv . :land :name "Land"@en .
  :river :up :water, :land ; :name "River"@en, "Älv"@sv . :lake :up :water . :delta :up :river .
  :hen :up :egg . :egg :up :hen . :chick :up :hen .
  :o1 :name "Örebro"@sv . :o2 :name "Oslo"@en, "Uslu"@sv . :o3 :name "Oslo"@en .`;
const DATA = `${CONCEPTS}
  :a a :Thing ; :title "Zebra 10"@en, "Ärlig"@sv ; :issued "2020-05-17" ; :theme :delta ; :by :o1 ; :size 5 ; :open true ; :tag "x"@en ;
    :file [ :format :pdf ; :language "fr" ], [ :format :csv ; :language "nl" ] .
  :b a :Thing ; :title "zebra 9"@en ; :issued "2020", "2022-01-01T00:30:00+01:00" ; :theme :lake, :river ; :by :o2 ; :size 10.5 ; :open false ;
    :file [ :format :pdf ; :language "nl" ], [ :format :csv ; :language "fr" ], [ :format :csv ; :language "de" ] .
  :c a :Thing ; :title "«Äpple» river"@en-GB ; :issued "-0044-03-15", "1870?" ; :theme :chick ; :by :o3, "Anonymous" ; :code "C-1" .
  :d a :Thing .`;

const names = ({ hits }) => hits.map(({ id }) => id.replace(EX, '')).join('');
const brief = (counts) =>
  counts.map(
    ({ value, label, count }) =>
      `${String(value).replace(EX, '')}${label && label !== value ? ` (${label})` : ''} ${count}`,
  );

/** What a search means, on every target. */
export function describeSearch(target, { hasAnalyzers = true } = {}) {
  const { project } = projectsOn(target);
  async function indexed(data, { entity, ...rest }: any = {}) {
    const made = await project({
      shapes: SHAPES,
      data,
      ...rest,
      entity: { languages: ['en', 'sv'], fields: FIELDS, ...entity },
    });
    const report = await made.orchestrator.indexAll();
    expect(report.status).toBe('succeeded');
    return { ...made, report, search: (request) => made.orchestrator.search(request) };
  }

  it('filters', async () => {
    const { search } = await indexed(DATA);
    for (const [filter, expected] of [
      [{ theme: `${EX}water` }, 'ab'],
      [{ theme: [`${EX}lake`, `${EX}egg`] }, 'bc'],
      [{ theme: `${EX}land`, by: `${EX}o1` }, 'a'],
      ['by=Anonymous', 'c'],
      ['by.label=Oslo', 'bc'],
      ['by.label.sv=Oslo', 'c'],
      ['issued=2020', 'ab'],
      ['issued:2020-05', 'a'],
      ['issued=2021', 'b'],
      ['issued=2020-05-17..2020-05-17', 'a'],
      ['issued=2020-05-18..', 'b'],
      [{ issued: { to: 1000 } }, 'c'],
      [['issued=', 'size=..'], 'abcd'],
      [{ size: { from: 5, to: 10 } }, 'a'],
      [{ size: [10.5, 7] }, 'b'],
      ['open=False', 'b'],
      ['code=C-1', 'c'],
      ['code=c-1', ''],
      ['code=1..2', ''],
      ['by.label.sv-FI=Uslu', 'b'],
      [`code=' OR 1=1 -- "*`, ''],
      [`tag=x`, 'a'],
      [[`files.format=${EX}pdf`, 'files.language=fr'], 'a'],
      ['files.language=fr', 'ab'],
      [`@id=${EX}d`, 'd'],
    ] as const)
      expect(names(await search({ filter })), JSON.stringify(filter)).toBe(expected);
    expect(names(await search({ q: 'river', filter: 'issued=..2020' }))).toMatch(/^[abc]{3}$/);
  });

  it('counts', async () => {
    const { search } = await indexed(DATA);
    for (const [facet, request, expected] of [
      ['theme', {}, ['land (Land) 2', 'water (Water) 2', 'egg 1', 'hen 1']],
      [`theme=${EX}water`, { language: 'sv-FI' }, ['river (Älv) 2', 'lake 1']],
      [`theme=${EX}water`, { language: 'ja', filter: 'size=5' }, ['river (River) 1']],
      [`theme=${EX}hen`, {}, ['chick 1', 'egg 1']],
      [`theme=${EX}delta`, {}, []],
      ['by', { filter: `by=${EX}o1` }, ['Anonymous 1', 'o1 (Örebro) 1', 'o2 (Oslo) 1', 'o3 (Oslo) 1']],
      ['by', { q: 'zebra', language: 'sv' }, ['o1 (Örebro) 1', 'o2 (Uslu) 1']],
      ['by.label', { facetLimit: 2 }, ['Oslo 2', 'Anonymous 1']],
      ['issued', { facetLimit: 1 }, ['-0044 1', '2020 2', '2021 1']],
      ['issued=2020', {}, ['2020-01 1', '2020-05 1']],
      ['open', {}, ['false 1', 'true 1']],
      ['size', {}, ['5 1', '10.5 1']],
      ['files.format', {}, ['csv 2', 'pdf 2']],
      ['files.format', { filter: ['files.language=de', 'files.language=nl'] }, ['csv 2', 'pdf 1']],
    ] as const)
      expect(brief((await search({ facet, ...request })).facets[facet]), `${facet} ${JSON.stringify(request)}`).toEqual(
        expected,
      );
    expect(Object.keys((await search({})).facets)).toEqual(['by', 'issued', 'theme']);
    expect((await search({ facetLimit: 0 })).facets).toEqual({});
  });

  it('sorts, pages and suggests', async () => {
    const { search } = await indexed(DATA);
    for (const [request, expected] of [
      [{ sort: 'title' }, 'cbad'],
      [{ sort: 'title', language: 'sv' }, 'bcad'],
      [{ sort: '-title' }, 'abcd'],
      [{ sort: 'by', language: 'sv' }, 'cbad'],
      [{ sort: 'issued' }, 'cbad'],
      [{ sort: 'issued:desc' }, 'bacd'],
      [{ sort: '-size' }, 'bacd'],
      [{ sort: 'open' }, 'bacd'],
      [{ sort: '-files.format' }, 'abcd'],
      [{ sort: 'title', offset: 1, limit: 2 }, 'ba'],
      [{ offset: 3 }, 'd'],
      [{ suggest: true, q: 'ZEB' }, 'ba'],
      [{ suggest: true, q: 'ZEB', language: 'sv' }, 'ab'],
      [{ suggest: true, q: 'riv app' }, 'c'],
      [{ suggest: true, q: 'ebra' }, ''],
      [{ suggest: true, q: 'z', filter: 'open=false' }, 'b'],
    ] as const)
      expect(names(await search(request)), JSON.stringify(request)).toBe(expected);
    expect((await search({ suggest: true, q: 'a', language: 'sv' })).hits.map(({ suggestion }) => suggestion)).toEqual([
      'Ärlig',
      '«Äpple» river',
    ]);
  });

  it('lists the languages, facets and sorts that work', async () => {
    const more = { size: { facet: true }, open: { facet: true }, code: { suggest: true }, place: { as: 'geo_point' } };
    const { search, orchestrator } = await indexed(DATA, { entity: { fields: { ...FIELDS, ...more } } });
    const [{ languages, facets, sorts }] = orchestrator.entities;
    expect([languages, facets.map(({ field, type }) => `${field} ${type}`), sorts]).toEqual([
      ['en', 'sv'],
      ['by term', 'issued date', 'open boolean', 'size number', 'theme tree'],
      ['by', 'files.format', 'issued', 'open', 'size', 'title'],
    ]);
    const facet = facets.map(({ field }) => field);
    for (const sort of sorts) expect(Object.keys((await search({ facet, sort })).facets), sort).toEqual(facet);
  });

  it('refuses what it cannot answer, with the remedy', async () => {
    const { search } = await indexed(DATA);
    for (const [request, remedy] of [
      [{ filter: 'isued=2020' }, 'Did you mean "issued"?'],
      [{ filter: 'file.language=fr' }, 'Did you mean "files"?'],
      [{ filter: 'issued' }, 'FIELD=VALUE'],
      [{ filter: 'issued=17/05/2020' }, '2020-05-17'],
      [{ filter: 'issued=2020-02-30' }, '2020-05-17'],
      [{ filter: 'size=1..2..3' }, '10..20'],
      [{ filter: 'open=maybe' }, 'true or false'],
      [{ filter: 'tag=2020..2021' }, 'as: date'],
      [{ facet: 'by.label.de' }, 'en, sv'],
      [{ facet: 'title' }, 'facet: true'],
      [{ facet: 'theme=water' }, 'IRI of a parent'],
      [{ facet: `theme=${EX}"x` }, 'IRI of a parent'],
      [{ facet: '_orchestrator.hash' }, 'The fields are'],
      [{ sort: 'code' }, 'sort: true'],
      [{ offset: 9995 }, 'Narrow'],
    ] as const)
      await expect(search(request), JSON.stringify(request)).rejects.toMatchObject({
        code: 'request_invalid',
        remedy: expect.stringContaining(remedy),
      });
  });

  it('searches several indices as one', async () => {
    const shapes = `${SHAPES} :OtherShape sh:targetClass :Other ; sh:property [ sh:path :issued ] .`;
    const index = `ops-several-${Date.now()}`;
    const { search } = await indexed(`${DATA} :e a :Other ; :issued "2020-03" . :f a :Other ; :issued "1999" .`, {
      shapes,
      entities: [
        { shape: ':ThingShape' },
        { name: 'other', index, shape: ':OtherShape', fields: { issued: { as: 'date' } } },
      ],
    });
    const all = await search({ sort: 'issued', offset: 1, limit: 4, facet: ['issued', 'open'] });
    expect([all.total, names(all), brief(all.facets.issued), brief(all.facets.open)]).toEqual([
      6,
      'fbea',
      ['-0044 1', '1999 1', '2020 3', '2021 1'],
      ['false 1', 'true 1'],
    ]);
    expect(names(await search({ filter: ['issued=2020', 'open=true'] }))).toBe('a');
    expect(names(await search({ sort: '-size' })).slice(0, 2)).toBe('ba');
  });

  it('serves the named fields under a closed mapping, and those of facets', async () => {
    for (const dynamic of [false, 'strict']) {
      const properties = { '@id': { type: 'keyword' }, '@type': { type: 'keyword' } };
      const { search, report } = await indexed(DATA, {
        shapes: thing('sh:path :theme'),
        files: {
          's.json': JSON.stringify({ mappings: { dynamic, properties } }),
          'f.sparql.njk': 'SELECT ?weight { <{{ uri }}> :size ?weight }',
        },
        entity: {
          settings: 's.json',
          facets: [{ body: 'f.sparql.njk' }],
          fields: { theme: FIELDS.theme, 'facets.weight': { as: 'number' } },
        },
      });
      const result = await search({
        q: 'vatten',
        filter: [`theme=${EX}land`, 'facets.weight=6..'],
        facet: `theme=${EX}water`,
      });
      expect([report.warnings, names(result), brief(Object.values(result.facets)[0])]).toEqual([
        [],
        'b',
        ['lake 1', 'river (River) 1'],
      ]);
    }
  });

  it('tells integers apart that a number cannot', async () => {
    const { search } = await indexed(
      ':a a :Thing ; :n 9007199254740993 . :b a :Thing ; :n 9007199254740992 . :c a :Thing ; :n -7 .',
      {
        shapes: thing('sh:path :n ; sh:datatype xsd:long'),
        entity: { fields: {} },
      },
    );
    for (const [value, expected] of [
      ['9007199254740993', 'a'],
      ['..9007199254740992', 'cb'],
      ['0..1e30', 'ba'],
      ['1e30', ''],
      ['1e30..', ''],
    ])
      expect(names(await search({ filter: `n=${value}`, sort: 'n' })), value).toBe(expected);
    expect((await search({ facet: 'n' })).facets.n.map(({ value }) => value)).toEqual([
      -7,
      '9007199254740992',
      '9007199254740993',
    ]);
  });

  it('shows labels in the language of a reader without `languages`', async () => {
    const { search } = await indexed(DATA, { entity: { languages: undefined } });
    const { facets, total } = await search({
      language: 'sv-FI',
      filter: ['by.label=Oslo', 'size=10.5'],
      facet: ['by', 'by.label'],
    });
    expect([total, ...Object.values(facets).map(brief)]).toEqual([1, ['o2 (Uslu) 1'], ['Oslo 1']]);
  });

  it('asks for index-all where the live index is older than an option', async () => {
    const { file, write } = await indexed(DATA, { entity: { fields: { title: { as: 'language_map' } } } });
    const more = 'as: language_map\n            sort: true\n          theme: { ancestors: ":up" }';
    const later = await open(write('later.yaml', readFileSync(file, 'utf8').replace('as: language_map', more)));
    for (const request of [{ sort: 'title' }, { facet: 'theme' }])
      await expect(later.search(request)).rejects.toMatchObject({ remedy: 'Run index-all.' });
    expect(await later.search()).toMatchObject({ total: 4, facets: { theme: [] } });
    await later.indexAll();
    expect(names(await later.search({ sort: 'title' }))).toBe('cbad');
  });

  it('keeps counts right as documents change and go', async () => {
    const { search, setData, orchestrator } = await indexed(DATA);
    setData(`${CONCEPTS} :a a :Thing ; :by :o3 . :c a :Thing ; :by :o3 . :d a :Thing .`);
    await orchestrator.indexAll();
    expect(Object.values((await search({})).facets).map(brief)).toEqual([['o3 (Oslo) 2'], [], []]);
  });

  it.skipIf(!hasAnalyzers)('ignores accents and case, and splits words alike', async () => {
    const pairs = [
      ['Rivières', 'RIVIERES'],
      ['Rivieres', 'rivie\u0300res'],
      ['cafe\u0301', 'CAFÉ'],
      ['Straße', 'strasse'],
      ['Łódź', 'lodz'],
      ['Ærø', 'aero'],
      ['Ποταμός', 'ΠΟΤΑΜΟΣ'],
      ['ποταμος', 'ποταμός'],
      ['Ёлка', 'елка'],
      ['Việt', 'viet'],
      ['İzmir', 'izmir'],
      ['l’école', 'ecole'],
      ["Belgium's", 'belgium'],
      ['my_final_report.csv', 'report.csv'],
      ['CO₂', 'co2'],
      ['ｶﾀｶﾅ', 'カタカナ'],
      ['한국어를', '한국어'],
      ['ภาษาไทย', 'ไทย'],
    ];
    const places = [':title "$"@fr', ':title "$"@xx', ':code "$"', ':tag "$"', ':file [ :language "$" ]'];
    const data = pairs.flatMap(([text], i) =>
      places.map((place, n) => `:p${i}_${n} a :Thing ; ${place.replace('$', `w${i} ${text}`)} .`),
    );
    const { search } = await indexed(data.join('\n'));
    for (const [i, [, typed]] of pairs.entries())
      expect((await search({ q: `w${i} ${typed}` })).total, typed).toBe(places.length);
  });

  describe('with `prefix`', () => {
    const sorted = (result) => [...names(result)].sort().join('');

    it('takes the last word as a beginning too', async () => {
      const { search } = await indexed(
        `${DATA} :e a :Thing ; :title "Saint-Gilles 東京都"@fr . :f a :Thing ; :title "Gand, saint 東京 都"@fr .`,
      );
      for (const [q, expected] of [
        ['ZEB', 'ab'],
        ['zeb ', ''],
        ['zeb -', ''],
        ['zebra ', 'ab'],
        ['ebra', ''],
        ['zeb 10', ''],
        ['zebra Öreb', 'a'],
        ['zeb 10 zeb', ''],
        ['anonym', 'c'],
        ['saint-gil', 'e'],
        ['saint-g', 'ef'],
        ['sain-g', ''],
        ['"zeb*', 'ab'],
        ['京東', ''],
        [`${EX}chi`, 'c'],
        ['z'.repeat(1000), ''],
        ['', 'abcdef'],
      ])
        expect(sorted(await search({ q, prefix: true })), q).toBe(expected);
      expect(names(await search({ q: 'zeb' }))).toBe('');
      const narrowed = await search({ q: 'zeb', prefix: true, filter: 'open=false', facet: 'open', sort: 'title' });
      expect([names(narrowed), brief(narrowed.facets.open)]).toEqual(['b', ['false 1', 'true 1']]);
    });

    it('ranks whole words first, and then neighbours', async () => {
      const { search } = await indexed(`
        :a a :Thing ; :code "mill millet miller" . :b a :Thing ; :code "millet miller mills milling" .
        :c a :Thing ; :code "mill ${'and so on '.repeat(50)}" .
        :d a :Thing ; :code "gand saint" . :e a :Thing ; :code "saint-gilles" .`);
      expect(names(await search({ q: 'mill', prefix: true }))).toBe('acb');
      expect(names(await search({ q: 'saint-g', prefix: true }))).toBe('ed');
    });

    it('loses no hit among many completions', async () => {
      const data = Array.from({ length: 1100 }, (_, i) => `:n${i} a :Thing ; :code "pre-q${i}" .`);
      const { search } = await indexed(data.join('\n'), { entity: { fields: {} } });
      for (const q of ['q', 'pre-q', `${EX}n`]) expect((await search({ q, prefix: true })).total, q).toBe(1100);
    });

    it.skipIf(!hasAnalyzers)('finds a text at every keystroke, with or without accents', async () => {
      const texts = [
        ['fr', 'Rivières nationales'],
        ['fr', "l'eau d’été"],
        ['en', "Running libraries' generalizations"],
        ['nl', 'Mogelijkheden ideeën'],
        ['de', 'Straßenbäume'],
        ['el', 'Ποταμός'],
        ['ko', '한국어를'],
        ['en', 'https://data.example.org/set_1/v2.10#it'],
        ['en', '3.14 CO₂-rich my_report.csv'],
      ];
      const data = texts.map(([tag, text], i) => `:t${i} a :Thing ; :title "${text}"@${tag} .`);
      const { search } = await indexed(data.join('\n'), { entity: { languages: ['en', 'fr', 'nl', 'de', 'el'] } });
      for (const [i, [, text]] of texts.entries())
        for (const typed of new Set([text, fold(text)]))
          for (let length = 1; length <= typed.length; length++) {
            const q = typed.slice(0, length);
            const { hits } = await search({ q, prefix: true, facetLimit: 0 });
            expect(
              hits.map(({ id }) => id),
              q,
            ).toContain(`${EX}t${i}`);
          }
    });
  });

  describe('with random documents', () => {
    const instant = (text) =>
      Date.parse(text.length === 4 ? `${text}-01-01T00:00Z` : text.length === 7 ? `${text}-01T00:00Z` : text);
    const some = (...values) => fc.uniqueArray(fc.constantFrom(...values), { maxLength: 2 });
    const UP = { river: ['water', 'land'], lake: ['water'], delta: ['river'], water: [], land: [] };
    const closure = (name) => [name, ...UP[name].flatMap(closure)];
    const document = fc.record({
      issued: some('1999', '2000-12', '2001-01-01', '2000-12-31T23:30:00-01:00', '2001-01-01T00:30:00+01:00'),
      size: some(-1, 0, 2.5, 100),
      theme: some(...Object.keys(UP)),
      files: fc.array(fc.record({ format: some('pdf', 'csv'), language: some('fr', 'nl') }), { maxLength: 2 }),
    });
    const choices = fc.record(
      {
        issued: some(1999, 2000, 2001),
        size: some(0, 2.5),
        theme: some(...Object.keys(UP)),
        'files.format': some('pdf', 'csv'),
        'files.language': some('fr', 'nl'),
      },
      { requiredKeys: [] },
    );

    /** Whether a document meets some filters, straight from the manual. */
    function meets(one, filter) {
      const has = (field, values) => !filter[field]?.length || values.some((value) => filter[field].includes(value));
      const years = one.issued.map((text) => new Date(instant(text)).getUTCFullYear());
      const fileMeets = ({ format, language }) => has('files.format', format) && has('files.language', language);
      return (
        has('issued', years) &&
        has('size', one.size) &&
        has('theme', one.theme.flatMap(closure)) &&
        [...one.files, { format: [], language: [] }].some(fileMeets)
      );
    }

    it('gives the hits, counts and order that the manual describes', async () => {
      const seed = Number(process.env.PROPERTY_SEED ?? 1);
      const documents = fc.sample(document, { seed, numRuns: 40 }).map((one, i) => ({ ...one, id: `${EX}r${10 + i}` }));
      const facts = (name, values, write) => values.map((value) => `${name} ${write(value)} ;`).join(' ');
      const [quoted, iri] = [(text) => `"${text}"`, (name) => `:${name}`];
      const file = ({ format, language }) =>
        `[ a :F ; ${facts(':format', format, iri)} ${facts(':language', language, quoted)} ]`;
      const data = documents.map(
        (one) =>
          `<${one.id}> a :Thing ; ${facts(':issued', one.issued, quoted)} ${facts(':size', one.size, String)} ${facts(':theme', one.theme, iri)} ${facts(':file', one.files, file)} .`,
      );
      const { search } = await indexed(CONCEPTS + data.join('\n'));
      const VALUES = {
        issued: [1999, 2000, 2001],
        size: [-1, 0, 2.5, 100],
        theme: ['land', 'water'],
        'files.format': ['csv', 'pdf'],
        'files.language': ['fr', 'nl'],
      };
      const written = (field, value) =>
        field === 'theme' || field === 'files.format' ? EX + value : field === 'issued' ? String(value) : value;
      const sizes = new Set();
      for (const [filter, sign] of fc.sample(fc.tuple(choices, fc.constantFrom(1, -1)), {
        seed,
        numRuns: Number(process.env.PROPERTY_RUNS ?? 40),
      })) {
        const given = Object.fromEntries(
          Object.entries<any>(filter).map(([field, values]) => [field, values.map((value) => written(field, value))]),
        );
        const result = await search({
          filter: given,
          facet: Object.keys(VALUES),
          sort: sign > 0 ? 'issued' : '-issued',
          limit: 100,
        });
        const rank = ({ issued }) => Math.min(9e15, ...issued.map((text) => sign * instant(text)));
        const hits = documents.filter((one) => meets(one, filter)).sort((a, b) => rank(a) - rank(b));
        expect(
          result.hits.map(({ id }) => id),
          JSON.stringify(filter),
        ).toEqual(hits.map(({ id }) => id));
        for (const [field, values] of Object.entries<any[]>(VALUES)) {
          const counts = values.map((value) => ({
            value: written(field, value),
            count: documents.filter((one) => meets(one, { ...filter, [field]: [value] })).length,
          }));
          const expected = counts
            .filter(({ count }) => count > 0)
            .sort((a, b) => (field === 'issued' ? 0 : b.count - a.count));
          expect(result.facets[field], `${field} ${JSON.stringify(filter)}`).toMatchObject(expected);
        }
        sizes.add(hits.length);
      }
      expect(sizes.size).toBeGreaterThan(5);
    });
  });

  return { indexed };
}
