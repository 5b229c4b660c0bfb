import fc from 'fast-check';
import { DataFactory, Parser } from 'n3';
import { expect, it } from 'vitest';
import { Graph } from '../../src/rdf/graph.js';
import type { Triple } from '../../src/rdf/terms.js';
import { ShapesGraph } from '../../src/shapes/files.js';
import { createFullCheck } from '../../src/shapes/full-check.js';
import { createQuickCheck } from '../../src/shapes/quick-check.js';
import type { Shaped } from '../../src/shapes/shaper.js';
import { Shapes } from '../../src/shapes/shapes.js';
import { createValidator } from '../../src/shapes/validation.js';
import { type Check, ValidationScope } from '../../src/shapes/validation-scope.js';
import { EX, PREFIXES } from '../support/project.js';

const list = (text: string) => text.trim().split(/\s*,\s*/);
const VALUES = list(`:a, :b, :far, _:n, "x", "", "x y", "x"@en, "y"@en, "x"@en-gb, "x"@nl, 1, "1"^^xsd:int, 0, -1, 1.5,
  "x"^^xsd:integer, "1.5"^^xsd:integer, 1e3, "e"^^xsd:double, true, "yes"^^xsd:boolean, "2020-01-01"^^xsd:date,
  "2020-1-1"^^xsd:date, "2020-01-01T00:00:00Z"^^xsd:dateTimeStamp, "2020-01-01"^^xsd:dateTime, "P1DT2H"^^xsd:duration,
  "P1DT"^^xsd:duration, "P"^^xsd:duration, " x"^^xsd:token, "x"^^xsd:token, "x"^^xsd:gDay, "x"^^:own`);
const DATATYPES = list(`xsd:string, rdf:langString, xsd:int, xsd:positiveInteger, xsd:nonPositiveInteger, xsd:decimal,
  xsd:double, xsd:boolean, xsd:date, xsd:dateTime, xsd:duration, xsd:token, xsd:gDay, :own`);
const OF_VALUES = [
  ...DATATYPES.map((datatype) => `sh:datatype ${datatype}`),
  ...list(`sh:class :A, sh:class :B, sh:class :C, sh:nodeKind sh:IRI, sh:nodeKind sh:BlankNodeOrLiteral,
    sh:languageIn ("en"), sh:in (:a 1 "x"@en), sh:hasValue "1"^^xsd:long, sh:hasValue :b, sh:pattern "^x",
    sh:pattern "X" ; sh:flags "gi", sh:minLength 1, sh:maxLength 1, sh:minInclusive 1, sh:minExclusive 0,
    sh:maxInclusive 0.5, sh:maxExclusive 1, sh:closed false, sh:closed true, sh:disjoint :q`),
];
const COUNTING = list('sh:minCount 1, sh:minCount 2, sh:maxCount 1, sh:uniqueLang true, sh:uniqueLang false');
const PATHS = list(`:p, :p, :p, :q, :q, [ sh:inversePath :p ], (:p :q), (:p [ sh:inversePath :q ]), rdfs:subClassOf,
  [ sh:alternativePath (:p :q) ], [ sh:oneOrMorePath :p ], [ sh:zeroOrMorePath :q ]`);

const one = (texts: string[]) => fc.constantFrom(...texts);
const member = fc.oneof(
  one([':S', ':T', ':U']),
  one(OF_VALUES).map((constraint) => `[ ${constraint} ]`),
);
const constraint = fc.oneof(
  one(OF_VALUES),
  member.map((shape) => `sh:node ${shape}`),
  fc.tuple(one(['or', 'or', 'and', 'xone']), member, member).map(([name, a, b]) => `sh:${name} (${a} ${b})`),
  one([...OF_VALUES, 'sh:not :U', 'sh:not [ sh:nodeKind sh:Literal ]', 'sh:deactivated true']),
);
const property = fc
  .tuple(one(PATHS), fc.oneof(constraint, constraint, one(COUNTING)))
  .map(([path, own]) => `sh:property [ sh:path ${path} ; ${own} ]`);
