import { afterAll, beforeAll, expect, it } from 'vitest';
import { stores } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { EX, project, thing } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';

const TEXTS = [
  `> " \\ { } # & ' % two  spaces`,
  'one\ntwo\r\n# three',
  '{{ 7*7 }} {% if x %} {# #}',
  '[[${uri}]] [(${uri})]',
  "$& $` $' $1",
  '<DOCUMENT_ID>',
  '\\u0022 } \\U00000022 \\',
  `""" ''' " . } #`,
];
const LEGAL = [
  "it's",
  'a&b=c&&d',
  'a#b',
  'a?q=*',
  '*',
  '(a)OR(b)!~+-',
  "$&$'$1",
  '..a,b;c',
  ...TEXTS.map(encodeURIComponent),
].map((name) => `${EX}x/${name}`);
const ILLEGAL = [...TEXTS, 'a b', '100%', 'a>b', 'a"b', 'a\\u0022b', 'a\\'].map((name) => `${EX}x/${name}`);

const iri = (text: string): string =>
  `<${text.replace(/[<>"{}|^`\\\s]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`)}>`;
const textOf = (i: number): string => TEXTS[i % TEXTS.length];
const triples = (keys: string[]): string =>
  keys
    .flatMap((key, i) => [
      `${iri(key)} <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <${EX}Thing> .\n`,
      `${iri(key)} <${EX}name> ${JSON.stringify(textOf(i))} .\n`,
      `<${EX}note${i}> <${EX}about> ${JSON.stringify(key)} .\n`,
      `<${EX}note${i}> <${EX}name> ${JSON.stringify(textOf(i))} .\n`,
    ])
    .join('');

const FILES = {
  'construct.sparql.njk': 'CONSTRUCT { <{{ uri }}> a :Thing ; :name ?name } WHERE { <{{ uri }}> :name ?name }',
  'values.sparql.thymeleaf': 'SELECT ?inIri { <[[${uri}]]> :name ?inIri }',
  'double.sparql.njk': 'SELECT ?inDouble { ?note :about ?a ; :name ?inDouble FILTER(STR(?a) = "{{ uri }}") }',
  'single.sparql.njk': "SELECT ?inSingle { ?note :about ?a ; :name ?inSingle FILTER(STR(?a) = '{{ uri }}') }",
  'ids.json.njk': '{ "query": { "ids": { "values": ["{{ uri }}"] } } }',
  'text.njk': '{{ uri }}',
};
const SEARCH = '/odd-notes/_search?filter_path=hits.hits._source.text';
const FACETS = [
  { body: 'values.sparql.thymeleaf' },
  { body: 'double.sparql.njk' },
  { body: 'single.sparql.njk' },
  { name: 'inText', body: 'text.njk' },
  { name: 'inPath', path: '/odd-notes/_doc/<DOCUMENT_ID>?filter_path=_source.text' },
  { name: 'inBody', path: SEARCH, body: 'ids.json.njk' },
  { name: 'inTerm', path: `${SEARCH}&q=key:<DOCUMENT_ID>` },
  { name: 'inPhrase', path: `${SEARCH}&q=key:"<DOCUMENT_ID>"` },
];

for (const name of [...stores, 'embedded'] as const) {
  describeWith(name === 'embedded' ? ['opensearch'] : [name, 'opensearch'], `odd data from ${name}`, (urls) => {
    // The embedded store refuses a file with an illegal IRI.
    const illegal = name === 'embedded' ? [] : ILLEGAL;
    const data = triples([...LEGAL, ...illegal]);
    const start = (batch: boolean) =>
      project({
        shapes: thing('sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1'),
        files: { ...FILES, 'data.nt': data },
        entity: { index: 'odd-things', construct: 'construct.sparql.njk', facets: FACETS, batch },
        config: {
          // Pages of one key, so that every key is paged past.
          sparql: { ...(name === 'embedded' ? { files: 'data.nt' } : { url: urls[name] }), page_size: batch ? 100 : 1 },
          elasticsearch: { url: urls.opensearch },
        },
      });

    beforeAll(async () => {
      if (name !== 'embedded') await replaceData(name, urls[name], data);
      await deleteIndices(urls.opensearch, 'odd-');
      await request(urls.opensearch, 'PUT', '/odd-notes', { mappings: { properties: { key: { type: 'keyword' } } } });
      const lines = LEGAL.flatMap((key, i) => [{ index: { _id: key } }, { key, text: textOf(i) }]);
      const bulk = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
      await request(urls.opensearch, 'POST', '/odd-notes/_bulk?refresh=true', bulk);
    });
    afterAll(() => deleteIndices(urls.opensearch, 'odd-'));

    it.each([true, false])('stays data, and illegal IRIs fail alone (batch: %s)', async (batch) => {
      const { orchestrator } = await start(batch);
      const report = await orchestrator.indexAll({ reset: true, force: true });
      expect(report.error).toBeUndefined();
      expect(report.failures.map(({ key, code }) => [key, code]).sort()).toEqual(
        illegal.map((key) => [key, 'uri_invalid']).sort(),
      );
      expect(report.entities.thing.queries.map(({ form }) => form)).toEqual(
        batch
          ? ['values', 'local', 'union', 'union', 'mget', 'msearch', 'msearch', 'msearch']
          : Array(8).fill('single'),
      );
      const sources = await allSources(urls.opensearch, 'odd-things');
      expect([...sources.keys()].sort()).toEqual(LEGAL.toSorted());
      for (const [i, key] of LEGAL.entries()) {
        const text = textOf(i);
        const { '@id': id, name, facets } = sources.get(key);
        const values = Object.fromEntries(Object.entries(facets).map(([facet, value]) => [facet, [value].flat()]));
        const expected = ['inIri', 'inDouble', 'inSingle', 'inPath', 'inBody', 'inTerm', 'inPhrase'];
        expect({ id, name, ...values }).toEqual({
          id: key,
          name: text,
          inText: [key],
          ...Object.fromEntries(expected.map((facet) => [facet, [text]])),
        });
      }
    });

    it('stays data when one key is indexed', async () => {
      const { orchestrator } = await start(true);
      for (const key of LEGAL) {
        expect(await orchestrator.indexOne(key), key).toMatchObject({ counts: { selected: 1, failed: 0, deleted: 0 } });
      }
      for (const key of ILLEGAL)
        await expect(orchestrator.indexOne(key)).rejects.toMatchObject({ code: 'uri_invalid' });
    });
  });
}
