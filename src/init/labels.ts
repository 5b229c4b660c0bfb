import type { Graph } from '../rdf/graph.js';
import { splitIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { follow, type Path, type Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';

/** Local names, in order of preference. */
const NAMING = [/^prefLabel$/i, /^title$/i, /^name$/i, /^(?:headline|fn)$/i, /^label$/i, /(?:title|name|label)$/i];
const NOT_NAMING = /^(?:alt|hidden|sub|file|given|family|first|last)/i;
const LITERAL_FORM = `${USUAL_PREFIXES.skosxl}literalForm`;
const MOST_PATHS = 3;

const step = (predicate: string): Step => ({ type: 'step', predicate, isInverse: false });

/** Lower for a property that is more likely to name its subject, and infinite for one that does not. */
export function namingRank(predicate: string): number {
  const { namespace, local } = splitIri(predicate);
  const rank = NOT_NAMING.test(local) ? -1 : NAMING.findIndex((pattern) => pattern.test(local));
  return rank < 0 ? Infinity : rank + (Object.values(USUAL_PREFIXES).includes(namespace) ? 0 : 0.5);
}

/** The few paths that give most of some nodes a label, in order of preference. None if most have no label. */
export function labelPaths(graph: Graph, nodes: readonly Term[]): Path[] {
  const candidates = distinct(nodes.flatMap((node) => [...graph.predicates(node)]))
    .filter((predicate) => namingRank(predicate) < Infinity)
    .sort((a, b) => namingRank(a) - namingRank(b) || compareText(a, b))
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
