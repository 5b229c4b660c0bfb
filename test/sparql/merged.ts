import fc from 'fast-check';
import { expect } from 'vitest';
import { compileMerged } from '../../src/sparql/batch/merged.js';
import { canonical, EX, type Load, query, tripleTuples } from './support.js';

const ROOTS = ['r0', 'r1', 'r2', 'absent'].map((name) => EX + name);
const NODES = [':r0', ':r1', ':r2', ':shared', '_:x', '_:y'];
const VALUES = ['"a"', '"é\\t\\"\\n ."@en', 'true', '7', '2.5', '"2020-01-01"^^xsd:date'];
const pick = fc.constantFrom;

const triple = (predicates: string[], objects: string[]) =>
  fc.tuple(pick(...NODES), pick(...predicates), pick(...objects)).map((parts) => `${parts.join(' ')} .`);
const graphs = fc.array(fc.oneof(triple([':a', ':b'], NODES), triple([':t', ':a'], VALUES)), {
  minLength: 12,
  maxLength: 24,
});

const link = pick(':a', ':b', '(:a|:b)', '(:a/:b)', '(:a|:b/:a)', '?l#', '^:a', ':a*');
const ending = pick(
  ['?p# ?o#', ''],
  ['?p# ?o#', ''],
  ['?p# ?o#', 'FILTER(?p# IN (:a, :t))'],
  ['?p# ?o#', 'FILTER(?p# IN (:b))'],
  ['?p# ?o#', 'FILTER(isLiteral(?o#))'],
  [':a ?o#', ''],
  [':t ?o#', ''],
);
/** A pattern, and the triples that it offers to the template. */
const branch = fc
  .tuple(fc.array(link, { maxLength: 2 }), ending, fc.boolean())
  .map(([links, [last, filter], keepsLink]) => {
    const node = (i: number) => (i === 0 ? '$U' : `?n${i}x#`);
    const chain = links.map((one, i) => `${node(i)} ${one.replace('#', `${i}x#`)} ${node(i + 1)} .`);
    const copied = `${node(links.length)} ${last} .`;
    const repeated = keepsLink ? chain.filter((one) => !/[(^*]/.test(one)) : [];
    return { where: `${chain.join(' ')} ${copied} ${filter}`, template: [copied, ...repeated].join(' ') };
  });
const unions = fc.tuple(fc.array(branch, { minLength: 1, maxLength: 3 }), fc.nat(3)).map(([branches, withRoot]) => {
  const all = withRoot > 0 ? [{ where: '$U ?p ?o', template: '$U ?p ?o .' }, ...branches] : branches;
  const numbered = (part: 'where' | 'template') => all.map((one, i) => one[part].replaceAll('#', String(i)));
  return `{ ${numbered('template').join(' ')} } { { ${numbered('where').join(' } UNION { ')} } }`;
});
const optionals = pick(
  '{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v } }',
  '{ ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v } }',
  '{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o . ?o ?q ?v }',
  '{ $U ?p ?o . ?o :t ?v . ?o :a ?w } { $U ?p ?o OPTIONAL { ?o :t ?v } OPTIONAL { ?o :a ?w } }',
  '{ $U ?p ?o . ?o :t ?v . ?o :a ?v } { $U ?p ?o OPTIONAL { ?o :t ?v } OPTIONAL { ?o :a ?v } }',
  '{ $U :a ?v . $U :b ?w } { OPTIONAL { $U :a ?v } OPTIONAL { $U :b ?w } }',
  '{ $U ?p ?o . $U :t ?v } { $U ?p ?o OPTIONAL { ?o :t ?v } }',
  '{ $U ?p ?o . ?o ?q ?v } { $U ?p ?o OPTIONAL { ?o ?q ?v FILTER(?p IN (:a)) } }',
);

/** Whatever CONSTRUCT is merged gives each URI the triples of its own query. */
export async function checkMerged(load: Load, numRuns: number, isCheap = false): Promise<void> {
  let merges = 0;
  const constructs = fc.array(fc.oneof({ weight: 3, arbitrary: unions }, optionals), { minLength: 10, maxLength: 10 });
  const property = fc.asyncProperty(graphs, constructs, async (triples, texts) => {
    const store = await load(`<urn:g> { ${triples.join('\n')} } ${triples.join('\n')}`);
    for (const text of texts) {
      const template = query(`CONSTRUCT ${text}`);
      const merged = compileMerged(template);
      if (!merged) continue;
      merges++;
      const own = await Promise.all(ROOTS.map((uri) => store.construct(template.render(uri))));
      const sent = merged.query(ROOTS);
      const split = merged.split(await (isCheap ? store.constructIfCheap(sent) : store.construct(sent)), ROOTS);
      expect(split.map(tripleTuples).map(canonical), text).toEqual(own.map(tripleTuples).map(canonical));
    }
  });
  await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns, endOnFailure: true });
  expect(merges).toBeGreaterThan(numRuns * 2);
}
