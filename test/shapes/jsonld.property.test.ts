import fc from 'fast-check';
import jsonld from 'jsonld';
import { Parser, Writer } from 'n3';
import { expect, it } from 'vitest';
import { EX, folderWith } from '../support/project.js';
import { parseTurtle, shaperFor } from '../support/shaping.js';

const SEED = Number(process.env.PROPERTY_SEED ?? 2);
const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const XSD = 'http://www.w3.org/2001/XMLSchema#';
const SHAPES = ['Thing', 'B', 'C'];
const MAX_DEPTH = 4;
// Few predicates, so that one key has different forms at different positions, and local names clash.
const PREDICATES = [':p', ':q', ':r', '<urn:other:p>', ':facets', ':B'];

const TEXTS = ['"a"', '""', '"é \\" \\\\ \\n <b>"', '"@id"', '"5"', '"urn:x"'];
const LITERAL_KINDS = {
  'sh:datatype xsd:string': TEXTS,
  'sh:datatype xsd:integer': ['0', '-7', '42', '9007199254740993', '123456789012345678901234'],
  'sh:datatype xsd:decimal': ['1.5', '-0.25', '2.0', '0.12345678901234567890123'],
  'sh:datatype xsd:double': ['1.5e0', '3e0', '1e300'],
  'sh:datatype xsd:boolean': ['true', 'false'],
  'sh:datatype xsd:date': ['"2020-05-01"^^xsd:date', '"-0044-03-15Z"^^xsd:date'],
  'sh:datatype xsd:gYear': ['"1999"^^xsd:gYear'],
  'sh:datatype :custom': ['"x"^^:custom', '"1"^^:custom'],
  'sh:datatype rdf:langString': ['"a"@en', '"b"@en', '"a"@fr-be', '"c"@en-t-nl'],
  'sh:uniqueLang true': ['"a"@en', '"b"@fr', '"c"'],
  'sh:nodeKind sh:IRI': [':x', '<urn:y?a=1&b>', '<p:q>', ':a'],
  'sh:nodeKind sh:Literal': [...TEXTS, '"a"@en', '7', '"1999"^^xsd:gYear'],
  'sh:nodeKind sh:IRIOrLiteral': [':x', '"x"', 'true'],
};
const NODE_KINDS = ['class', 'node', 'own types', 'inverse'];

const property = fc.record({
  predicate: fc.constantFrom(...PREDICATES),
  kind: fc.oneof(fc.constantFrom(...Object.keys(LITERAL_KINDS)), fc.constantFrom(...NODE_KINDS)),
  target: fc.constantFrom(...SHAPES),
  count: fc.constantFrom('one', 'many', 'many', 'list'),
});
const model = fc.tuple(
  ...SHAPES.map(() => fc.uniqueArray(property, { selector: ({ predicate }) => predicate, minLength: 1, maxLength: 4 })),
);

const isList = ({ count, kind }) => count === 'list' && kind !== 'inverse' && kind !== 'own types';

/** A field of several date or number datatypes keeps its values, but JSON has no place for which datatype each had. */
function mixesDatatypes(shapes) {
  const all = shapes.flat();
  const mixes = (family) => (a) =>
    family.test(a.kind) && all.some((b) => b.predicate === a.predicate && b.kind !== a.kind && family.test(b.kind));
  return all.some(mixes(/xsd:(date|gYear)/)) || all.some(mixes(/xsd:(integer|decimal|double)/));
}

function shapesTurtle(shapes) {
  const propertyShape = (one) => {
    const { predicate, kind, target, count } = one;
    const range =
      {
        class: `sh:class :${target}`,
        node: `sh:node :${target}Shape`,
        inverse: `sh:class :${target}`,
        'own types': 'sh:nodeKind sh:BlankNodeOrIRI',
      }[kind] ?? kind;
    const path =
      kind === 'inverse'
        ? `[ sh:inversePath <urn:inverse:${predicate.replace(/\W/g, '')}> ]`
        : isList(one)
          ? `( ${predicate} [ sh:zeroOrMorePath rdf:rest ] rdf:first )`
          : predicate;
    return `[ sh:path ${path} ; ${range} ${count === 'one' ? '; sh:maxCount 1' : ''} ]`;
  };
  return SHAPES.map(
    (name, i) => `:${name}Shape sh:targetClass :${name} ; sh:property ${shapes[i].map(propertyShape).join(', ')} .`,
  ).join('\n');
}

