import { execFile } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Contexts } from '../../src/rdf/files.js';
import { EmbeddedEndpoint } from '../../src/sparql/embedded-endpoint.js';
import { EndpointStore } from '../../src/sparql/store.js';
import { folderWith, lines, rowTuples, serve } from './support.js';

function open(files: Record<string, string | Uint8Array>, contexts: Contexts = {}, timeoutMs = 60_000) {
  const folder = folderWith(files);
  const endpoint = new EmbeddedEndpoint(
    () => readdirSync(folder).map((name) => join(folder, name)),
    contexts,
    timeoutMs,
  );
  onTestFinished(() => endpoint.close());
  const store = new EndpointStore(endpoint, 2);
  const objects = async (text = 'SELECT ?o { ?s ?p ?o }') => lines(rowTuples(await store.select(text), ['o'])).sort();
  return { folder, endpoint, objects };
}

const rdfXml = (body: string): string =>
  `<?xml version="1.0"?>\n<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">\n${body}\n</r:RDF>\n`;
const SYNTAXES: Record<string, (text: string) => string> = {
  ttl: (text) => `@prefix x: <urn:x:> .\nx:a x:p "${text}" .\n`,
  nt: (text) => `<urn:x:a> <urn:x:p> "${text}" .\n`,
  nq: (text) => `<urn:x:a> <urn:x:p> "${text}" <urn:x:g> .\n`,
  trig: (text) => `<urn:x:g> {\n<urn:x:a> <urn:x:p> "${text}" }\n`,
  rdf: (text) => rdfXml(`<r:Description r:about="urn:x:a"><x:p>${text}</x:p></r:Description>`),
  jsonld: (text) => `{\n"@id": "urn:x:a", "urn:x:p": "${text}" }\n`,
};

describe('the embedded store', { timeout: 60_000 }, () => {
  it.each(Object.entries(SYNTAXES))('reads .%s: plain, gzipped, and with BOM and CRLF', async (extension, write) => {
    const { objects } = open({
      [`a.${extension}`]: write('é'),
      [`b.${extension}.gz`]: gzipSync(write('zipped')),
      [`c.${extension.toUpperCase()}`]: `\ufeff${write('windows').replaceAll('\n', '\r\n')}`,
    });
    expect(await objects()).toEqual(['"windows"', '"zipped"', '"é"']);
  });

  it('has each triple of any graph once in its default graph', async () => {
    const { objects } = open({ 'a.trig': '<a:a> <a:p> 1 . <a:g> { <a:a> <a:p> 1, 2 } <a:h> { <a:a> <a:p> 2, 3 }' });
    expect(await objects()).toEqual(['1', '2', '3']);
    expect(await objects('SELECT ?o FROM <a:h> { ?s ?p ?o }')).toEqual(['2', '3']);
  });

  it('keeps the blank nodes of two files apart', async () => {
    const { objects } = open({ 'a.nt': '_:x <a:p> "1" .', 'b.nt': '_:x <a:p> "2" .' });
    expect(await objects('SELECT (COUNT(DISTINCT ?s) AS ?o) { ?s ?p ?v }')).toEqual(['2']);
  });

  it('reads changed, added and removed files again', async () => {
    const { folder, endpoint, objects } = open({ 'a.ttl': '<a:a> <a:p> 1 .' });
    const after = async (change: () => void) => {
      change();
      await endpoint.refresh();
      return objects();
    };
    expect(await objects()).toEqual(['1']);
    expect(await after(() => writeFileSync(join(folder, 'a.ttl'), '<a:a> <a:p> 2 .'))).toEqual(['2']);
    await expect(after(() => writeFileSync(join(folder, 'b.ttl'), '<'))).rejects.toMatchObject({ code: 'rdf_invalid' });
    expect(await after(() => writeFileSync(join(folder, 'b.ttl'), '<a:a> <a:p> 3 .'))).toEqual(['2', '3']);
    expect(await after(() => rmSync(join(folder, 'a.ttl')))).toEqual(['3']);
  });

  it.each<[string, string | Uint8Array, number | undefined]>([
    ['bad.ttl', '<a:a> <a:p> 1 .\n\n<a:a> <a:p> nope .\n', 3],
    ['bad.nq', '<a:a> <a:p> "1" .\n<a:a b> <a:p> "1" .\n', 2],
    ['bad.jsonld', '{\n"@id": "a:a"\n"a:p": 1 }', 3],
    ['bad.rdf', rdfXml('<r:Description>'), undefined],
    ['bad.ttl.gz', 'not zipped', undefined],
    ['latin.ttl', Buffer.from('<a:a> <a:p> "é" .', 'latin1'), undefined],
    ['data.csv', 'a,b', undefined],
  ])('names the fault in %s', async (name, content, line) => {
    const file = expect.stringContaining(name);
    await expect(open({ [name]: content }).objects()).rejects.toMatchObject({ code: 'rdf_invalid', file, line });
  });

  it('fetches no remote context, and takes a local copy', async () => {
    let requests = 0;
    const url = await serve((_, response) => response.end(`${++requests}`));
    const files = { 'a.jsonld': JSON.stringify({ '@context': url, '@id': 'a:a', name: 'A' }) };
    await expect(open(files).objects()).rejects.toMatchObject({ remedy: expect.stringContaining('`contexts`') });
    const copy = join(folderWith({ copy: '{"@context":{"name":"a:name"}}' }), 'copy');
    expect(await open(files, { [url]: copy }).objects()).toEqual(['"A"']);
    expect(requests).toBe(0);
  });

  it('gives up a query that takes too long, and answers the next', async () => {
    const { objects } = open({ 'a.ttl': `<a:a> <a:p> ${Array.from({ length: 100 }, (_, i) => i)} .` }, {}, 2000);
    const endless = objects('SELECT (COUNT(*) AS ?o) { ?s ?p ?a, ?b, ?c, ?d, ?e, ?f }');
    const next = objects('SELECT (COUNT(*) AS ?o) { ?s ?p ?a }');
    await expect(endless).rejects.toMatchObject({
      code: 'store_refused',
      message: expect.stringContaining('read_timeout'),
    });
    expect(await next).toEqual(['100']);
  });

  it('lets the process exit without being closed, but not before it has answered', async () => {
    const file = join(folderWith({ 'a.ttl': '<a:a> <a:p> "here" .' }), 'a.ttl');
    const script = `
      import { EmbeddedEndpoint } from '${new URL('../../dist/sparql/embedded-endpoint.js', import.meta.url)}';
      const endpoint = new EmbeddedEndpoint(() => [${JSON.stringify(file)}], {}, 60000);
      console.log(String((await endpoint.send('CONSTRUCT WHERE { ?s ?p ?o }', 'application/n-triples')).body));`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script], {
      timeout: 50_000,
    });
    expect(stdout).toContain('"here"');
  });
});
