import fc from 'fast-check';
import * as oxigraph from 'oxigraph';
import { describe, expect, it } from 'vitest';
import { parseJsonResults } from '../../src/sparql/formats/json.js';
import { parseTsvResults as parseTsv } from '../../src/sparql/formats/tsv.js';
import { parseVirtuosoXml as parseXml } from '../../src/sparql/formats/virtuoso-xml.js';
import { faultyStore } from '../support/http.js';
import { project, things } from '../support/project.js';

const XSD = 'http://www.w3.org/2001/XMLSchema#';
const parseTsvResults = (text) => parseTsv(Buffer.from(text));
const parseVirtuosoXml = (text) => parseXml(Buffer.from(text));
const ids = ({ variables, rows }) => rows.map((row) => variables.map((name) => row[name]?.id));

it('reads from TSV what it reads from JSON', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\\t\n\r\'<>@^ _:é😀\u0001u0') });
  const iri = fc
    .nat(3000)
    .map((n) => oxigraph.namedNode(`http://example.org/${n % 2 ? 'é' : 'x'}/${n}/same-last-part`));
  const typed = (values, type) =>
    fc.constantFrom(...values).map((value) => oxigraph.literal(value, oxigraph.namedNode(XSD + type)));
  const object = fc.oneof(
    iri,
    fc.constant(oxigraph.blankNode('b1')),
    text.map((value) => oxigraph.literal(value)),
    text.map((value) => oxigraph.literal(value, 'en-GB')),
    text.map((value) => oxigraph.literal(value, oxigraph.namedNode('urn:type'))),
    typed(['1', '-7', 'x'], 'integer'),
    typed(['1.5', '2', '-.5'], 'decimal'),
    typed(['1e3', '0.5', 'INF'], 'double'),
    typed(['true', 'no'], 'boolean'),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(iri, object), { maxLength: 120, size: 'max' }), (pairs) => {
      const store = new oxigraph.Store(
        pairs.map(([subject, value]) => oxigraph.triple(subject, oxigraph.namedNode('urn:p'), value)),
      );
      const ask = (results_format) =>
        String(store.query('SELECT ?s ?constructor ?p ?o ?none { ?s ?p ?o }', { results_format }));
      expect(ids(parseTsvResults(ask('text/tab-separated-values')))).toEqual(ids(parseJsonResults(ask('json'))));
    }),
    { seed: 4, numRuns: 100 },
  );
});

it.each([
  '"a"\t"b"\n',
  '?a\t?b\n<x:y>\n',
  '?a\n<x:y>',
  '?a\n<x:y>\t<x:z>\n',
  '?a\n"a"\t"b"\n',
  '?a\n"\\q"\n',
  '?a\n<<( <x:s> <x:p> <x:o> )>>\n',
  '?a\n<x:y>\nQuery timed out\n',
])('refuses the TSV %j', (body) => expect(() => parseTsvResults(body)).toThrow());

it('keeps a text direction out of the language tag', () => {
  expect(ids(parseTsvResults('?a\n"x"@ar--rtl\n"y"@en-GB--ltr\n'))).toEqual([['"x"@ar'], ['"y"@en-gb']]);
});

describe("Virtuoso's XML", () => {
  const binding = (name, term) => `\n   <binding name="${name}">${term}</binding>`;
  const results = [
    binding('a', '<uri>urn:a?b&amp;c</uri>') +
      binding('b', '<literal xml:lang="en-GB">&lt;&#233;&#x1F600;\n&quot;</literal>'),
    binding('b', `<literal datatype="${XSD}boolean">1</literal>`),
    binding('a', '<bnode>nodeID://b1</bnode>'),
  ].map((row) => `\n  <result>${row}\n  </result>`);
  const body = `<sparql xmlns="x">\n <head>\n  <variable name="a"/>\n  <variable name="b"/>\n </head>\n <results>${results.join('')}\n </results>\n</sparql>`;

  it('is read', () => {
    expect(ids(parseVirtuosoXml(body))).toEqual([
      ['urn:a?b&c', '"<é😀\n""@en-gb'],
      [undefined, `"true"^^${XSD}boolean`],
      ['_:nodeID://b1', undefined],
    ]);
  });

  it('is refused wherever it is cut', () => {
    for (let length = 0; length < body.length; length++)
      expect(() => parseVirtuosoXml(body.slice(0, length))).toThrow();
  });
});

it('takes no TSV that was cut at a line break', async () => {
  const store = await faultyStore(things(20));
  let cuts = 0;
  store.around = (_, answer) => {
    const { headers, body } = answer();
    const isTsv = headers['content-type'].includes('tab-separated') && ++cuts > 0;
    return { headers: { ...headers, server: 'Oxigraph' }, body: isTsv ? body.replace(/(.*\n){3}$/, '') : body };
  };
  const { orchestrator, found } = await project({
    config: { sparql: { url: store.url } },
    indexing: { batch_size: 2 },
  });
  expect((await orchestrator.indexAll()).status).toBe('succeeded');
  expect(await found('thing')).toHaveLength(20);
  expect(cuts).toBeGreaterThanOrEqual(5);
  expect(cuts).toBeLessThan(10);
});

it('asks in JSON if a gateway refuses TSV', async () => {
  const store = await faultyStore(things(20));
  let refusals = 0;
  store.around = (_, answer) => {
    const { headers, body } = answer();
    const isTsv = headers['content-type'].includes('tab-separated') && ++refusals > 0;
    return isTsv ? { status: 406 } : { headers: { ...headers, server: 'Oxigraph' }, body };
  };
  const { orchestrator, found } = await project({ config: { sparql: { url: store.url } } });
  expect((await orchestrator.indexAll()).status).toBe('succeeded');
  expect(await found('thing')).toHaveLength(20);
  expect(refusals).toBeGreaterThan(0);
});
