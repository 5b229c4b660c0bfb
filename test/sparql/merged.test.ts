import { expect, it } from 'vitest';
import { XSD } from '../../src/rdf/vocabulary.js';
import { compileConstruct } from '../../src/sparql/queries.js';
import { checkMerged } from './merged.js';
import { EX, httpStore, memoryStore, oxigraphOf, query, recorded, serve, unwrap } from './support.js';

it('splits a merged CONSTRUCT into what each own query gives', { timeout: 60_000 }, () =>
  checkMerged(async (trig) => memoryStore(trig), Number(process.env.PROPERTY_RUNS ?? 300)),
);

const term = (value) => `{ "type" : "literal", "value" : ${value} , "datatype" : "${XSD}integer" }`;
const subject = (name, ...values) => `"${EX}${name}" : { "${EX}p" : [ ${values.map(term).join(' ,\n')} ] }`;
const WHOLE = `{ ${subject('a', 1, '12345678901234567890')} ,\n${subject('b', 3, 4)}\n}\n`;

it.each([
  ['whole', 200, WHOLE, 0],
  ['cut at a line break', 200, WHOLE.replace(/,\n[^\n]*\n\}\n$/, ''), 1],
  ['empty', 200, '', 1],
  ['one with a key twice', 200, `{ ${subject('a', 1)} , ${subject('a', 2)} }`, 1],
  ['one with a double', 200, WHOLE.replace('integer', 'double'), 1],
  ['refused', 400, 'no', 1],
  ['not acceptable', 406, '', 1],
])("gives the right triples when Virtuoso's merged answer is %s", async (_, status, merged, asRows) => {
  const data = oxigraphOf(':a :p 1, "12345678901234567890"^^xsd:integer . :b :p 3, 4 .');
  const url = await serve((text, response, { headers: { accept } }) => {
    const isMerged = accept === 'application/rdf+json';
    const body = isMerged ? merged : data.query(text, { results_format: accept.split(',')[0] });
    response.writeHead(isMerged ? status : 200, { server: 'Virtuoso' }).end(body);
  });
  const whole = httpStore(url);
  await whole.select('SELECT * {}');
  const store = { ...recorded(whole), constructIfCheap: (text) => whole.constructIfCheap(text) };
  const construct = await compileConstruct(query('CONSTRUCT { $U ?p ?o } { $U ?p ?o }'), { store, batch: true });
  const values = (await construct.run([`${EX}a`, `${EX}b`])).map((triples) =>
    unwrap(triples)
      .map(({ object }) => object.value)
      .sort(),
  );
  expect([values, store.queries.length]).toEqual([
    [
      ['1', '12345678901234567890'],
      ['3', '4'],
    ],
    asRows,
  ]);
});
