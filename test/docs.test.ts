import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { configJsonSchema } from '../src/config/json-schema.js';
import { unwrap } from '../src/config/keys.js';
import { configSchema } from '../src/config/schema.js';
import { ERROR_CODES } from '../src/errors.js';
import { ROOT } from './support/cli.js';

const read = (name) => readFileSync(join(ROOT, name), 'utf8');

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

it('has a reference page that matches the schema (rewrite it with `npx vitest -u test/docs`)', async () => {
  const inner = (schema, key): any => unwrap(schema.shape[key]);
  const orchestrator = inner(inner(configSchema, 'indexing'), 'orchestrator');
  const entity = inner(orchestrator, 'list').element;
  const page = [
    '# Options\n\nGenerated from `src/config/schema.ts`. [Configuration](configuration.md) explains how they are written.\n',
    optionsTable('Top level', configSchema),
    optionsTable('`sparql` and each of `stores`', inner(configSchema, 'sparql')),
    optionsTable('`elasticsearch`', inner(configSchema, 'elasticsearch')),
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

it('ships a JSON Schema that matches the schema (rewrite it with `npx vitest -u test/docs`)', async () => {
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
