import { afterAll, expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { searchServers } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { countingProxy, faultyStore } from '../support/http.js';
import { projectFiles, thing } from '../support/project.js';
import { deleteIndices, request } from '../support/search.js';

const DATA = ':a a :Thing ; :name "A" ; :day "2020-01-01"^^xsd:date ; :part [ :name "B" ] .';
const PROPERTIES = [
  'sh:path :name ; sh:datatype xsd:string',
  'sh:path :day ; sh:datatype xsd:date',
  'sh:path :part ; sh:node [ sh:property [ sh:path :name ; sh:datatype xsd:string ] ]',
];
const TEXT = { type: 'text' };
const OWN_ANALYZER = { analysis: { analyzer: { own: { type: 'custom', tokenizer: 'whitespace' } } } };

const fields = (given) => ({ entity: { fields: given } });
const settings = (body) => ({ entity: { settings: 's.json' }, files: { 's.json': JSON.stringify(body) } });
const mapped = (name, mapping) => fields({ [name]: { mapping } });
const plain = (properties, own = {}) => ({ plain: { settings: own, mappings: { properties } } });

/** What the index was made from, what the configuration is now, and the verdict with a part of its reason. */
const CASES: [string, any, any, string, string][] = [
  ['no index', undefined, {}, 'reindex', 'does not exist'],
  ['no change', {}, {}, 'nothing', 'this configuration'],
  ['an added field', {}, { shapes: thing(...PROPERTIES, 'sh:path :size ; sh:datatype xsd:int') }, 'reindex', 'changed'],
  ['an added multi-field', {}, mapped('name', { ...TEXT, fields: { raw: { type: 'keyword' } } }), 'reindex', 'changed'],
  ['another type', {}, fields({ name: { as: 'keyword' } }), 'reset', 'name changes from text to keyword'],
  ['another analyzer', {}, mapped('name', { ...TEXT, analyzer: 'whitespace' }), 'reset', '`analyzer`'],
  ['other analysis settings', {}, settings({ settings: OWN_ANALYZER }), 'reset', 'analysis'],
  ['nested', {}, fields({ part: { nested: true } }), 'reset', 'from object to nested'],
  ['no longer nested', fields({ part: { nested: true } }), {}, 'reset', 'from nested to object'],
  ['index: false', {}, mapped('name', { ...TEXT, index: false }), 'reset', '`index`'],
  ['another format', {}, mapped('day', { type: 'date', format: 'yyyy-MM-dd' }), 'reset', '`format`'],
  ['a plain index that fits', plain({ name: TEXT }), {}, 'reindex', 'another program'],
  ['a plain index that does not', plain({ day: TEXT }), {}, 'reset', 'from text to date'],
  ['a plain index without room', plain({}, { 'mapping.total_fields.limit': 5 }), {}, 'reset', 'limit of 5'],
  [
    'a plain index without our analyzer',
    plain({}),
    settings({ settings: OWN_ANALYZER, mappings: { properties: { name: { ...TEXT, analyzer: 'own' } } } }),
    'reset',
    'analyzer own',
  ],
];

for (const server of searchServers) {
  describeWith([server], `what an index needs on ${server}`, (urls) => {
    const url = urls[server];
    afterAll(() => deleteIndices(url, 'check-needs-'));

    it('tells the address of an index from that of its server', async () => {
      const { file } = projectFiles({ data: DATA, config: { elasticsearch: { url: `${url}/things` } } });
      expect((await IndexOrchestrator.check(file, { live: true })).problems).toMatchObject([
        { code: 'target_unavailable', remedy: expect.stringContaining('not to an index') },
      ]);
    });

    it.each(CASES)('after %s is what index-all finds', async (name, before, now, needs, reason) => {
      const index = `check-needs-${CASES.findIndex(([one]) => one === name)}`;
      const [store, proxy] = [await faultyStore(DATA), await countingProxy(url)];
      const fileOf = (description, address = url) =>
        projectFiles({
          shapes: thing(...PROPERTIES),
          ...description,
          entity: { ...description.entity, index },
          config: { sparql: { url: store.url }, elasticsearch: { url: address } },
        }).file;
      const indexAll = async (description) => {
        const orchestrator = await IndexOrchestrator.create(fileOf(description));
        return orchestrator.indexAll().finally(() => orchestrator.close());
      };
      if (before?.plain) await request(url, 'PUT', `/${index}`, before.plain);
      else if (before) await indexAll(before);

      const report = await IndexOrchestrator.check(fileOf(now, proxy.url), { live: true });
      expect(report).toMatchObject({ problems: [], indices: [{ needs, reason: expect.stringContaining(reason) }] });
      expect(proxy.requests.filter((one) => !/^GET |\/_mget/.test(one))).toEqual([]);

      const { error, counts } = await indexAll(now);
      expect([error?.code, counts.written]).toEqual([
        needs === 'reset' ? 'reset_needed' : undefined,
        needs === 'reindex' ? 1 : 0,
      ]);
    });
  });
}
