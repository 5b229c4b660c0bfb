import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { slug } from '../../src/init/entity.js';
import { Folder } from '../../src/init/folder.js';
import { ROOT } from '../support/cli.js';
import { EX } from '../support/project.js';
import { indexed, refusal, withData } from './support.js';

const RDF = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#';
const THING = ':a a :Thing ; :name "Anvil" .';
const TRIPLES = [`<${EX}a> <${RDF}type> <${EX}Thing>`, `<${EX}a> <${EX}name> "Anvil"`];
const SYNTAXES = {
  ttl: `@prefix ex: <${EX}> . ex:a a ex:Thing ; ex:name "Anvil" .`,
  nt: TRIPLES.map((triple) => `${triple} .\n`).join(''),
  nq: TRIPLES.map((triple, i) => `${triple} <${EX}g${i}> .\n`).join(''),
  trig: `<${EX}g> { ${TRIPLES.join(' . ')} }`,
  rdf: `<rdf:RDF xmlns:rdf="${RDF}" xmlns:ex="${EX}"><ex:Thing rdf:about="${EX}a" ex:name="Anvil"/></rdf:RDF>`,
  jsonld: JSON.stringify({ '@context': { '@vocab': EX }, '@id': `${EX}a`, '@type': 'Thing', name: 'Anvil' }),
};

it('reads every syntax, plain and gzipped', async () => {
  const project = withData('');
  const files = Object.entries(SYNTAXES).flatMap(([extension, text]) => {
    const about = (name: string): string => text.replaceAll(`${EX}a`, EX + name).replace('ex:a ', `ex:${name} `);
    return [
      { name: `a.${extension}`, content: Buffer.from(about(`a.${extension}`)) },
      { name: `a.${extension}.gz`, content: gzipSync(about(`a.${extension}.gz`)) },
    ];
  });
  const { entities } = await project.run({ data: files.map(({ name, content }) => project.write(name, content)) });
  expect(entities[0]?.sampled).toBe(12);
  const { hits } = await (await project.index()).orchestrator.search({ q: 'anvil', limit: 20 });
  expect(hits.map(({ id }) => id).sort()).toEqual(files.map(({ name }) => EX + name).sort());
});

describe('refuses, with cause and remedy, and writes nothing:', () => {
  const shapes = ':S sh:targetClass :Other .';
  it.each([
    ['an empty file', '', {}, 'not_found', /data is empty/],
    ['a broken file', ':a a', {}, 'rdf_invalid', /data\.ttl:\d+: .* Correct the file/],
    ['data without types', ':a :name "A" .', {}, 'not_found', /rdf:type.*config.yaml by hand.*docs\/init.md/],
    ['only blank nodes', '[] a :Thing .', {}, 'request_invalid', /any class are blank nodes/],
    ['a class of blank nodes', `${THING} [] a :Part .`, { classes: ['Part'] }, 'request_invalid', /:Part are blank/],
    ['an absent class', THING, { classes: ['Thng'] }, 'not_found', /no instance of "Thng".*mean ":Thing"/],
    ['an unclear class', `${THING} :b a owl:Thing .`, { classes: ['Thing'] }, 'request_invalid', /:Thing, owl:Thing/],
    ['shapes for other data', THING, { shapes }, 'shape_invalid', /any class of the data \(:Thing\).*:Other/],
    ['shapes for another class', THING, { shapes, classes: [':Thing'] }, 'shape_invalid', /No shape targets :Thing/],
    ['a missing file', THING, { data: ['nothing.ttl'] }, 'file_missing', /no file "nothing.ttl"/],
    ['a path through a file', THING, { data: [join(ROOT, 'package.json/a.ttl')] }, 'file_missing', /no file/],
    ['a folder', THING, { data: [import.meta.dirname] }, 'request_invalid', /is a folder/],
    ['a URL without scheme', THING, { data: ['me:hush@localhost:1/ds'] }, 'request_invalid', /^(?!.*hush).*http:/],
    ['a URL of another kind', THING, { data: ['ftp://me:hush@localhost'] }, 'request_invalid', /^(?!.*hush).*HTTP/],
    ['a wrong search server', THING, { elasticsearch: 'localhost' }, 'request_invalid', /search server is not/],
  ])('%s', async (_, data, request, code, text) => {
    expect(await refusal(withData(data, request))).toEqual({ code, text: expect.stringMatching(text) });
  });

  it.each(['config.yaml', 'shapes.ttl'])('an existing %s, before it reads the data', async (name) => {
    const project = withData('broken');
    project.write(name, Buffer.from('mine'));
    expect((await refusal(project)).text).toContain(`${name} exists`);
    expect(project.read(name)).toBe('mine');
  });

  it('a link that leads nowhere', async () => {
    const project = withData(THING);
    symlinkSync(join(project.folder, 'elsewhere'), project.config);
    expect((await refusal(project)).text).toContain('config.yaml exists');
  });

  it('a file that appears while it samples', async () => {
    const project = withData(THING);
    const run = project.run({ onProgress: () => project.write('shapes.ttl', Buffer.from('mine')) });
    await expect(run).rejects.toThrow('shapes.ttl exists');
    expect([project.listing(), project.read('shapes.ttl')]).toEqual([['data.ttl', 'shapes.ttl'], 'mine']);
  });
});

