import { describe, expect, it } from 'vitest';
import type { ServerAnswer } from '../../src/elasticsearch/client.js';
import type { Index, IndexDefinition } from '../../src/targets/target.js';
import { failure, type Seen } from './http.js';
import { describeOnEachServer } from './live.js';
import { definitionOf, draft, draftsIn, find, put, schemaOf, VERSION } from './support.js';

const isBulk = ({ path }: Seen): boolean => path.includes('/_bulk');
const idsIn = ({ body }: Seen): string[] => [...body.matchAll(/"_id":"(.*?)"/g)].map(([, id = '']) => id);

describeOnEachServer('generations', (live) => {
  const found = (index: Index, text?: string): Promise<string[]> => find(index, text);

  /** An index under the name itself, with a document that is not ours. */
  async function plainIndex(): Promise<IndexDefinition> {
    const mappings = { dynamic: false, properties: { note: { type: 'text' }, issued: { type: 'date' } } };
    const definition = definitionOf({ note: 'text', issued: 'date' }, { mappings });
    await live.call('PUT', `/${definition.name}`, { mappings, aliases: { [`${definition.name}.public`]: {} } });
    await live.call('PUT', `/${definition.name}/_doc/theirs?refresh=true`, { note: 'rivers' });
    return definition;
  }

  it('builds without refresh and replicas, and restores them at promote', async () => {
    const index = live.target.index(definitionOf({}, { settings: { number_of_replicas: 2 } }));
    const generation = await index.create(1);
    expect(await live.settings(generation.name)).toMatchObject({
      'index.refresh_interval': '-1',
      'index.number_of_replicas': '0',
    });
    await index.promote(generation);
    const settings = await live.settings(index.name);
    expect([settings['index.refresh_interval'], settings['index.number_of_replicas']]).toEqual([undefined, '2']);
  });

  it("gives the user's aliases to the live generation alone, and deletes no index for its name", async () => {
    const base = definitionOf({});
    const [alias, lookalike] = [`${base.name}.public`, `${base.name}-20200101000000-abcdef`];
    const index = live.target.index({
      ...base,
      settings: { file: 'settings.json', body: { aliases: { [alias]: {} } } },
    });
    await live.call('PUT', `/${lookalike}`);
    const [first, second, third] = [await index.open(), await index.create(1), await index.create(1)];
    expect(await live.indices(alias)).toEqual([first.name]);
    await index.promote(second);
    await index.promote(third);
    expect(await live.indices(alias)).toEqual([third.name]);
    expect(await live.indices(index.name)).toEqual([lookalike, second.name, third.name].sort());
  });

  it('leaves one index when callers race to open, and then opens with one request', async () => {
    const { target, seen } = await live.proxied((_, forward) => forward());
    const index = target.index(definitionOf({}));
    const [generation] = await Promise.all([index.open(), index.open(), index.open()]);
    expect(await live.indices(index.name)).toEqual([generation.name]);
    seen.length = 0;
    await index.open();
    expect(seen.map(({ method }) => method)).toEqual(['GET']);
  });

  it('adds new fields, with new hashes, and asks for a reset for any other change', async () => {
    const definition = definitionOf({ size: 'long' });
    const before = live.target.index(definition);
    const { name } = await before.open();
    const after = live.target.index({ ...definition, schema: schemaOf({ size: 'long', note: 'text' }) });
    expect((await after.open()).name).toBe(name);
    expect(after.seal(draft('a')).hash).not.toBe(before.seal(draft('a')).hash);
    const mapping = await live.call('GET', `/${name}/_mapping`);
    expect(mapping[name]).toHaveProperty('mappings.properties.note');

    const analysis = { analyzer: { default: { type: 'keyword' } } };
    for (const change of [
      { schema: schemaOf({ size: 'text', more: 'text' }) },
      { settings: { file: 'settings.json', body: { settings: { analysis } } } },
    ]) {
      await expect(live.target.index({ ...definition, ...change }).open()).rejects.toMatchObject({
        code: 'reset_needed',
      });
    }
    expect(await live.call('GET', `/${name}/_mapping`)).toEqual(mapping);
  });

  it('refuses an index of a newer format', async () => {
    const definition = definitionOf({});
    await live.call('PUT', `/${definition.name}`, { mappings: { _meta: { orchestrator: { format: 2 } } } });
    await expect(live.target.index(definition).open()).rejects.toThrow('has format 2');
  });

  describe('a plain index', () => {
    it('is written to as it is, and kept as a clone when it is replaced', async () => {
      const index = live.target.index(await plainIndex());
      expect(await put(index, [draft('ours', { note: 'rivers', issued: '1870?' })])).toMatchObject([
        [{ code: 'value_unindexed' }],
      ]);
      expect(await found(index, 'rivers')).toEqual(['ours', 'theirs']);
      const plain = await index.open();
      expect((await plain.stamps(['theirs'])).get('theirs')).toEqual({ id: 'theirs', key: 'theirs' });
      expect([...(await draftsIn(plain, ['ours', 'theirs'])).keys()]).toEqual(['ours']);

      const next = await index.create(1);
      await index.promote(next);
      expect(await found(index)).toEqual([]);
      expect(await live.indices(`${index.name}.public`)).toEqual([next.name]);
      const [clone = ''] = (await live.indices(index.name)).filter((name) => name !== next.name);
      expect(await live.call('GET', `/${clone}/_count`)).toMatchObject({ count: 2 });
      expect(await live.settings(clone)).toMatchObject({ 'index.blocks.write': 'false' });
      await expect(plain.write([index.seal(draft('late'))], VERSION)).rejects.toMatchObject({ code: 'target_refused' });

      await index.promote(await index.create(1));
      expect(await live.indices(index.name)).not.toContain(clone);
    });

    it.each(['/_clone', '/_aliases'])('stays writable when %s fails', async (step) => {
      const { target } = await live.proxied(({ path }, forward) =>
        path.includes(step) ? failure(500, 'fault') : forward(),
      );
      const index = target.index(await plainIndex());
      const next = await index.create(1);
      await expect(index.promote(next)).rejects.toMatchObject({ code: 'target_unavailable' });
      await put(index, [draft('ours')]);
      expect(await found(index)).toEqual(['ours', 'theirs']);
      expect(await live.indices(index.name)).toEqual([index.name, next.name]);
    });
  });

  describe('under faults', () => {
    it('believes the alias, and not the answer to the swap', async () => {
      let swap: (forward: () => Promise<ServerAnswer>) => Promise<ServerAnswer> = async () => ({
        status: 200,
        body: { acknowledged: true, errors: true },
      });
      const { target } = await live.proxied(({ path }, forward) => (path === '/_aliases' ? swap(forward) : forward()));
      const index = target.index(definitionOf({}));
      const [, next] = [await index.open(), await index.create(1)];
      await expect(index.promote(next)).rejects.toMatchObject({ code: 'target_refused' });
      swap = (forward) => forward().then(() => failure(500, 'lost'));
      await index.promote(next);
      expect((await index.live())?.name).toBe(next.name);
    });

    it('resends an item that met 429, and not one that met 400', async () => {
      const { target, seen } = await live.proxied(async (request, forward) => {
        if (!isBulk(request) || idsIn(request).length < 3) return forward();
        await put(live.target.index(definition), [draft('a')]);
        const item = (status: number, type: string): object => ({ index: { status, error: { type, reason: type } } });
        const items = [
          { index: { status: 201 } },
          item(429, 'rejected_execution_exception'),
          item(400, 'mapper_parsing_exception'),
        ];
        return { status: 200, body: { items } };
      });
      const definition = definitionOf({});
      const index = target.index(definition);
      const generation = await index.open();
      const outcomes = await generation.write(
        ['a', 'b', 'c'].map((key) => index.seal(draft(key))),
        VERSION,
      );
      expect(outcomes).toMatchObject([[], [], { code: 'document_rejected' }]);
      expect(seen.filter(isBulk).map(idsIn)).toEqual([['a', 'b', 'c'], ['b']]);
      await generation.refresh();
      expect(await found(index)).toEqual(['a', 'b']);
    });

    it('sends at most 5 MB at once, splits on 413, and fails only what is too large alone', async () => {
      const { target, seen } = await live.proxied((request, forward) =>
        request.body.length > 2_500_000 ? { status: 413, body: '' } : forward(),
      );
      const index = target.index(definitionOf({ raw: 'unindexed' }));
      const sizes = { a: 2, b: 2, c: 3, d: 1 };
      const sealed = Object.entries(sizes).map(([key, size]) =>
        index.seal(draft(key, { raw: 'x'.repeat(size * 1e6) })),
      );
      expect(await (await index.open()).write(sealed, VERSION)).toMatchObject([
        [],
        [],
        { code: 'document_rejected' },
        [],
      ]);
      expect(seen.filter(isBulk).map((request) => idsIn(request).join(''))).toEqual(['ab', 'a', 'b', 'cd', 'c', 'd']);
    });

    it('does not take a scan that skips a page, or a short bulk answer, for a whole one', async () => {
      const { target } = await live.proxied(async (request, forward) => {
        if (isBulk(request)) return { status: 200, body: { items: [] } };
        const answer = await forward();
        if (request.path.includes('scroll=')) (answer.body as { hits: { hits: unknown[] } }).hits.hits.pop();
        return answer;
      });
      const definition = definitionOf({});
      await put(live.target.index(definition), [draft('a')]);
      const generation = await target.index(definition).open();
      await expect(generation.scan()[Symbol.asyncIterator]().next()).rejects.toThrow('1 of them never came');
      await expect(generation.remove(['a'], VERSION)).rejects.toThrow('answered 0 of 1 items');
    });

    it('stops at a write block, and does not blame the documents', async () => {
      const index = live.target.index(definitionOf({}));
      await index.open();
      await live.call('PUT', `/${index.name}/_settings`, { 'index.blocks.write': true });
      await expect(put(index, [draft('a')])).rejects.toMatchObject({ code: 'target_refused' });
    });
  });
});