/** A tree of data that fits the shapes, and beside it triples that they do not allow. */
function dataTurtle(shapes, choose, seen) {
  const shaped: string[] = [];
  const unshaped: string[] = [];
  let nodes = 0;
  const describe = (subject, name, depth) => {
    shaped.push(`${subject} a :${name} .`);
    if (choose(3) === 0) unshaped.push(`${subject} :secret "s" .`);
    for (const one of shapes[SHAPES.indexOf(name)]) {
      const literals = LITERAL_KINDS[one.kind];
      if (!literals && depth === MAX_DEPTH) continue;
      const values = Array.from({ length: choose(one.count === 'one' ? 2 : 3) }, () => {
        if (literals) return literals[choose(literals.length)];
        const node = choose(2) ? `:n${nodes++}` : `_:n${nodes++}`;
        describe(node, one.kind === 'own types' ? SHAPES[choose(3)] : one.target, depth + 1);
        return node;
      });
      if (values.length > 0)
        seen
          .add(one.kind)
          .add(isList(one) ? 'list' : one.count)
          .add(`depth ${depth}`);
      if (one.kind === 'inverse')
        shaped.push(
          ...values.map((value) => `${value} <urn:inverse:${one.predicate.replace(/\W/g, '')}> ${subject} .`),
        );
      else if (isList(one)) shaped.push(`${subject} ${one.predicate} ( ${values.join(' ')} ) .`);
      else shaped.push(...values.map((value) => `${subject} ${one.predicate} ${value} .`));
    }
  };
  describe(':a', 'Thing', 0);
  return { shaped: shaped.join('\n'), unshaped: unshaped.join('\n') };
}

/** Renames and labels at random paths. Neither may change what a document means. */
function randomFields(position, choose, above = '') {
  const fields = {};
  const names = new Set(['p', 'q', 'r', 'x'].filter((name) => !position.fields.some(({ key }) => key === name)));
  for (const { key, child, form } of position.fields) {
    const name = choose(3) === 0 ? [...names][choose(4)] : undefined;
    if (name && names.delete(name)) fields[above + key] = { name };
    if (form.kind === 'node' && choose(3) === 0) fields[above + key] = { ...fields[above + key], label: [':secret'] };
    if (child && above.split('.').length < 3 && choose(2))
      Object.assign(fields, randomFields(child, choose, `${above}${key}.`));
  }
  return fields;
}

/** Blank nodes by structure and numbers by value, since JSON has one spelling for each. */
async function canonical(quads) {
  const lines = new Writer({ format: 'N-Quads' })
    .quadsToString(quads)
    .replace(
      new RegExp(`"([^"]{1,22})"(\\^\\^<${XSD}(?:decimal|double)>)`, 'g'),
      (_, number, type) => `"${Number(number)}"${type}`,
    );
  const unique = [...new Set(lines.split('\n'))].join('\n');
  return jsonld.canonize(
    unique as never,
    { inputFormat: 'application/n-quads', canonizeOptions: { maxWorkFactor: Infinity } } as never,
  );
}

it('expands every document to exactly its shaped triples, whatever the order of the triples', async () => {
  const { write } = folderWith();
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(model, fc.infiniteStream(fc.nat()), async (shapes, numbers) => {
      fc.pre(!mixesDatatypes(shapes));
      const choose = (count) => numbers.next().value % count;
      const path = write('shapes.ttl', shapesTurtle(shapes));
      const fields = choose(2) ? randomFields((await shaperFor(path, MAX_DEPTH)).root, choose) : {};
      const { context, shape } = await shaperFor(path, MAX_DEPTH, fields);
      const { shaped, unshaped } = dataTurtle(shapes, choose, seen);
      const { node, warnings } = shape(parseTurtle(shaped + unshaped));
      expect(warnings).toEqual([]);
      if (JSON.stringify(context).includes('@context')) seen.add('scoped context');
      if (JSON.stringify(node).includes('@context')) seen.add('embedded context');

      const document = JSON.parse(JSON.stringify({ '@context': context, ...node }));
      const hasLabel = JSON.stringify(node).includes('"label":{');
      if (hasLabel) seen.add('label');
      const nquads = await jsonld.toRDF(await jsonld.expand(document, { safe: !hasLabel } as never), {
        format: 'application/n-quads',
      });
      expect(await canonical(new Parser().parse(String(nquads)))).toBe(await canonical(parseTurtle(shaped)));

      // Parsed again, the blank nodes have other labels.
      const shuffled = parseTurtle(shaped + unshaped)
        .map((triple) => [choose(1000), triple])
        .sort(([a], [b]) => a - b);
      expect(JSON.stringify(shape(shuffled.map(([, triple]) => triple)).node)).toBe(JSON.stringify(node));
      expect(node['@id']).toBe(`${EX}a`);
    }),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ...Object.keys(LITERAL_KINDS),
      ...NODE_KINDS,
      'one',
      'list',
      'label',
      'scoped context',
      'embedded context',
      `depth ${MAX_DEPTH}`,
    ]),
  );
}, 600_000);
