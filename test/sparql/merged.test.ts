import { expect, it } from 'vitest';
import { compileConstruct } from '../../src/sparql/queries.js';
import { checkMerged } from './merged.js';
import { EX, httpStore, memoryStore, oxigraphOf, query, serve, unwrap } from './support.js';

it('splits a merged CONSTRUCT into what each own query gives', { timeout: 60_000 }, () =>
  checkMerged(async (trig) => memoryStore(trig), Number(process.env.PROPERTY_RUNS ?? 300)),
);

it('takes no merged triples from a gateway that drops the length, and with it the last line', async () => {
  const data = oxigraphOf(':a :p 1, 2 . :b :p 3, 4 .');
  const url = await serve((text, response, request) => {
    const isConstruct = text.startsWith('CONSTRUCT');
    const body = String(data.query(text, { results_format: request.headers.accept.split(',')[0] }));
    response.writeHead(200, { server: 'Virtuoso' }).write(isConstruct ? body.replace(/.*\n$/, '') : body);
    response.end();
  });
  const store = httpStore(url);
  await store.select('SELECT * {}');
  const construct = await compileConstruct(query('CONSTRUCT { $U ?p ?o } { $U ?p ?o }'), { store, batch: true });
  expect((await construct.run([`${EX}a`, `${EX}b`])).map((triples) => unwrap(triples).length)).toEqual([2, 2]);
});
