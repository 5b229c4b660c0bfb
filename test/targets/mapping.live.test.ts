import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Warning } from '../../src/documents/document.js';
import type { Index } from '../../src/targets/target.js';
import type { Json, JsonObject } from '../../src/util/json.js';
import { describeOnEachServer } from './live.js';
import { awkwardJson, definitionOf, denseSchema, draft, draftsIn, type Fields, find, object, put } from './support.js';

const DATES_IN_ORDER = [
  '-12020-03-04T01:02:03.5Z',
  '-0044',
  '-0044-03-15',
  '-0044-03-15T12:00:00+01:00',
  '0000',
  '0799-12',
  '800',
  '1969-12-31T23:59:59.999',
  '2020+02:00',
  '2020Z',
  '2020-05:00',
  '2020-05-01+02:00',
  '2020-05Z',
  '2020-05-05:00',
  '2020-05-01T10:00:00.1Z',
  '2020-05-01T10:00:00.1234567890123Z',
  '2020-05-01T10:00:00.2',
  '2020-05-01T23:00:00Z',
  '2020-05-01T24:00:00Z',
  '2020-05-02T00:00:01Z',
  '12020',
  '12020-01-02Z',
  '12020-01-02T03:04:05.678-14:00',
];

describeOnEachServer('mappings', (live) => {
  const newIndex = (fields: Fields, settings?: JsonObject): Index => live.target.index(definitionOf(fields, settings));
  const found = (index: Index, text: string): Promise<string[]> => find(index, text);
  const codes = (warnings: Warning[][]): string[][] => warnings.map((each) => each.map(({ code }) => code));

  /** Writes one document after the other, with the ids 0, 1 and so on, and checks that each comes back as it was. */
  async function putInTurn(index: Index, bodies: JsonObject[]): Promise<Warning[][]> {
    const drafts = bodies.map((fields, n) => draft(String(n), fields));
    const warnings: Warning[][] = [];
    for (const each of drafts) warnings.push(...(await put(index, [each])));
    const stored = await draftsIn(
      await index.open(),
      drafts.map(({ key }) => key),
    );
    expect(JSON.stringify([...stored.values()])).toBe(JSON.stringify(drafts));
    return warnings;
  }

  it('sorts every XSD form of a date, and keeps the lexical form', async () => {
    const index = newIndex({ part: object({ issued: 'date' }) });
    const drafts = DATES_IN_ORDER.map((issued) => draft(issued, { part: { issued } }));
    expect((await put(index, drafts.toReversed())).flat()).toEqual([]);
    expect(await live.ids(index, { sort: ['part.issued'] })).toEqual(DATES_IN_ORDER);
    expect(await live.ids(index, { query: { range: { 'part.issued': { gte: '0800', lt: '1900' } } } })).toEqual([
      '800',
    ]);
    expect(await live.source(index, '2020-05-01T24:00:00Z')).toMatchObject({
      part: { issued: '2020-05-01T24:00:00Z' },
    });
  });

  it('keeps a document whose values do not fit their types searchable, with warnings', async () => {
    const index = newIndex({
      note: 'text',
      issued: 'date',
      size: 'long',
      weight: 'double',
      open: 'boolean',
      iri: 'keyword',
    });
    const fields = { note: 'Rivers', issued: '1870?', size: 'large', weight: 'INF', iri: 'é'.repeat(40_000) };
    expect(codes(await putInTurn(index, [{ ...fields, open: 'maybe' }]))).toEqual([Array(4).fill('value_unindexed')]);
    expect(await live.source(index, '0')).toMatchObject(fields);
    expect(await found(index, 'rivers 1870? large maybe')).toEqual(['0']);
  });

  it('finds inflected forms through the language analyzers', async (context) => {
    context.skip(!live.hasAnalyzers, 'this distribution has no language analyzers');
    const index = newIndex({ title: 'language_map' });
    await put(index, [draft('a', { title: { en: 'Running rivers', de: 'Häuser' } })]);
    expect(await found(index, 'run river haus')).toEqual(['a']);
  });

  it('creates a dense schema, and finds text at any depth', async () => {
    const index = live.target.index({ ...definitionOf({}), schema: denseSchema() });
    const deep = { link3: { link4: { link5: [{ title: { fr: 'profond' } }] } } };
    expect(await put(index, [draft('a', { note: 'shallow', link29: { note: 'middle', ...deep } })])).toEqual([[]]);
    expect(await found(index, 'shallow middle profond')).toEqual(['a']);
  });

  describe('open facets', () => {
    const facetIndex = (): Index => newIndex({ facets: object({ a: 'scalar', b: 'scalar', c: 'scalar', x: 'json' }) });
    const inFacets = (values: JsonObject[]): JsonObject[] => values.map((facets) => ({ facets }));

    it('are not spoilt by their first value', async () => {
      const index = facetIndex();
      const warnings = await putInTurn(
        index,
        inFacets([
          { a: 75, b: '2020-01-01', c: true, x: 150 },
          { a: 75.5, b: 'Rivers of France', c: 'maybe', x: 0.5 },
          { a: 'not known', b: 5, c: false },
          { a: true },
        ]),
      );
      expect(warnings.flat().filter(({ message }) => !message.includes('facets.c'))).toEqual([]);
      const aggs = { a: { sum: { field: 'facets.a' } }, x: { sum: { field: 'facets.x' } } };
      expect(await live.call('POST', `/${index.name}/_search`, { aggs })).toMatchObject({
        aggregations: { a: { value: 150.5 }, x: { value: 150.5 } },
      });
      const term = (field: string, value: Json): Promise<string[]> =>
        live.ids(index, { query: { term: { [field]: value } } });
      expect(await term('facets.b.keyword', 'Rivers of France')).toEqual(['1']);
      expect(await term('facets.a.keyword', 'not known')).toEqual(['2']);
      expect(await term('facets.c', true)).toEqual(['0']);
      expect(await found(index, 'KNOWN')).toEqual(['2']);
      expect(await found(index, 'maybe')).toEqual(['1']);
    });

    it('take a first value that mixes kinds, in place', async () => {
      const index = facetIndex();
      const facets = { a: [5, 'n/a', true], x: [{ n: 1 }, { n: 'one' }] };
      expect(await putInTurn(index, [{ facets }])).toEqual([[]]);
      expect((await live.source(index, '0')).facets).toEqual(facets);
    });

    it('take any JSON, and keep its text findable', async () => {
      const index = facetIndex();
      const wide = (prefix: string): JsonObject =>
        Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`${prefix}${n}`, `${prefix}word${n}`]));
      const deep = Array.from({ length: 30 }).reduce<Json>((inner) => ({ down: inner }), 'abyss');
      const values = [{ n: 1 }, 'flat', { '': 'blank', 'n.m': 'dotted' }, deep, wide('k')];
      const warnings = await putInTurn(index, inFacets([...values.map((x) => ({ x })), { a: 7 }]));
      expect(warnings.map((each) => each.length > 0)).toEqual([false, true, true, true, true, false]);
      for (const [n, text] of ['flat', 'blank dotted', 'abyss', 'kword0 kword1999'].entries()) {
        expect(await found(index, text)).toEqual([String(n + 1)]);
      }
      expect(await live.ids(index, { query: { range: { 'facets.a': { gt: 6 } } } })).toEqual(['5']);
    });

    it('stay findable once the mapping is full', async () => {
      const index = newIndex({ facets: object({ x: 'json' }) }, { settings: { 'mapping.total_fields.limit': 30 } });
      const drafts = Array.from({ length: 20 }, (_, n) =>
        draft(`d${n}`, { facets: { x: { [`key${n}`]: `word${n}` } } }),
      );
      expect(codes(await put(index, drafts)).at(-1)).toEqual(['value_unindexed']);
      expect(await found(index, 'word19')).toEqual(['d19']);
    });

    it('cost no document, whatever arrives together', async () => {
      const names = ['a', 'b', 'c', 'd'];
      const fields: Fields = {
        title: 'language_map',
        facets: object(Object.fromEntries(names.map((name) => [name, 'json']))),
      };
      const index = newIndex(fields, { settings: { number_of_shards: 2 } });
      const drafts = fc
        .sample(fc.tuple(awkwardJson, fc.constantFrom(...names), awkwardJson), { numRuns: 150, seed: 1 })
        .map(([title, name, value], n) => draft(String(n), { title, facets: { [name]: value } }));
      await put(index, drafts);
      const stored = await draftsIn(
        await index.open(),
        drafts.map(({ key }) => key),
      );
      expect(JSON.stringify([...stored.values()])).toBe(JSON.stringify(drafts));
    });
  });

  describe("the user's own", () => {
    it('never costs a document', async () => {
      const properties = {
        note: { type: 'text' },
        created: { type: 'date' },
        views: { type: 'byte', ignore_malformed: false },
        code: { type: 'keyword' },
        day: { type: 'date', format: 'dd/MM/yyyy', ignore_malformed: false },
        place: { type: 'geo_point', ignore_malformed: false },
        title: { type: 'text' },
      };
      const index = newIndex({}, { mappings: { dynamic: false, properties } });
      const bad = {
        created: '1870?',
        views: 300,
        code: 'x'.repeat(40_000),
        day: 'soon',
        place: 'all over',
        title: { en: 'Hidden' },
      };
      const good = {
        created: '1870',
        views: 3,
        code: 'X-1',
        day: '01/02/2020',
        place: { lat: 1, lon: 2 },
        other: 'Hidden',
      };
      const warnings = await putInTurn(index, [
        { note: 'Rivers', ...bad },
        { note: 'Rivers', ...good },
      ]);
      expect(codes(warnings)).toEqual([Array(6).fill('value_unindexed'), []]);
      expect(await live.source(index, '0')).toMatchObject({ created: '1870?' });
      expect(await found(index, 'rivers')).toEqual(['0', '1']);
      expect(await found(index, 'rivers x-1')).toEqual(['1']);
      expect(await found(index, 'hidden')).toEqual([]);
    });

    it('takes a language that a strict mapping does not list', async () => {
      const properties = { '@id': { type: 'keyword' }, 'title.en': { type: 'text' } };
      const index = newIndex({ title: 'language_map' }, { mappings: { dynamic: 'strict', properties } });
      expect(codes(await putInTurn(index, [{ title: { cy: 'Afonydd', en: 'Rivers' } }]))).toEqual([
        ['value_unindexed'],
      ]);
      expect(await found(index, 'rivers')).toEqual(['0']);
    });

    it('is searched across nested objects and analyzers that drop stop words', async () => {
      const analysis = { analyzer: { terse: { type: 'standard', stopwords: ['the'] } } };
      const properties = {
        note: { type: 'text', analyzer: 'terse' },
        files: { type: 'nested', properties: { name: { type: 'text' } } },
      };
      const fields: Fields = { note: 'text', files: object({ name: 'text', format: 'keyword', issued: 'date' }) };
      const index = newIndex(fields, { settings: { analysis }, mappings: { properties } });
      const files = [{ name: 'Report', format: 'PDF', issued: '2020' }];
      await put(index, [draft('a', { note: 'The rivers', files }), draft('b', { note: 'The lakes' })]);
      expect(await found(index, 'the rivers report pdf')).toEqual(['a']);
    });

    it('is searched whole when it has more fields than a query can name', async () => {
      const properties = Object.fromEntries(Array.from({ length: 980 }, (_, n) => [`f${n}`, { type: 'text' }]));
      const index = newIndex({}, { mappings: { dynamic: false, properties } });
      await put(index, [draft('a', { f0: 'first', f999: 'none', f979: 'last' }), draft('b', { f0: 'first' })]);
      expect(await found(index, 'first last')).toEqual(['a']);
    });

    it('is named when the server refuses it', async () => {
      const index = newIndex({}, { mappings: { properties: { note: { type: 'prose' } } } });
      await expect(index.open()).rejects.toMatchObject({
        code: 'target_refused',
        message: expect.stringMatching(/^settings\.json: .*prose/),
      });
    });
  });
});
