import type { Graph } from '../rdf/graph.js';
import { splitIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { follow, type Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';

const { skos, dcterms, org } = USUAL_PREFIXES;
/** By local name, since each vocabulary has its own. */
const UPWARD = /^(?:broader|subClassOf|subOrganizationOf|(?:is)?PartOf|containedInPlace|(?:has)?Parent(?:[A-Z]\w*)?)$/i;

/** By IRI, since the store must be asked for the links that lead to a node. */
export const DOWNWARD = [
  `${skos}narrower`,
  `${dcterms}hasPart`,
  `${org}hasSubOrganization`,
  'http://schema.org/hasPart',
  'https://schema.org/hasPart',
];

export function leadsUp({ predicate, isInverse }: Step): boolean {
  return isInverse ? DOWNWARD.includes(predicate) : UPWARD.test(splitIri(predicate).local);
}

/** The steps from some nodes to their parents: the one that finds most, and any that finds others. */
export function stepsToParents(graph: Graph, nodes: readonly Term[]): Step[] {
  const outgoing = distinct(nodes.flatMap((node) => [...graph.predicates(node)])).sort(compareText);
  const steps: Step[] = [
    ...outgoing.map((predicate): Step => ({ type: 'step', predicate, isInverse: false })),
    ...DOWNWARD.map((predicate): Step => ({ type: 'step', predicate, isInverse: true })),
  ].filter(leadsUp);
  const linksBy = (step: Step): string[] =>
    nodes.flatMap((node) =>
      follow(step, graph, node).flatMap(({ termType, id }) => (termType === 'NamedNode' ? `${node.id} ${id}` : [])),
    );
  const [best, ...others] = steps
    .map((step) => ({ step, links: linksBy(step) }))
    .filter(({ links }) => links.length > 0)
    .sort((a, b) => b.links.length - a.links.length);
  if (!best) return [];
  // Some data states a part of one hierarchy upwards, and the rest downwards.
  const known = new Set(best.links);
  const vocabulary = ({ predicate }: Step): string => splitIri(predicate).namespace;
  const mirror = others.find(
    ({ step, links }) =>
      step.isInverse !== best.step.isInverse &&
      vocabulary(step) === vocabulary(best.step) &&
      links.some((link) => !known.has(link)),
  );
  return mirror ? [best.step, mirror.step].sort((a, b) => Number(a.isInverse) - Number(b.isInverse)) : [best.step];
}
