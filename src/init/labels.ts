import type { Graph } from '../rdf/graph.js';
import { splitIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { follow, type Path, type Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';

/** Local names, in order of preference. */
const NAMING = [
  /^prefLabel$/i,
  /^title$/i,
  /^name$/i,
  /^(?:headline|fn)$/i,
  /^label$/i,
  /^(?:P\d+_)?(?:has[_-]?)?(?:legal|official|full|preferred|display|formatted|main)?[_-]?(?:title|name|label)$/i,
  /(?:title|name|label)$/i,
];
/** A second name, a piece of one, or that of something else. */
const NOT_NAMING = [
  /^(?:has[_-]?)?(?:alt|hidden|sub|file|given|family|first|last)/i,
  /^(?:has[_-]?)?(?:nick|sur|fore|middle|maiden|additional|other|former|previous|old|user|account|screen|host|job)[_-]?(?:title|name|label)$/i,
];
/** The text of a node that is itself a title: in SKOS-XL, CIDOC CRM, BIBFRAME and plain RDF. */
const CONTENT = /^(?:literalForm|P190(?:_has_symbolic_content)?|mainTitle|value)$/;
const LITERAL_FORM = `${USUAL_PREFIXES.skosxl}literalForm`;
const MOST_PATHS = 3;

const step = (predicate: string): Step => ({ type: 'step', predicate, isInverse: false });

/** Lower for a property that is more likely to name its subject, and infinite for one that does not. */
export function namingRank(predicate: string): number {
  const { namespace, local } = splitIri(predicate);
  const rank = NOT_NAMING.some((pattern) => pattern.test(local))
    ? -1
    : NAMING.findIndex((pattern) => pattern.test(local));
  return rank < 0 ? Infinity : rank + (Object.values(USUAL_PREFIXES).includes(namespace) ? 0 : 0.5);
}

/** Like `namingRank`, for the properties of a node that is itself a title. */
export function textRank(predicate: string): number {
  return CONTENT.test(splitIri(predicate).local) ? -1 : namingRank(predicate);
}

/** The few paths that give most of some nodes a label, in order of preference. None if most have no label. */
export function labelPaths(graph: Graph, nodes: readonly Term[]): Path[] {
  return pathsBy(namingRank, graph, nodes);
}

/** Like `labelPaths`, for nodes that are themselves titles. */
export function textPaths(graph: Graph, nodes: readonly Term[]): Path[] {
  return pathsBy(textRank, graph, nodes);
}

function pathsBy(rankOf: (predicate: string) => number, graph: Graph, nodes: readonly Term[]): Path[] {
  const candidates = distinct(nodes.flatMap((node) => [...graph.predicates(node)]))
    .filter((predicate) => rankOf(predicate) < Infinity)
    .sort((a, b) => rankOf(a) - rankOf(b) || compareText(a, b))
    .flatMap((predicate): Path[] => [step(predicate), { type: '/', parts: [step(predicate), step(LITERAL_FORM)] }]);
  const paths: Path[] = [];
  let unnamed = nodes;
  for (const path of candidates) {
    const rest = unnamed.filter((node) => !follow(path, graph, node).some(({ termType }) => termType === 'Literal'));
    if (rest.length === unnamed.length || paths.length === MOST_PATHS) continue;
    paths.push(path);
    unnamed = rest;
  }
  return unnamed.length * 2 <= nodes.length ? paths : [];
}
