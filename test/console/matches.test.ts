import { expect, it } from 'vitest';
import { Matcher } from '../../src/console/search/matches.js';
import { proseOf } from '../../src/documents/prose.js';

it.each([
  ['riviere', 'La RIVIÈRE et le rivage', ['RIVIÈRE']],
  ['rivières ', 'une rivière', ['rivière']],
  ['riv', 'Rivers arrive', ['Rivers']],
  ['riv ', 'Rivers', []],
  ['eau pot', "l'eau potable, les eaux", ['eau', 'potable']],
  ['strasse', 'Die Straße', ['Straße']],
  ['ete', 'e\u0301te\u0301 chaud', ['e\u0301te\u0301']],
  ['20201 ', '20202 20201', ['20201']],
  ['東京', 'GIS東京都', ['東', '京']],
  ['', 'anything', []],
])('marks "%s" in "%s"', (q, text, marked) => {
  expect(new Matcher(q).spans(text).map((span) => text.slice(...span))).toEqual(marked);
});

it('cuts a long text around its first match, between words', () => {
  const text = `${'before '.repeat(100)}river ${'after '.repeat(100)}`;
  expect(new Matcher('river').excerpt(text, 100)).toMatch(/^…(before )+river( after)+…$/);
  expect(new Matcher('none').excerpt(text, 100)).toMatch(/^before( before)+…$/);
});

it("takes for a title the document's own, in the reader's language", () => {
  const publisher = { '@id': 'http://example.org/p', name: 'Office' };
  const titleOf = (title, ...languages) => proseOf({ about: 'Text', publisher, title }, languages)[0]?.text;
  expect(titleOf({ de: 'Flüsse', en: 'Rivers', fr: ['Rivières'] }, 'nl', 'fr')).toBe('Rivières');
  expect(titleOf({ de: 'Flüsse', en: 'Rivers' }, 'nl')).toBe('Rivers');
  const loose = [
    { '@value': 'Rivers', '@language': 'en' },
    { '@value': 'Rivieren', '@language': 'nl-t-en' },
  ];
  expect(titleOf(loose, 'nl')).toBe('Rivieren');
});
