import { describe, expect, it } from 'vitest';
import { Resources } from '../../src/config/resources.js';
import { isIri } from '../../src/rdf/iri.js';
import { compileTemplate } from '../../src/templates/template.js';
import { folderWith } from '../support/project.js';

const URI = "http://example.org/a?b=1&c='$&'";
const entityConfig = { name: 'say "hi" \\ <now>\n', depth: 3, languages: ['en', 'fr'] };

function compile(file, text, syntax: any = 'sparql', files = {}) {
  const resources = new Resources([folderWith(files).folder]);
  return compileTemplate({ file, text }, { syntax, entityConfig, uriNames: ['uri', 'alias'], resources });
}

describe.each([
  ['t.njk', (name) => `{{ ${name} }}`],
  ['t.thymeleaf', (name) => `[[\${${name}}]]`],
  ['t.thymeleaf', (name) => `[(\${${name}})]`],
])('escaping in %s', (file, write) => {
  const [uri, name] = [write('uri'), write('entityConfig.name')];

  it.each([
    ['sparql', `<${uri}> <${write('alias')}/x>`, `<${URI}> <${URI}/x>`],
    ['sparql', `<urn:${name}>`, '<urn:say%20%22hi%22%20%5C%20%3Cnow%3E%0A>'],
    ['sparql', `'${uri}'`, "'http://example.org/a?b=1&c=\\'$&\\''"],
    ['sparql', `FILTER(?a < 1) """${name}"""`, 'FILTER(?a < 1) """say \\"hi\\" \\\\ <now>\\n"""'],
    ['sparql', `# it's ${name}\n<urn:a#${uri}>`, `# it's say "hi" \\ <now> \n<urn:a#${URI}>`],
    ['sparql', `LIMIT ${write('entityConfig.depth')}`, 'LIMIT 3'],
    [
      'json',
      `["${name}", ${uri}, ${write('entityConfig.depth')}]`,
      `[${JSON.stringify(entityConfig.name)}, "${URI}", 3]`,
    ],
    ['text', `${uri} ${name}`, `${URI} ${entityConfig.name}`],
  ])('%s %j', (syntax, text, output) => {
    const template = compile(file, text, syntax);
    expect(template.render(URI)).toBe(output);
    expect(template.computesWithUri).toBeUndefined();
  });

  it('refuses a URI outside brackets and quotes', () => {
    expect(() => compile(file, `SELECT * {\n${uri} ?p ?o }`)).toThrow(`${file}:2: In this query an IRI stands outside`);
  });
});

describe('Thymeleaf', () => {
  it('drops comments, and leaves SPARQL and JSON that look like markup', () => {
    const text =
      '<!--/* [[${no}]] */-->{{ ?s ?p [(<urn:a>|<urn:b>) ?o] }} [[1, 2]] /*[- x -]*/[[${entityConfig.languages}]]';
    expect(compile('t.thymeleaf', text, 'text').render(URI)).toBe(
      '{{ ?s ?p [(<urn:a>|<urn:b>) ?o] }} [[1, 2]] [en, fr]',
    );
  });

  it.each([
    '[# th:if="${uri}"]x[/]',
    '[[${#strings.toUpperCase(uri)}]]',
    "[[${uri} + 'x']]",
    '[[#{message}]]',
    '<p th:text="${uri}">',
    '<th:block>',
    '[[${url}]]',
    '[[${entityConfig.constructor}]]',
  ])('refuses %s with its line', (text) => {
    expect(() => compile('t.thymeleaf', `<!--/* a\nb */-->\n${text}`)).toThrow(/^t\.thymeleaf:3: /);
  });
});

describe('Nunjucks', () => {
  it.each([
    ['{{ uri | upper }}', 'HTTP://E/A/7'],
    ['{% if "7" in uri %}yes{% endif %}', 'yes'],
    ['{{ uri.split("/")[4] }}', '7'],
    ['{% set other = alias %}{{ other }}', 'http://e/a/7'],
    ['{% set text %}{{ uri }}{% endset %}{{ text | upper }}', 'HTTP://E/A/7'],
    ['{% filter upper %}{{ uri }}{% endfilter %}', 'HTTP://E/A/7'],
    ['{% macro m(u) %}<{{ u }}>{% endmacro %}{{ m(uri) }}', '<http://e/a/7>'],
    ['{% include "upper.njk" %}', 'HTTP://E/A/7'],
  ])('sees that %s computes with the URI', (text, output) => {
    const template = compile('t.njk', text, 'text', { 'upper.njk': '{{ uri | upper }}' });
    expect(template.render('http://e/a/7')).toBe(output);
    expect(template.computesWithUri).toMatch(/njk:1 computes with/);
  });

  it('stays plain through includes, loops and conditions on the configuration', () => {
    const text =
      '{% for tag in entityConfig.languages %}{% if tag != "fr" %}{% include "part.njk" %}{% endif %}{% endfor %}';
    const template = compile('t.njk', text, 'sparql', { 'part.njk': "<{{ uri }}> '{{ uri }}'@{{ tag }}" });
    expect([template.render("urn:it's"), template.computesWithUri]).toEqual(["<urn:it's> 'urn:it\\'s'@en", undefined]);
  });

  it('writes `dump` once in JSON', () => {
    expect(compile('t.njk', '{{ entityConfig.languages | dump }}', 'json').render(URI)).toBe('["en","fr"]');
  });

  it.each([
    ['a\nb {{ url }}', 2],
    ['a\n\nSELECT * {{ ?s ?p ?o }}', 3],
    ['a\n{% iff x %}', 2],
    ['a\n{% if x %}\nb', 3],
    ['a\n{{ entityConfig.name | nosuch }}', 2],
    ['a\n{% include "none.njk" %}', 2],
  ])('reports %j at start', (text, line) => {
    expect(() => compile('t.njk', text)).toThrow(`t.njk:${line}: `);
  });

  it('names the included file that is wrong', () => {
    expect(() => compile('t.njk', '{% include "p.njk" %}', 'text', { 'p.njk': 'a\n\n{{ url }}' })).toThrow(
      /p\.njk:3: /,
    );
  });
});

it('gives the same text for a file saved with CRLF', () => {
  expect(compile('t.njk', 'a\r\n{{ uri }}\r\n', 'text').render('urn:a')).toBe('a\nurn:a\n');
});

describe('IRIs', () => {
  it.each(['urn:a', 'http://e/é?a=1&b=%20#c', 'http://[::1]:80/', 'http://e/😀'])('%s is legal', (text) => {
    expect(isIri(text)).toBe(true);
  });

  it.each([
    '',
    'a',
    '/a',
    'http://e/a b',
    'http://e/>',
    'http://e/"',
    'http://e/\\u003e',
    'http://e/{a}',
    'http://e/\n',
    'http://e/%',
    'http://e/#a#b',
    'http://e/\ud800',
    `urn:${'a'.repeat(9000)}`,
  ])('number %# is not', (text) => {
    expect(isIri(text)).toBe(false);
  });
});
