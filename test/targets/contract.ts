import { describe, expect, it } from 'vitest';
import { documentId } from '../../src/documents/document.js';
import { type Generation, type Index, Superseded, type Target } from '../../src/targets/target.js';
import {
  definitionOf,
  draft,
  draftsIn,
  type Fields,
  find as found,
  manyLabels,
  object,
  put,
  searchIn,
  VERSION,
} from './support.js';

const FIELDS: Fields = {
  title: 'language_map',
  note: 'text',
  issued: 'date',
  publisher: object({ '@id': 'keyword', name: 'text' }),
  facets: object({ views: 'scalar', extra: 'json' }),
};

async function scanIds(generation: Generation): Promise<string[]> {
  const ids: string[] = [];
  for await (const page of generation.scan()) ids.push(...page.map(({ id }) => id));
  return ids.sort();
}

/** What every target promises. */
export function targetContract(target: () => Target): void {
  const newIndex = (fields = FIELDS): Index => target().index(definitionOf(fields));

  describe('documents', () => {
    it('gives back stamps and drafts by id, without a refresh', async () => {
      const index = newIndex();
      const generation = await index.open();
      const keys = ['https://example.org/a b+c?d=é#"e"', `https://example.org/${'é'.repeat(300)}`];
      const drafts = keys.map((key) => draft(key, { title: { en: 'Rivers' }, facets: { views: 3 } }));
      const sealed = drafts.map((each) => index.seal(each));
      expect(await generation.write(sealed, VERSION)).toEqual([[], []]);

      const ids = [...keys.map(documentId), 'absent'];
      expect([...(await generation.stamps(ids)).values()]).toEqual(
        sealed.map(({ id, key, entity, hash }) => ({ id, key, entity, hash })),
      );
      expect([...(await draftsIn(generation, ids)).values()]).toEqual(drafts);
    });

    it('replaces and removes documents', async () => {
      const index = newIndex();
      await put(index, [draft('a', { note: 'first' }), draft('b', { note: 'first' })]);
      await put(index, [draft('a', { note: 'second' })]);
      expect(await found(index, 'first')).toEqual(['b']);
      const generation = await index.open();
      expect(await generation.remove(['b', 'absent'], VERSION)).toEqual([true, false]);
      expect(await scanIds(generation)).toEqual(['a']);
      expect(await found(index, 'first')).toEqual([]);
    });

    it('lets no slow write replace a newer one or revive a removed document', async () => {
      const index = newIndex();
      const generation = await index.open();
      const write = (key, note, version) => generation.write([index.seal(draft(key, { note }))], version);
      await write('kept', 'newer', 20);
      await write('removed', 'first', 5);
      expect(await generation.remove(['removed', 'never'], 20)).toEqual([true, false]);
      for (const key of ['kept', 'removed', 'never'])
        expect(await write(key, 'older', 10)).toEqual([new Superseded(20)]);
      expect(await generation.remove(['kept'], 10)).toEqual([new Superseded(20)]);
      expect(await write('never', 'latest', 30)).toEqual([[]]);
      await generation.refresh();
      expect([await found(index, 'newer'), await found(index, 'older'), await found(index)]).toEqual([
        ['kept'],
        [],
        ['kept', 'never'],
      ]);
    });

    it('gives its lock to one of two rivals', async () => {
      const { lock } = newIndex();
      expect(await lock.read()).toBeUndefined();
      const won = (await Promise.all([1, 2].map((n) => lock.replace(undefined, { n })))).filter(Boolean);
      expect(won).toEqual([(await lock.read())?.revision]);
      expect([await lock.replace(won[0], { n: 3 }), await lock.replace(won[0], { n: 4 })]).toEqual([
        expect.any(String),
        undefined,
      ]);
      expect((await lock.read())?.value).toEqual({ n: 3 });
    });

    it('tells the state and fingerprint of each generation', async () => {
      const index = newIndex();
      const [previous, live, ready, building] = [
        await index.open(),
        await index.create(1),
        await index.create(2),
        await index.create(3),
      ];
      await index.promote(live);
      await index.finish(ready);
      const told = (await index.generations()).sort((a, b) => a.since - b.since);
      expect(told.map(({ generation, state, fingerprint }) => [generation.name, state, fingerprint])).toEqual(
        Object.entries({ previous, live, ready, building }).map(([state, { name }]) => [name, state, 'print']),
      );
    });

    it('takes empty batches', async () => {
      const generation = await newIndex().open();
      expect(await generation.write([], VERSION)).toEqual([]);
      expect(await generation.remove([], VERSION)).toEqual([]);
      expect((await generation.stamps([])).size).toBe(0);
      expect(await scanIds(generation)).toEqual([]);
    });

    it('scans every document while each page is being removed', async () => {
      const index = newIndex();
      const keys = Array.from({ length: 2100 }, (_, n) => `k${n}`);
      await put(
        index,
        keys.map((key) => draft(key)),
      );
      const generation = await index.open();
      const pages: string[][] = [];
      for await (const page of generation.scan()) {
        const ids = page.map(({ id }) => id);
        pages.push(ids);
        await generation.remove(ids, VERSION);
      }
      expect(pages.length).toBeGreaterThan(1);
      expect(pages.flat().sort()).toEqual(keys.sort());
    });

    it('keeps values of the wrong form, and seals what it gives back to the same hash', async () => {
      const index = newIndex();
      const drafts = [
        draft('a', { issued: '1870?', facets: { extra: { deep: 1 }, views: 5 } }),
        draft('b', { publisher: ['Plantin', { name: 'Moretus' }], facets: { extra: 'flat', views: 'n/a' } }),
      ];
      for (const each of drafts) await put(index, [each]);
      const generation = await index.open();
      const stored = [...(await draftsIn(generation, ['a', 'b'])).values()];
      const stamps = [...(await generation.stamps(['a', 'b'])).values()];
      expect(stored).toEqual(drafts);
      expect(stored.map((each) => index.seal(each).hash)).toEqual(stamps.map(({ hash }) => hash));
      const { hits } = await searchIn([index], 'plantin flat n/a');
      expect(hits.map(({ document }) => document)).toEqual([drafts[1]?.body]);
    });
  });

  describe('generations', () => {
    it('has nothing live before the first open, and one generation after a race to open', async () => {
      const definition = definitionOf(FIELDS);
      const index = target().index(definition);
      expect(await index.live()).toBeUndefined();
      expect(await found(index)).toEqual([]);
      const opened = await Promise.all([1, 2, 3].map(() => target().index(definition).open()));
      const live = await index.live();
      expect(opened.map(({ name }) => name)).toEqual([live?.name, live?.name, live?.name]);
    });

    it('shows a new generation only once it is promoted, and can go back', async () => {
      const index = newIndex();
      await put(index, [draft('old')]);
      const [first, second] = [await index.open(), await index.create(1)];
      await second.write([index.seal(draft('new'))], VERSION);
      expect(await found(index)).toEqual(['old']);
      await index.promote(second);
      expect(await found(index)).toEqual(['new']);
      await index.promote(first);
      expect(await found(index)).toEqual(['old']);
      expect(await scanIds(second)).toEqual(['new']);
    });

    it('keeps the previous generation and one that is being built, and deletes older ones', async () => {
      const index = newIndex();
      const [building, first, second, third] = [
        await index.create(1),
        await index.create(1),
        await index.create(1),
        await index.create(1),
      ];
      for (const generation of [first, second, third, third]) await index.promote(generation);
      expect((await index.live())?.name).toBe(third.name);
      expect(await scanIds(second)).toEqual([]);
      expect(await scanIds(building)).toEqual([]);
      await expect(scanIds(first)).rejects.toMatchObject({ code: 'target_refused' });
    });

    it('drops any generation but the live one, and no write brings it back', async () => {
      const index = newIndex();
      await put(index, [draft('a')]);
      const [live, spare] = [await index.open(), await index.create(1)];
      for (const generation of [live, spare, spare]) await index.drop(generation);
      await expect(spare.write([index.seal(draft('b'))], VERSION)).rejects.toMatchObject({ code: 'target_refused' });
      await expect(spare.stamps(['a'])).rejects.toMatchObject({ code: 'target_refused' });
      await expect(spare.stamps(['a'])).rejects.toMatchObject({ code: 'target_refused' });
      await expect(index.promote(spare)).rejects.toMatchObject({ code: 'target_refused' });
      expect(await found(index)).toEqual(['a']);
    });
  });

  describe('search', () => {
    let shared: Promise<Index> | undefined;
    const library = (): Promise<Index> => {
      shared ??= (async (): Promise<Index> => {
        const index = newIndex();
        await put(index, [
          draft('a', { title: { en: 'The Rivers', fr: 'Rivières' }, publisher: { name: 'Water Board' } }),
          draft('b', { title: { en: 'Rivers AND lakes', zh: '中国河流数据', ja: '日本の河川データ' } }, 'other'),
          draft('c', { note: 'Mountains', publisher: { '@id': 'https://example.org/org/7' } }),
        ]);
        return index;
      })();
      return shared;
    };

    it.each([
      ['RIVERS', ['a', 'b']],
      ['the rivers', ['a']],
      ['rivers rivières board', ['a']],
      ['rivers mountains', []],
      ['', ['a', 'b', 'c']],
      [' * ', ['a', 'b', 'c']],
      ['rivers OR mountains', []],
      ['rivers AND', ['b']],
      ['-lakes "rivers (', ['b']],
      ['note:mountains', []],
      ['mount*', []],
      ['rivers\0lakes', ['b']],
      ['https://example.org/org/7', ['c']],
      ['河流', ['b']],
      ['河川 データ', ['b']],
      ['流河', []],
      ['purl.org', []],
      ['thing', []],
    ])('for %j finds %j', async (text, ids) => {
      expect(await found(await library(), text)).toEqual(ids);
    });

    it('filters by entity, spans indices and counts past the limit', async () => {
      const [first, second] = [await library(), newIndex()];
      await put(second, [draft('d', { note: 'rivers' })]);
      const [indices, request] = [[first, second, newIndex()], { q: 'rivers', limit: 2 }];
      const all = await searchIn(indices, request);
      expect([all.total, all.hits.length]).toEqual([3, 2]);
      expect(await searchIn(indices, { ...request, entity: 'other' })).toMatchObject({
        total: 1,
        hits: [{ id: 'b', index: first.name, entity: 'other', document: { '@id': 'b' } }],
      });
    });

    it('refuses more words than a query can hold', async () => {
      const text = Array.from({ length: 201 }, (_, n) => `w${n}`).join(' ');
      await expect(found(await library(), text)).rejects.toMatchObject({ code: 'request_invalid' });
    });

    it('finds every label of ten properties in 200 languages', async () => {
      const properties = Array.from({ length: 10 }, (_, n) => `p${n}`);
      const index = newIndex(Object.fromEntries(properties.map((name) => [name, 'language_map'])));
      const labels = Object.fromEntries(properties.map((name) => [name, manyLabels(name)]));
      expect(await put(index, [draft('a', labels), draft('b')])).toEqual([[], []]);
      for (const name of properties) {
        const words = Object.keys(manyLabels(name)).map((tag) => `${name}x${tag}`);
        expect(await found(index, words.join(' '))).toEqual(['a']);
      }
    });
  });
}
