import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { EX, projectFiles, thing } from '../support/project.js';

/** With the text of the line that each warning blames. */
async function check(description) {
  const { problems, warnings } = await IndexOrchestrator.check(projectFiles(description).file);
  const on = ({ file, line }: any) => readFileSync(file, 'utf8').split('\n')[line - 1].trim();
  return { problems, warnings: warnings.map((one) => ({ ...one, on: on(one) })) };
}

describe('a CONSTRUCT that maps to another namespace', () => {
  const NEW = 'https://example.org/';
  const mapping = (construct, property = 'name') => ({
    data: ':a a :Thing ; :name "A" . :b :about :a ; :rare 1 .',
    shapes: `[] sh:targetClass <${NEW}Thing> ; sh:property [ sh:path <${NEW}${property}> ], [ sh:path <${NEW}rare> ] .`,
    entity: { select: 's.sparql.njk', construct: 'c.sparql.njk' },
    files: { 's.sparql.njk': 'SELECT ?uri { ?uri a :Thing }', 'c.sparql.njk': construct },
  });
  const WRITTEN = `CONSTRUCT { <{{ uri }}> a <${NEW}Thing> ; <${NEW}name> ?name } { <{{ uri }}> :name ?name }`;
  const COMPUTED = `CONSTRUCT { <{{ uri }}> a ?class ; ?new ?o } {
    <{{ uri }}> a ?type ; ?p ?o FILTER(isLiteral(?o))
    BIND(IRI(REPLACE(STR(?type), "^http:", "https:")) AS ?class) BIND(IRI(REPLACE(STR(?p), "^http:", "https:")) AS ?new) }`;

  it.each([WRITTEN, COMPUTED])('is sound (%#)', async (construct) => {
    expect(await check(mapping(construct))).toEqual({ problems: [], warnings: [] });
  });

  it('hides no slip in the shapes', async () => {
    expect(await check(mapping(WRITTEN, 'nmae'))).toMatchObject({
      problems: [],
      warnings: [{ code: 'unknown_term', remedy: expect.stringContaining('Write name for nmae') }],
    });
  });
});

describe('fields', () => {
  const THEMES = ':t :name "T" ; :broader :u .';
  const withTheme = (theme, more = {}) => ({
    data: `:a a :Thing ; :theme :t, "loose" . ${THEMES}`,
    shapes: thing('sh:path :theme'),
    entity: { fields: { theme } },
    ...more,
  });

  it.each([
    [{ label: ['rdfs:label', ':nmae'] }, 'unknown_term', 'label:', 'Write name for nmae'],
    [{ label: '<https://example.org/name>' }, 'unknown_term', 'label:', `Write <${EX}>`],
    [{ label: ':name', ancestors: ':broder' }, 'unknown_term', 'ancestors:', 'Write broader for broder'],
    [{ label: 'rdfs:label' }, 'empty_lookup', 'label:', `such as <${EX}name>`],
    [{ label: ':name', ancestors: ':within' }, 'empty_lookup', 'ancestors:', 'to its parents'],
  ])('with %j get a warning at that option', async (theme, code, option, cure) => {
    expect((await check(withTheme(theme))).warnings).toMatchObject([
      { code, on: expect.stringContaining(option), remedy: expect.stringContaining(cure) },
    ]);
  });

  it('get none for an unused fallback or for values at the top, in a store of their own', async () => {
    const theme = { label: ['rdfs:label', ':name'], ancestors: '^:broader', store: 'themes' };
    const more = {
      data: ':a a :Thing ; :theme :t ; :names 1 .',
      config: { stores: { themes: { files: ['themes.ttl'] } } },
      files: { 'themes.ttl': THEMES },
    };
    expect(await check(withTheme(theme, more))).toEqual({ problems: [], warnings: [] });
  });

  it('show a value that does not fit `as`', async () => {
    const data = ':a a :Thing ; :theme "2020", "May 2020" .';
    expect((await check(withTheme({ name: 'day', as: 'date' }, { data }))).warnings).toMatchObject([
      {
        code: 'shape_broken',
        on: 'as: date',
        message: expect.stringContaining('One is "May 2020".'),
        remedy: expect.stringContaining('docs/fields.md'),
      },
    ]);
  });
});
