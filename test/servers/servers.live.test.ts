import { Admin } from '@platformatic/kafka';
import { expect, it } from 'vitest';
import { searchServers, stores } from './index.js';
import { replaceData, updateData, VIRTUOSO_DEFAULT_GRAPH } from './load.js';
import { describeWith } from './suites.js';

async function select(url: string, query: string): Promise<string[][]> {
  const headers = { accept: 'application/sparql-results+json' };
  const response = await fetch(url, { method: 'POST', body: new URLSearchParams({ query }), headers });
  const { head, results } = (await response.json()) as {
    head: { vars: string[] };
    results: { bindings: Array<Record<string, { value: string }>> };
  };
  return results.bindings.map((row) => head.vars.map((name) => row[name]?.value ?? ''));
}

for (const name of stores) {
  describeWith([name], `loading ${name}`, ({ [name]: url }) => {
    const inDefaultGraph = (pattern: string) =>
      name === 'virtuoso' ? `GRAPH <${VIRTUOSO_DEFAULT_GRAPH}> { ${pattern} }` : pattern;

    it('drops what was loaded or inserted earlier', async () => {
      await replaceData(name, url, '<urn:s> <urn:p> "a" .\n<urn:s> <urn:p> "b" <urn:g> .\n');
      await updateData(name, url, 'INSERT DATA { GRAPH <urn:h> { <urn:s> <urn:p> "c" } }');
      const everywhere = 'SELECT DISTINCT ?o { { <urn:s> ?p ?o } UNION { GRAPH ?g { <urn:s> ?p ?o } } } ORDER BY ?o';
      expect(await select(url, everywhere)).toEqual([['a'], ['b'], ['c']]);
      await replaceData(name, url, '');
      expect(await select(url, everywhere)).toEqual([]);
    });

    it('keeps a blank node the same across graphs and across a long text', async () => {
      const filler = Array.from({ length: 3000 }, (_, index) => `_:n${index} <urn:filler> "${'x'.repeat(500)}" .`);
      await replaceData(name, url, ['<urn:s> <urn:p> _:a.b.', ...filler, '_:a.b <urn:q> "end" <urn:g> .'].join('\n'));
      const joined = `${inDefaultGraph('<urn:s> <urn:p> ?node')} GRAPH ?g { ?node <urn:q> ?o } FILTER isBlank(?node)`;
      expect(await select(url, `SELECT ?g ?o { ${joined} }`)).toEqual([['urn:g', 'end']]);
    });

    it('leaves IRIs and literals as they are', async () => {
      const iri = 'http://example.org/é?a=1&b=_:c#d';
      await replaceData(name, url, `# "a comment\n<${iri}> <urn:p> "é 語 😀 \\u00e8 \\\\u0041 \\" _:a #\\n%+" .\n`);
      expect(await select(url, `SELECT ?s ?o { ${inDefaultGraph('?s ?p ?o')} }`)).toEqual([
        [iri, 'é 語 😀 è \\u0041 " _:a #\n%+'],
      ]);
    });

    it('refuses text that is not N-Quads', async () => {
      await expect(replaceData(name, url, '<urn:s> <urn:p> .\n')).rejects.toThrow(/answered [45]00/);
    });
  });
}

for (const name of searchServers) {
  describeWith([name], `starting ${name}`, ({ [name]: url }) => {
    it('stores and finds a document', async () => {
      const index = `${url}/test-servers-${process.pid}`;
      const headers = { 'content-type': 'application/json' };
      await fetch(`${index}/_doc/1?refresh=true`, { method: 'PUT', headers, body: '{"title":"Two words"}' });
      const found = await (await fetch(`${index}/_count?q=title:words`)).json();
      await fetch(index, { method: 'DELETE' });
      expect(found).toMatchObject({ count: 1 });
    });
  });
}

describeWith(['kafka'], 'starting kafka', ({ kafka: url }) => {
  it('advertises the address that it was reached at', async () => {
    const { host } = new URL(url);
    const admin = new Admin({ clientId: 'test', bootstrapBrokers: [host] });
    const { brokers } = await admin.metadata({ topics: [] }).finally(() => admin.close());
    expect([...brokers.values()].map((broker) => `${broker.host}:${broker.port}`)).toContain(host);
  });
});
