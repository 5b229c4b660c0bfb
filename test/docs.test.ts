import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { configJsonSchema } from '../src/config/json-schema.js';
import { unwrap } from '../src/config/keys.js';
import { configSchema } from '../src/config/schema.js';
import { ERROR_CODES } from '../src/errors.js';
import { ROOT } from './support/cli.js';
import { blocksOf } from './support/page.js';
import { EX, folderWith, NAMED_THING, open, project, thing, things } from './support/project.js';

const read = (name) => readFileSync(join(ROOT, name), 'utf8');

const EXAMPLE = `# yaml-language-server: $schema=node_modules/rdf-index-orchestrator/config.schema.json
sparql: { files: [data.ttl] }
server: { port: "\${PORT:3000}" }
indexing:
  orchestrator:
    batch_size: 100
    list:
      - name: thing # an entity
        index: things
        shacl: shapes.ttl
        fields:
          name: { sort: true }
        facets:
          - { name: kind, body: kind.njk }
`;

it('has an example on the reference page that builds a document', async () => {
  const { write } = folderWith({ 'data.ttl': things(1), 'shapes.ttl': NAMED_THING, 'kind.njk': 'thing' });
  const orchestrator = await open(write('config.yaml', blocksOf('options.md')[0].body), { resume: false });
  expect((await orchestrator.preview(`${EX}t0`)).document).toMatchObject({
    name: 'Thing 0',
    facets: { kind: 'thing' },
  });
});

it('shows what its example of fields makes of a theme', async () => {
  const blocks = blocksOf('fields.md');
  const paths = ['title', 'issued', 'publisher', 'theme', 'contactPoint'].map((name) => `sh:path :${name}`);
  const { fields } = await project({
    shapes: thing(
      ...paths,
      'sh:path :distribution ; sh:node [ sh:property [ sh:path :byteSize ; sh:datatype xsd:long ] ]',
    ),
    data: `PREFIX skos: <http://www.w3.org/2004/02/skos/core#> BASE <https://example.org/theme/> :a a :Thing ; :theme <rivers> .
      <rivers> skos:prefLabel "Rivieren"@nl, "Rivières"@fr, "Rivers"@en ; skos:broader <water> .
      <water> skos:prefLabel "Water"@nl, "Eau"@fr .`,
    entity: load(blocks[0].body),
  });
  expect(await fields('a')).toEqual(JSON.parse(`{${blocks.find(({ language }) => language === 'json').body}}`));
});

function optionsTable(title, object) {
  const rows = Object.entries<any>(object.shape).flatMap(([key, schema]) => {
    if (!schema.description) return [];
    const { success, data } = schema.safeParse(undefined);
    const isShown =
      data !== undefined && !['{}', '[]'].includes(JSON.stringify(data)) && !(unwrap(schema) instanceof z.ZodObject);
    return `| \`${key}\` | ${!success ? 'required' : isShown ? `\`${data}\`` : ''} | ${schema.description} |`;
  });
  return `## ${title}\n\n| Option | Default | Meaning |\n|---|---|---|\n${rows.join('\n')}\n`;
}

it('has a reference page that matches the schema (rewrite it with `npx vitest run test/docs -u`)', async () => {
  const inner = (schema, key): any => unwrap(schema.shape[key]);
  const orchestrator = inner(inner(configSchema, 'indexing'), 'orchestrator');
  const entity = inner(orchestrator, 'list').element;
  const page = [
    '# Options\n\nGenerated from `src/config/schema.ts`. [Configuration](configuration.md) explains how they are written.\n',
    `\`\`\`yaml\n${EXAMPLE}\`\`\`\n`,
    optionsTable('Top level', configSchema),
    optionsTable('`sparql` and each of `stores`', inner(configSchema, 'sparql')),
    optionsTable('`elasticsearch`', inner(configSchema, 'elasticsearch')),
    optionsTable('`queue`', inner(configSchema, 'queue')),
    optionsTable('`server`', inner(configSchema, 'server')),
    optionsTable('`changes`', inner(configSchema, 'changes')),
    optionsTable('Each of `changes.polls`', inner(inner(configSchema, 'changes'), 'polls').element),
    optionsTable('`changes.kafka`', inner(inner(configSchema, 'changes'), 'kafka')),
    optionsTable('`indexing.orchestrator`', orchestrator),
    optionsTable('An entity', entity),
    optionsTable('Each of `fields`', unwrap(inner(entity, 'fields').valueType)),
    optionsTable('A facet', inner(entity, 'facets').element),
  ];
  await expect(page.join('\n')).toMatchFileSnapshot('../docs/options.md');
});

it('ships a JSON Schema that matches the schema (rewrite it with `npx vitest run test/docs -u`)', async () => {
  await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../config.schema.json');
});

it('explains every error code, with its status and exit code', () => {
  const documented = [...read('docs/errors.md').matchAll(/^\| `(\w+)` \| (\d+) \| (\d) \|/gm)];
  expect(
    Object.fromEntries(
      documented.map(([, code, status, exit]) => [code, { status: Number(status), exit: Number(exit) }]),
    ),
  ).toEqual(ERROR_CODES);
});

it('links only to files that exist, and lists every page in the README', () => {
  const pages = readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const linksOf = (page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link));
  expect(['README.md', ...pages].flatMap(linksOf).filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(pages));
});