it('writes paths that work from another folder, and keeps odd text as text', async () => {
  const project = withData('');
  const odd = `<${EX}a> a <${EX}x#Größe$'&> ; <${EX}null> "2020-01-01" ; <${EX}a.b:c#> <${EX}v> ; <${EX}name> "A" .`;
  const data = [project.write('${HOME} [1] #"a": \u0085.ttl', odd)];
  const config = join(project.folder, 'new/deeper/My Site.yaml');
  const { files, entities } = await project.run({ data, config });
  expect(files).toEqual([config, join(project.folder, 'new/deeper/My Site.shapes.ttl')]);
  expect(entities[0]).toMatchObject({ index: 'my-site-große', fields: { null: { as: 'date' } } });
  expect(loadConfig(config).config.sparql?.files).toEqual(['../../${HOME} [1] #"a": \u0085.ttl']);
});

it('keeps the letters of any script in its names', async () => {
  expect(['ガイド', 'पुस्तक', 'НовыйМузей', 'Café', '書'.repeat(30)].map(slug)).toEqual([
    'ガイド',
    'पुस्तक',
    'новый-музей',
    'cafe',
    '書'.repeat(20),
  ]);
  const project = withData(':a a :書籍 ; :著者 [ :名前 "夏目" ] .');
  expect((await project.run()).entities[0]?.name).toBe('書籍');
  expect(project.read('shapes.ttl')).toContain('[ sh:path :著者 ; sh:node shape:書籍_著者');
});

it('gives a remedy for a remote context that init can follow', async () => {
  const project = withData('');
  const withContext = (context: unknown): string =>
    project.write('a.jsonld', Buffer.from(JSON.stringify({ '@context': context, '@id': `${EX}a`, '@type': 'Event' })));
  const remote = withContext('https://schema.org');
  const { text } = await refusal(project, { data: [remote] });
  expect(text).not.toContain('`contexts`');
  expect((await refusal(project, { shapes: remote })).text).toBe(text);
  const { entities } = await project.run({ data: [withContext(JSON.parse(/\{.*\}/.exec(text)?.[0] ?? ''))] });
  expect(entities[0]?.class).toBe('https://schema.org/Event');
});

it('documents a configuration that runs on data without rdf:type', async () => {
  const [, section = ''] = readFileSync(join(ROOT, 'docs/init.md'), 'utf8').split('## Data without rdf:type');
  const project = withData(':a <http://www.wikidata.org/prop/direct/P31> :City ; rdfs:label "Ghent"@en .');
  for (const [, name = '', text = ''] of section.matchAll(/```\w+\n# (\S+)\n(.*?)```/gs))
    project.write(name, Buffer.from(text));
  expect((await (await project.index()).orchestrator.search('ghent')).total).toBe(1);
});

it('gives a configuration elsewhere that runs', async () => {
  const project = withData(THING);
  const { config } = await project.run({ config: join(project.folder, 'config/config.yaml') });
  expect((await indexed(config, project.folder)).report.counts.written).toBe(1);
});

it('points editors to the JSON Schema only where the package is near', () => {
  expect(new Folder(join(ROOT, 'site/config.yaml')).jsonSchema).toBe('../config.schema.json');
  expect(new Folder(join(ROOT, 'a/b/c/config.yaml')).jsonSchema).toBeUndefined();
});
