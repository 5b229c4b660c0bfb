import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import Fastify from 'fastify';
import { describe, expect, it } from 'vitest';
import { routes } from '../../src/index.js';
import { sortKeyMaker } from '../../src/targets/columns/collation.js';
import { linksOf } from '../../src/targets/columns/tree.js';
import { cli } from '../support/cli.js';
import { EX, open, project, thing } from '../support/project.js';
import { describeSearch } from './suite.js';

describe('search in the embedded index', () => void describeSearch({}));

const LETTERS = [...'aáàâãåäæbcčçdeéèêfghiıíjklłmnñoóöõøőprřsšşßtuúüůvwyýzžż', 'ch', 'aa', 'cs', 'll', 'dz'];
it.each([
  'en',
  'de',
  'sv',
  'da',
  'nb',
  'fi',
  'es',
  'cs',
  'sk',
  'pl',
  'hu',
  'et',
  'lt',
  'tr',
  'is',
  'cy',
  'el',
  'ru',
  'uk',
])('sorts as Intl.Collator does in %s', (language) => {
  const letters = { el: [...'αάβγεέηιϊοόσςωώ'], ru: [...'абеёжийкья'], uk: [...'агґдеєиіїйя'] }[language] ?? LETTERS;
  const word = fc
    .array(fc.constantFrom(...letters), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join(''))
    // ICU reads an accented second half of the Danish aa as that letter too.
    .filter((text) => !/aa\p{M}/u.test(text.normalize('NFD')));
  const [keyOf, { compare }] = [sortKeyMaker(language), new Intl.Collator(language, { sensitivity: 'base' })];
  const bytes = (text) => Buffer.from(keyOf(text));
  fc.assert(
    fc.property(word, word, (a, b) => void expect(Buffer.compare(bytes(a), bytes(b))).toBe(Math.sign(compare(a, b)))),
    { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: 1000 },
  );
});

it('finds the roots of any hierarchy', () => {
  const node = fc.constantFrom(...'abcdef');
  const property = fc.property(fc.array(fc.tuple(node, node), { maxLength: 9 }), (links) => {
    const parentsOf = (id) => links.flatMap(([child, parent]) => (child === id && parent !== id ? parent : []));
    const above = (id) => {
      const all = new Set<string>(parentsOf(id));
      for (const one of all) for (const parent of parentsOf(one)) all.add(parent);
      return [...all];
    };
    const roots = linksOf([...'abcdef'].map((id) => ({ '@id': id, parents: parentsOf(id) }))).filter(
      (link) => link[0] === ' ',
    );
    expect(roots.join('')).toBe(
      [...'abcdef'].flatMap((id) => (above(id).every((one) => above(one).includes(id)) ? ` ${id}` : [])).join(''),
    );
  });
  fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: 500 });
});

const YEARS = {
  shapes: thing('sh:path :year', 'sh:path :by'),
  data: ':a a :Thing ; :year 2019 ; :by :o . :b a :Thing ; :year 2021 ; :by :o . :c a :Thing ; :year 2022 . :o :name "Office"@en, "Bureau"@fr .',
};
const entity = { languages: ['en', 'fr'], fields: { year: { as: 'date' }, by: { label: ':name' } } };

it('takes the same parameters over HTTP and on the command line', async () => {
  const { orchestrator, file } = await project({ ...YEARS, entity });
  await orchestrator.indexAll();
  const expected = await orchestrator.search({
    filter: { year: [2019, { from: 2021 }] },
    facet: ['by', 'year'],
    sort: '-year',
    language: 'fr',
    offset: 1,
    limit: 1,
  });
  expect(expected).toMatchObject({
    total: 3,
    hits: [{ id: `${EX}b` }],
    facets: { by: [{ value: `${EX}o`, label: 'Bureau', count: 2 }] },
  });
  const query = 'filter=year=2019&filter=year=2021..&facet=by&facet=year&sort=-year&language=fr&offset=1&limit=1';
  expect((await Fastify().register(routes, { orchestrator }).inject(`/search?${query}`)).json()).toEqual(expected);
  const args = [
    'search',
    '-c',
    file,
    ...[...new URLSearchParams(query)].flatMap(([name, value]) => [`--${name}`, value]),
  ];
  expect(JSON.parse((await cli([...args, '--json'])).stdout)).toEqual(expected);
  expect((await cli(args)).stdout).toContain(`1 of 3 hits\n\nby:\n      2  Bureau  (${EX}o)\nyear:\n      1  2019\n`);
  expect(JSON.parse((await cli(['search', 'bure', '--prefix', '-c', file, '--json'])).stdout).total).toBeGreaterThan(0);
});

it('keeps the values of an index right under processes with different fields', async () => {
  const { orchestrator, file, write, setData } = await project({ ...YEARS, entity });
  await orchestrator.indexAll();
  const other = await open(write('other.yaml', readFileSync(file, 'utf8').replace('as: date', 'as: number')));
  const years = async (one) => (await one.search({ facet: 'year' })).facets.year.map(({ value }) => value);
  expect(await years(other)).toEqual([2019, 2021, 2022]);
  setData(YEARS.data.replace('2022', '2023'));
  await other.indexAll();
  expect([await years(other), await years(orchestrator)]).toEqual([
    [2019, 2021, 2023],
    ['2019', '2021', '2023'],
  ]);
});