const body = fc.array(fc.oneof({ arbitrary: property, weight: 5 }, { arbitrary: constraint, weight: 1 }), {
  minLength: 1,
  maxLength: 2,
});
const shapesText = fc
  .tuple(body, body, body)
  .map((bodies) => bodies.map((parts) => parts.join(' ; ')))
  .map(([s, t, u]) => `:S ${s} . :T sh:targetClass :A ; ${t} . :U ${u} . :B rdfs:subClassOf :A .`);
const triple = fc.oneof(
  fc.tuple(one([':a', ':a', ':b', '_:n']), one([':p', ':q']), one(VALUES)),
  fc.tuple(one([':a', ':b', '_:n']), one([':p', ':q']), one([':a', ':b', ':far', '_:n'])),
  fc.tuple(one([':a', ':b', ':far']), one(['a']), one([':A', ':B', ':C'])),
);
const dataText = fc
  .tuple(fc.array(triple, { maxLength: 8 }), one(['', ':C rdfs:subClassOf :B .']))
  .map(([triples, hierarchy]) => triples.map((terms) => `${terms.join(' ')} .\n`).join('') + hierarchy);

const parse = (text: string) => new Parser().parse(PREFIXES + text) as Triple[];
const toShapes = (text: string) => new Shapes(new ShapesGraph(parse(text), new Map(), new Map(), []));
const named = (name: string) => DataFactory.namedNode(EX + name);

/** Validates `:a` as the root with `:S`, and `:b` as a node that it shows, with and without the quick check. */
async function comparing(text: string) {
  const shapes = toShapes(text);
  const [validate, full, quick] = [
    await createValidator(shapes),
    await createFullCheck(shapes),
    createQuickCheck(shapes),
  ];
  const visited: Shaped['visited'] = [
    [named('a'), [shapes.merge([named('S')])]],
    [named('b'), []],
  ];
  return (data: string) => {
    const scope = new ValidationScope(shapes, new Graph(parse(data)), visited);
    const { findings } = full(scope, scope.checks);
    expect(validate(scope.graph, visited), `${text}\n${data}`).toEqual(findings);
    return { findings, isCertain: scope.checks.every(([node, shape]) => quick(scope, node, shape)) };
  };
}

it('finds the same with the quick check as without', async () => {
  const counts = { certain: 0, broken: 0 };
  await fc.assert(
    fc.asyncProperty(shapesText, fc.array(dataText, { minLength: 8, maxLength: 8 }), async (shapes, documents) => {
      for (const { findings, isCertain } of documents.map(await comparing(shapes))) {
        counts.certain += Number(isCertain);
        counts.broken += Number(findings.length > 0);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
  expect(Math.min(counts.certain, counts.broken)).toBeGreaterThan(80);
}, 60_000);

it.each(OF_VALUES)('is certain of no value that breaks %s', async (own) => {
  const shapes = toShapes(`:S sh:property [ sh:path :p ; ${own} ] .`);
  const [full, quick] = [await createFullCheck(shapes), createQuickCheck(shapes)];
  const graph = new Graph(parse(VALUES.map((value, i) => `:n${i} :p ${value} .`).join(' ')));
  const scope = new ValidationScope(
    shapes,
    graph,
    VALUES.map((_, i) => [named(`n${i}`), []]),
  );
  const certain = VALUES.map((_, i): Check => [named(`n${i}`), named('S')]).filter((check) => quick(scope, ...check));
  expect(full(scope, certain).findings).toEqual([]);
});

it('counts values in their base types', async () => {
  const compare = await comparing(':S sh:property [ sh:path :p ; sh:minCount 2 ] .');
  expect(compare(':a :p 1, "1"^^xsd:int .').findings).toHaveLength(1);
});

it('drops a negative finding if a check that passed quickly made an assumption', async () => {
  const compare = await comparing(`:S sh:property [ sh:path :p ; sh:node [ sh:class :C ] ] .
    :T sh:targetClass :A ; sh:not [ sh:nodeKind sh:IRI ] .`);
  expect(compare(':b a :A .').findings).toHaveLength(1);
  expect(compare(':b a :A . :a :p :far .').findings).toEqual([]);
});

it('is certain of cycles and of nodes beyond the document', async () => {
  const compare = await comparing(':S sh:property [ sh:path :p ; sh:minCount 1 ; sh:node :S ] .');
  expect(compare(':a :p :b . :b :p :a, :far .')).toEqual({ findings: [], isCertain: true });
});
