/* The classes and properties that the user's files name, and where. */
import type { Place } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import { isNearNamespace } from '../rdf/namespaces.js';
import { RDF_TYPE, SH } from '../rdf/vocabulary.js';
import type { ShapesGraph } from '../shapes/files.js';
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
  const irisIn = (tree: unknown): string[] =>
    nodesOf(tree).flatMap((node) => (node.subType === 'namedNode' ? node.value : []));
  const all = nodesOf(query.where);
  const lenient = isRequired ? all.filter(({ subType }) => /^(optional|minus|filter)$/.test(subType)) : [];
  const excused = new Set(lenient.flatMap(nodesOf));
  for (const node of all) {
    if (node.subType !== 'bgp' || excused.has(node)) continue;
    for (const { predicate, object } of node.triples as Ast.TripleNesting[]) {
      const properties = irisIn(predicate);
      if (properties.includes(RDF_TYPE)) for (const iri of irisIn(object)) found.set(iri, 'class');
      else for (const iri of properties) found.set(iri, 'property');
    }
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

function nodesOf(tree: unknown): AstNode[] {
  const nodes: AstNode[] = [];
  contains(tree, (node) => nodes.push(node) < 0);
  return nodes;
}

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
  const near = known.find((one) => ownNamespace(one) === namespace && isSlipOf(local, one.slice(namespace.length)));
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
