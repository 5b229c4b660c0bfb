/* The classes and properties that the user's files name, and where. */
import type { Site } from '../config/site.js';
import type { Place } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import { isNearNamespace } from '../rdf/namespaces.js';
import { RDF_TYPE, SH } from '../rdf/vocabulary.js';
import type { ShapesGraph } from '../shapes/files.js';
import { type Path, stepsOf } from '../shapes/path.js';
import { maskQuoted } from '../sparql/graphs.js';
import { type Ast, type AstNode, contains, parseQuery } from '../sparql/syntax.js';
import { placeAt, type Template } from '../templates/template.js';
import { isSlipOf } from '../util/spelling.js';
import type { Diagnosis } from './findings.js';

export type TermKind = 'class' | 'property';

export interface UsedTerm {
  iri: string;
  kind: TermKind;
  /** The part of the IRI that its prefix stands for. */
  namespace: string;
  place(): Place;
  /** Where its prefix is declared, or else its own place. */
  placeOfNamespace(): Place;
}

const KINDS_IN_SHAPES = new Map<string, TermKind>([
  [`${SH}targetClass`, 'class'],
  [`${SH}class`, 'class'],
  [`${SH}path`, 'property'],
  [`${SH}inversePath`, 'property'],
  [`${SH}targetSubjectsOf`, 'property'],
  [`${SH}targetObjectsOf`, 'property'],
]);

const ownNamespace = (iri: string): string => iri.replace(/[^#/:]*$/, '');

/** A declared namespace that lacks its last # or / is still the one that was written. */
function namespaceOf(iri: string, declared: Iterable<string>): string {
  const own = ownNamespace(iri);
  return [...declared].find((one) => one.length > own.length && iri.startsWith(one)) ?? own;
}

export function termsOfShapes(graph: ShapesGraph, triples = graph.triples): UsedTerm[] {
  return triples.flatMap((triple): UsedTerm[] => {
    const [kind, iri] = [KINDS_IN_SHAPES.get(triple.predicate.id), triple.object.id];
    if (!kind || triple.object.termType !== 'NamedNode' || !isIri(iri)) return [];
    const namespace = namespaceOf(iri, graph.namespaces.keys());
    const place = (): Place => graph.placeOf(triple);
    return [{ iri, kind, namespace, place, placeOfNamespace: () => graph.namespaces.get(namespace) ?? place() }];
  });
}

/** With `isRequired`, leaves out those under OPTIONAL, MINUS and FILTER, whose absence loses no row. */
export function termsOfQuery(template: Template, isRequired = false): UsedTerm[] {
  const { example } = template;
  const query = parseQuery(example);
  if (!('where' in query)) return [];
  const found = new Map<string, TermKind>();
  const all = nodesOf(query.where);
  const lenient = isRequired ? all.filter(({ subType }) => /^(optional|minus|filter)$/.test(subType)) : [];
  const excused = new Set(lenient.flatMap(nodesOf));
  for (const node of all) {
    if (node.subType !== 'bgp' || excused.has(node)) continue;
    for (const [iri, kind] of termsOfTriples(node.triples as Ast.TripleNesting[])) found.set(iri, kind);
  }
  const declared = new Map(
    [...example.matchAll(/\bPREFIX\s+(\S*):\s*<([^>]*)>/gi)].map((match) => [match[2] ?? '', match]),
  );
  return [...found].flatMap(([iri, kind]): UsedTerm[] => {
    if (!isIri(iri)) return [];
    const namespace = namespaceOf(iri, declared.keys());
    const declaration = declared.get(namespace);
    const place = (): Place => {
      const short = declaration ? maskQuoted(example).indexOf(`${declaration[1]}:${iri.slice(namespace.length)}`) : -1;
      return placeAt(template, short < 0 ? example.indexOf(`<${iri}>`) : short);
    };
    return [
      {
        iri,
        kind,
        namespace,
        place,
        placeOfNamespace: () => (declaration ? placeAt(template, declaration.index) : place()),
      },
    ];
  });
}

export function termsOfTriples(triples: Ast.TripleNesting[]): [iri: string, kind: TermKind][] {
  const irisIn = (tree: unknown): string[] =>
    nodesOf(tree).flatMap((node) => (node.subType === 'namedNode' ? node.value : []));
  return triples.flatMap(({ predicate, object }): [string, TermKind][] => {
    const properties = irisIn(predicate);
    return properties.includes(RDF_TYPE)
      ? irisIn(object).map((iri) => [iri, 'class'])
      : properties.map((iri) => [iri, 'property']);
  });
}

/** The properties in the paths of one option. */
export function termsOfPaths(paths: Path[], site: Site): UsedTerm[] {
  const place = (): Place => site.place;
  return paths.flatMap(stepsOf).map(({ predicate: iri }) => ({
    iri,
    kind: 'property',
    namespace: ownNamespace(iri),
    place,
    placeOfNamespace: place,
  }));
}

function nodesOf(tree: unknown): AstNode[] {
  const nodes: AstNode[] = [];
  contains(tree, (node) => nodes.push(node) < 0);
  return nodes;
}

export const isInNamespaceOf = ({ namespace }: UsedTerm, iri: string): boolean => ownNamespace(iri) === namespace;

export interface Slip extends Diagnosis {
  /** It spoils every term of the prefix. */
  isOfNamespace: boolean;
}

/** For a term that the store lacks: the one among those that it has that was very likely meant. */
export function slipOf(term: UsedTerm, known: string[]): Slip | undefined {
  const { iri, kind, namespace } = term;
  const local = iri.slice(namespace.length);
  const meant = known
    .filter((one) => local && one.endsWith(local))
    .map((one) => one.slice(0, -local.length))
    .find((one) => /[#/:]$/.test(one) && isNearNamespace(namespace, one));
  if (meant) {
    const message = `The data has the namespace <${meant}>, not <${namespace}>.`;
    return { message, remedy: `Write <${meant}>.`, place: term.placeOfNamespace(), isOfNamespace: true };
  }
  const near = known.find((one) => isInNamespaceOf(term, one) && isSlipOf(local, one.slice(namespace.length)));
  if (!near) return undefined;
  const message = `The data has no ${kind} <${iri}>, but it has <${near}>.`;
  return {
    message,
    remedy: `Write ${near.slice(namespace.length)} for ${local}, or correct the data.`,
    place: term.place(),
    isOfNamespace: false,
  };
}

/** Those of some IRIs that have the name of a term, in whatever namespace. */
export function namesakesOf({ iri, namespace }: UsedTerm, known: string[]): string[] {
  return known.filter((one) => one.slice(ownNamespace(one).length) === iri.slice(namespace.length));
}
