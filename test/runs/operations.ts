import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { faultyStore } from '../support/http.js';
import { EX, NAMED_THING, thing, things } from '../support/project.js';
import { projectsOn } from './projects.js';

const counts = (some) => ({ selected: 0, written: 0, unchanged: 0, deleted: 0, skipped: 0, failed: 0, ...some });
const select = (where) => `SELECT ?uri { ${where} }`;

/** What the operations promise, on any target. `target` is its section of the configuration. */
export function operationsSuite(target) {
  const { project, hooked } = projectsOn(target);

  describe('index-all', () => {
    it('writes what changed and removes what is gone (fault 15)', async () => {
      const { orchestrator, setData, found } = await project({
        data: ':a a :Thing ; :name "Ant" . :b a :Thing . :c a :Thing .',
      });
      expect(await orchestrator.indexAll()).toMatchObject({
        status: 'succeeded',
        counts: counts({ selected: 3, written: 3 }),
      });
      expect((await orchestrator.indexAll()).counts).toEqual(counts({ selected: 3, unchanged: 3 }));
      setData(':a a :Thing ; :name "Bee" . :c a :Thing .');
      expect((await orchestrator.indexAll()).counts).toEqual(
        counts({ selected: 2, written: 1, unchanged: 1, deleted: 1 }),
      );
      expect([await found(), await found('bee'), await found('ant')]).toEqual([['a', 'c'], ['a'], []]);
    });

    it.each([false, true])(
      'leaves no empty document of a key that goes after it was selected (reset: %s)',
      async (reset) => {
        const store = await faultyStore(things(3));
        const { orchestrator, found } = await project({ config: { sparql: { url: store.url } } });
        await orchestrator.indexAll();
        store.around = (query, answer) => {
          if (query.includes('orchestrator_key')) store.update('DELETE WHERE { :t1 ?p ?o }');
          return answer();
        };
        expect(await orchestrator.indexAll({ reset })).toMatchObject({ status: 'succeeded', counts: { skipped: 1 } });
        expect(await found()).toEqual(['t0', 't2']);
      },
    );

    it('pages through a store that shuffles unordered answers (fault 1)', async () => {
      const store = await faultyStore(things(5));
      let turn = 0;
      store.around = (query, answer) => {
        const reply = answer();
        if (/ORDER BY/.test(query)) return reply;
        const json = JSON.parse(reply.body);
        const rows = json.results.bindings.reverse();
        rows.push(...rows.splice(0, ++turn % 4));
        return { ...reply, body: JSON.stringify(json) };
      };
      const { orchestrator, found } = await project({
        config: { sparql: { url: store.url, page_size: 2 } },
        indexing: { batch_size: 2 },
      });
      expect((await orchestrator.indexAll()).counts).toEqual(counts({ selected: 5, written: 5 }));
      expect([await found(), await found('thing 3')]).toEqual([['t0', 't1', 't2', 't3', 't4'], ['t3']]);
      expect(store.queries.filter((query) => /LIMIT 2/.test(query))).toHaveLength(4);
    });

    it('skips a selected blank node (fault 4)', async () => {
      const { orchestrator, found } = await project({
        data: ':a a :Thing . [] a :Thing . :b a :Thing .',
        config: { sparql: { files: 'data.trig', page_size: 2 } },
      });
      expect(await orchestrator.indexAll()).toMatchObject({
        status: 'succeeded',
        counts: counts({ selected: 2, written: 2, skipped: 1 }),
      });
      expect(await found()).toEqual(['a', 'b']);
    });

    it('fails a key alone if the store refuses it or it is no IRI', async () => {
      const store = await faultyStore(things(5));
      store.around = (query, answer) => {
        if (query.includes(`<${EX}t3>`)) return { status: 500, body: 'poison' };
        const reply = answer();
        return { ...reply, body: reply.body.replace(`${EX}t0"`, `${EX}a> }"`) };
      };
      const { orchestrator, found } = await project({ config: { sparql: { url: store.url } } });
      const { status, failures } = await orchestrator.indexAll();
      expect(status).toBe('partial');
      expect(failures).toMatchObject([
        { key: `${EX}a> }`, code: 'uri_invalid' },
        { key: `${EX}t3`, code: 'store_refused', message: expect.stringContaining('poison') },
      ]);
      expect(await found()).toEqual(['t1', 't2', 't4']);
    });

    it('goes on with the other indices when the select of one fails', async () => {
      const store = await faultyStore(things(1));
      store.around = (query, answer) => (query.includes('Broken') ? { status: 400, body: 'no such thing' } : answer());
      const { orchestrator, found } = await project({
        config: { sparql: { url: store.url } },
        files: { 's.sparql.njk': select('?uri a :Broken') },
        entities: [{ name: 'bad', index: `ops-${randomUUID()}`, select: 's.sparql.njk' }, {}],
      });
      expect(await orchestrator.indexAll()).toMatchObject({
        status: 'failed',
        entities: { bad: { error: { code: 'store_refused' } }, thing: { counts: { written: 1 } } },
      });
      expect(await found()).toEqual(['t0']);
    });

    it('keeps a document that paging missed', async () => {
      const store = await faultyStore(things(3));
      const { orchestrator, found } = await project({ config: { sparql: { url: store.url } } });
      await orchestrator.indexAll();
      store.around = (query, answer) => {
        const reply = answer();
        return /ORDER BY/.test(query) ? { ...reply, body: reply.body.replace(`${EX}t1`, `${EX}t0`) } : reply;
      };
      expect((await orchestrator.indexAll(true)).counts).toEqual(counts({ selected: 3, written: 3 }));
      expect(await found()).toEqual(['t0', 't1', 't2']);
    });

    it.each([false, true])('empties no index by accident (fault 5; reset: %s)', async (reset) => {
      const { orchestrator, setData, found } = await project({ data: things(210) });
      await orchestrator.indexAll();
      for (const left of [0, 104]) {
        setData(things(left));
        expect(await orchestrator.indexAll({ reset })).toMatchObject({
          status: 'failed',
          error: { code: 'removal_refused' },
          counts: { deleted: 0 },
        });
        expect(await found()).toHaveLength(210);
      }
      expect(await orchestrator.indexAll({ reset, force: true })).toMatchObject({
        status: 'succeeded',
        counts: { deleted: 106 },
      });
      setData(things(4));
      expect(await orchestrator.indexAll({ reset })).toMatchObject({ status: 'succeeded', counts: { deleted: 100 } });
      expect(await found()).toHaveLength(4);
    });

    it.each([
      [false, 'CLEAR ALL'],
      [true, 'CLEAR ALL'],
      [false, 'DELETE WHERE { ?s :name ?o }'],
      [true, 'DELETE WHERE { ?s :name ?o }'],
    ])('empties no index when the store loses its data after the selection (reset: %s, %s)', async (reset, loss) => {
      const store = await faultyStore(things(3));
      const { orchestrator, found } = await project({
        config: { sparql: { url: store.url } },
        files: { 'c.sparql.njk': 'CONSTRUCT WHERE { <{{ uri }}> :name ?name }' },
        entity: { construct: 'c.sparql.njk' },
      });
      await orchestrator.indexAll();
      store.around = (query, answer) => {
        if (query.includes('orchestrator_key')) store.update(loss);
        return answer();
      };
      expect(await orchestrator.indexAll({ reset })).toMatchObject({
        status: 'failed',
        error: { code: 'removal_refused' },
      });
      expect(await found('thing')).toEqual(['t0', 't1', 't2']);
      if (loss === 'CLEAR ALL') return;
      expect((await orchestrator.indexAll({ reset, force: true })).counts.written).toBe(3);
      expect(await orchestrator.indexAll({ reset })).toMatchObject({
        status: 'succeeded',
        warnings: [{ code: 'no_data', count: 3 }],
      });
    });

    it.each([false, true])('neither removes nor swaps with a limit or in a dry run (reset: %s)', async (reset) => {
      const { orchestrator, setData, found } = await project({ data: things(3) });
      await orchestrator.indexAll();
      setData(`:a a :Thing . :b a :Thing . ${things(2)}`);
      expect((await orchestrator.indexAll({ reset, dryRun: true })).counts).toMatchObject({
        written: reset ? 4 : 2,
        deleted: 1,
      });
      expect(await found()).toEqual(['t0', 't1', 't2']);
      expect((await orchestrator.indexAll({ reset, limit: 1 })).counts).toEqual(counts({ selected: 1, written: 1 }));
      expect(await found()).toEqual([...(reset ? [] : ['a']), 't0', 't1', 't2']);
    });

    it('indexes and removes a URI that is too long to be an id', async () => {
      const long = `${EX}${'é'.repeat(300)}`;
      const { orchestrator, setData } = await project({ data: `:a a :Thing . <${long}> a :Thing ; :name "Long" .` });
      await orchestrator.indexAll();
      expect((await orchestrator.search('long')).hits).toMatchObject([
        { id: expect.stringMatching(/^sha256:/), document: { '@id': long } },
      ]);
      expect((await orchestrator.indexAll()).counts.unchanged).toBe(2);
      setData(':a a :Thing .');
      expect((await orchestrator.indexAll()).counts.deleted).toBe(1);
    });
  });

  describe('reset', () => {
    it('carries a failed document over, and does not swap past 1% of failures', async () => {
      const state = await hooked({ data: things(100) });
      const { orchestrator, setData, found } = state;
      await orchestrator.indexAll();
      const failing = (pattern) => (uri) => (pattern.test(uri) ? Promise.reject(new Error('no')) : undefined);
      setData(things(100).replaceAll('"Thing', '"New'));
      state.hook = failing(/t[12]$/);
      expect(await orchestrator.indexAll(true)).toMatchObject({
        status: 'failed',
        error: { code: 'too_many_failures' },
      });
      expect(await found('new')).toEqual([]);
      state.hook = failing(/t1$/);
      expect(await orchestrator.indexAll(true)).toMatchObject({
        status: 'partial',
        warnings: [{ code: 'carried_over', key: `${EX}t1` }],
      });
      expect([(await found('new')).length, await found('thing 1')]).toEqual([99, ['t1']]);
    });

    it.each([false, true])('keeps the updates accepted during a run (reset: %s)', async (reset) => {
      const state = await hooked({ data: things(3) });
      const { orchestrator, setData, found } = state;
      await orchestrator.indexAll();
      setData(things(3).replaceAll('"Thing', '"Older'));
      // The run has read the store by now, and writes after the updates.
      state.hook = async () => {
        state.hook = () => undefined;
        setData(':t0 a :Thing ; :name "Edited" . :t2 a :Thing ; :name "Older 2" . :new a :Thing .');
        for (const name of ['t0', 't1', 'new']) await orchestrator.indexOne(EX + name);
      };
      expect((await orchestrator.indexAll({ reset })).status).toBe('succeeded');
      expect([await found(), await found('edited')]).toEqual([['new', 't0', 't2'], ['t0']]);
    });
  });

  describe('index-one', () => {
    it('writes what is selected, and removes what is not (fault 15)', async () => {
      const { orchestrator, setData, found } = await project({
        data: ':a a :Thing . :b a :Thing . :draft a :Thing ; :draft true .',
        files: { 's.sparql.njk': select('?uri a :Thing FILTER NOT EXISTS { ?uri :draft true }') },
        entity: { select: 's.sparql.njk' },
      });
      for (const name of ['draft', 'a', 'b', 'unknown']) await orchestrator.indexOne(EX + name);
      expect(await found()).toEqual(['a', 'b']);
      setData(':a a :Thing .');
      expect((await orchestrator.indexOne(`${EX}b`, 'thing')).counts).toEqual(counts({ deleted: 1 }));
      expect(await found()).toEqual(['a']);
    });

    it('reports its time by step and by facet', async () => {
      const state = await hooked({ data: things(1) });
      state.hook = () => new Promise((resolve) => setTimeout(resolve, 30));
      const { steps, facets } = (await state.orchestrator.indexOne(`${EX}t0`)).timings;
      expect(Object.keys(steps)).toEqual(expect.arrayContaining(['collect', 'shape', 'seal', 'compare', 'write']));
      expect(facets.hook).toBeGreaterThan(20);
    });

    it('gives the same document as index-all', async () => {
      const { orchestrator } = await project({ data: things(2) });
      await orchestrator.indexOne(`${EX}t0`);
      expect((await orchestrator.indexAll()).counts).toEqual(counts({ selected: 2, written: 1, unchanged: 1 }));
      const { hits } = await orchestrator.search('thing 0');
      const { document } = await orchestrator.preview(`${EX}t0`);
      expect(hits[0].document).toEqual({ ...document, _orchestrator: undefined });
    });
  });

  describe('entities that share an index', () => {
    const shared = (data) =>
      project({
        data,
        shapes: `${NAMED_THING} :OtherShape sh:targetClass :Other .`,
        entities: [{ shape: ':ThingShape' }, { name: 'other', shape: ':OtherShape' }],
      });

    it('leave a document to the last one that selects it', async () => {
      const { orchestrator, found, setData } = await shared(':a a :Thing . :b a :Thing, :Other . :c a :Other .');
      await orchestrator.indexAll({ entity: 'thing' });
      expect(await found()).toEqual(['a']);
      await orchestrator.indexOne(`${EX}b`, 'thing');
      expect(await found('', 'other')).toEqual(['b']);
      await orchestrator.indexAll({ entity: 'thing', reset: true });
      expect([await found('', 'thing'), await found('', 'other')]).toEqual([['a'], ['b', 'c']]);

      setData(':a a :Thing . :b a :Thing . :c a :Other .');
      expect((await orchestrator.indexAll({ entity: 'other' })).counts.deleted).toBe(0);
      expect([await found('', 'thing'), await found('', 'other')]).toEqual([['a', 'b'], ['c']]);
    });

    it("do not remove each other's documents", async () => {
      const { orchestrator, found, setData } = await shared(':a a :Thing . :b a :Other . :c a :Other .');
      await orchestrator.indexAll();
      setData(':a a :Thing . :c a :Other .');
      await orchestrator.indexAll({ entity: 'thing' });
      expect(await found()).toEqual(['a', 'b', 'c']);
    });
  });

  describe('values that differ in form', () => {
    async function inBothOrders(shapes, data, check) {
      for (const order of [
        ['a', 'b'],
        ['b', 'a'],
      ]) {
        const made = await project({ shapes, data: `:a a :Thing . :b a :Thing . ${data}` });
        for (const name of order) expect((await made.orchestrator.indexOne(EX + name)).counts.written).toBe(1);
        await check(made);
      }
    }

    it.each(['', '; sh:class :Org'])('a literal and a node (fault 7) under "%s"', (constraint) =>
      inBothOrders(
        thing(`sh:path :publisher ; sh:maxCount 1 ${constraint}`),
        ':a :publisher "Xylo" . :b :publisher :org .',
        async ({ fields, found }) => {
          expect([await fields('a'), await fields('b')]).toEqual([
            { publisher: { '@value': 'Xylo' } },
            { publisher: { '@id': `${EX}org` } },
          ]);
          expect([await found(), await found('xylo')]).toEqual([['a', 'b'], ['a']]);
        },
      ),
    );

    it.each([
      [
        'sh:nodeKind sh:Literal',
        [{ '@value': 'xa' }],
        [
          { '@value': 'ya', '@language': 'en' },
          { '@value': 'za', '@language': 'fr' },
        ],
      ],
      ['sh:uniqueLang true', { '@none': 'xa' }, { en: 'ya', fr: 'za' }],
    ])('plain and tagged text (fault 8) under %s', (constraint, a, b) =>
      inBothOrders(
        thing(`sh:path :title ; ${constraint}`),
        ':a :title "xa" . :b :title "ya"@en, "za"@fr .',
        async ({ fields, found }) => {
          expect([await fields('a'), await fields('b')]).toEqual([{ title: a }, { title: b }]);
          expect([await found('xa'), await found('za')]).toEqual([['a'], ['b']]);
        },
      ),
    );

    it('a date written "1870?" (fault 9)', async () => {
      const shapes = `${NAMED_THING} ${thing('sh:path :made ; sh:datatype xsd:date ; sh:maxCount 1')}`;
      const { orchestrator } = await project({ shapes, data: ':a a :Thing ; :name "Clock" ; :made "1870?" .' });
      const report = await orchestrator.indexAll();
      expect(report).toMatchObject({ status: 'succeeded', counts: { written: 1 } });
      expect(report.warnings[0]).toMatchObject({ key: `${EX}a`, message: expect.stringContaining('made') });
      expect((await orchestrator.search('clock')).hits).toMatchObject([{ document: { made: '1870?' } }]);
    });

    it('labels in 200 languages on ten properties (fault 10)', async () => {
      const letters = (n) => String.fromCharCode(97 + Math.floor(n / 26), 97 + (n % 26));
      const labels = Array.from({ length: 2000 }, (_, i) => ({
        property: `:p${i % 10}`,
        tag: letters(Math.floor(i / 10)),
        word: `w${i}x`,
      }));
      const shapes = thing(...labels.slice(0, 10).map(({ property }) => `sh:path ${property} ; sh:uniqueLang true`));
      const data = `:b a :Thing . :a a :Thing ${labels.map(({ property, tag, word }) => `; ${property} "${word}"@${tag}`).join('')} .`;
      const { orchestrator, found } = await project({ shapes, data });
      expect(await orchestrator.indexAll()).toMatchObject({
        status: 'succeeded',
        counts: { written: 2 },
        warnings: [],
      });
      // A hit has all the words of its search.
      for (let i = 0; i < labels.length; i += 20)
        expect(
          await found(
            labels
              .slice(i, i + 20)
              .map(({ word }) => word)
              .join(' '),
          ),
        ).toEqual(['a']);
    });
  });
}
