import type { Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { RDF_TYPE } from '../rdf/vocabulary.js';
import type { Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';
import { DOWNWARD, leadsUp, stepsToParents } from './hierarchy.js';
import { shuffled } from './instances.js';
import { labelPaths, namingRank } from './labels.js';
import type { Sample } from './sample.js';
import { Usage } from './usage.js';

/** That of an entity with a generated CONSTRUCT and no `max_depth`. */
export const DEFAULT_DEPTH = 2;
export const MAX_DEPTH = 4;
/** Below the default depth. Parts that link to each other unfold into a tree that grows exponentially. */
const MOST_DEEP_PARTS = 100;
/** This many of a property's resources tell what they are like. */
const ENOUGH_KNOWN = 100;

/** The instances of a class, or the resources at one path from them that their documents show whole. */
export interface Part {
  nodes: readonly Term[];
  /** From the instances. */
  path: Step[];
  parent?: Part;
  properties: PartProperty[];
}

export interface PartProperty {
  step: Step;
  usage: Usage;
  part?: Part;
  /** Its values have, or may have, properties that neither a shape nor a label shows. */
  isCut: boolean;
}

const isNamed = ({ termType }: Term): boolean => termType === 'NamedNode';

function hasMoreThanLabels(graph: Graph, node: Term): boolean {
  return [...graph.predicates(node)].some(
    (predicate) => predicate !== RDF_TYPE && namingRank(predicate) === Infinity && !DOWNWARD.includes(predicate),
  );
}

/** A part is shown whole. Anything else is a link, which `fields:` gives a label. */
function holdsParts({ graph }: Sample, classes: string[], step: Step, usage: Usage): boolean {
  const { described, known } = usage;
  if (described.length === 0 || leadsUp(step)) return false;
  const named = described.filter(isNamed);
  if (named.length * 2 < described.length) return true;
  const isRoot = (node: Term): boolean => graph.objects(node, RDF_TYPE).some(({ id }) => classes.includes(id));
  if (named.length * 2 < known.length || named.filter(isRoot).length * 2 > named.length) return false;
  if (stepsToParents(graph, named).length > 0) return false;
  if (labelPaths(graph, named).length === 0) return true;
  return usage.isUnshared && named.some((node) => hasMoreThanLabels(graph, node));
}

/** Whether most of some resources stand further up already, as the whole does that a part links back to. */
function leadsBack(from: Part, { described }: Usage): boolean {
  const above = new Set<string>();
  for (let part: Part | undefined = from; part; part = part.parent) for (const { id } of part.nodes) above.add(id);
  return described.filter((node) => isNamed(node) && above.has(node.id)).length * 2 > described.length;
}

function stepsFrom(graph: Graph, { nodes, parent }: Part): Step[] {
  const steps = distinct(nodes.flatMap((node) => [...graph.predicates(node)]))
    .filter((predicate) => predicate !== RDF_TYPE)
    .sort(compareText)
    .map((predicate): Step => ({ type: 'step', predicate, isInverse: false }));
  // Where only parents name their children, a document needs the link the other way round to find its place.
  return parent ? steps : [...steps, ...stepsToParents(graph, nodes).filter(({ isInverse }) => isInverse)];
}

const unknownIris = ({ knows }: Sample, { values }: Usage): string[] =>
  values.flatMap((term) => (isNamed(term) && !knows(term) && isIri(term.id) ? term.id : []));

/** What a link loses: all but the label of a blank node, and perhaps resources of which none was seen. */
function losesData(sample: Sample, step: Step, usage: Usage): boolean {
  const isLost = (term: Term): boolean =>
    term.termType === 'BlankNode' && (!sample.knows(term) || hasMoreThanLabels(sample.graph, term));
  const isUnseen = !leadsUp(step) && usage.known.length === 0 && unknownIris(sample, usage).length > 0;
  return isUnseen || usage.values.some(isLost);
}

/** The instances first, and then their parts by depth. */
function partsOf(sample: Sample, classes: string[]): Part[] {
  const parts: Part[] = [{ nodes: sample.roots, path: [], properties: [] }];
  let deepParts = 0;
  // The list grows while it is walked, so that the deepest parts are those that miss the limit.
  for (const parent of parts) {
    const depth = parent.path.length;
    const isDeep = depth >= DEFAULT_DEPTH;
    for (const step of stepsFrom(sample.graph, parent)) {
      const usage = new Usage(sample, parent.nodes, step);
      const isPart = holdsParts(sample, classes, step, usage) && !(isDeep && leadsBack(parent, usage));
      if (isPart && (!isDeep || (depth < MAX_DEPTH && deepParts++ < MOST_DEEP_PARTS))) {
        const part = { nodes: usage.described, path: [...parent.path, step], parent, properties: [] };
        parts.push(part);
        parent.properties.push({ step, usage, part, isCut: false });
      } else parent.properties.push({ step, usage, isCut: isPart || losesData(sample, step, usage) });
    }
  }
  return parts;
}

/** For each property of a part, the resources that the sample lacks to tell parts from links. */
function wanted(sample: Sample, parts: Part[]): string[][] {
  return parts
    .flatMap(({ properties }) => properties)
    .filter(({ usage }) => sample.isWhole || usage.known.length < ENOUGH_KNOWN)
    .map(({ usage }) => shuffled(unknownIris(sample, usage)).slice(0, sample.isWhole ? undefined : ENOUGH_KNOWN))
    .filter(({ length }) => length > 0);
}

/** Finds the parts of a sample's instances, and extends the sample as far as they lead. `classes` get entities. */
export async function exploreParts(first: Sample, classes: string[]): Promise<{ sample: Sample; parts: Part[] }> {
  let sample = first;
  let parts = partsOf(sample, classes);
  // The last round looks at what lies past the deepest parts.
  for (let depth = DEFAULT_DEPTH; depth <= MAX_DEPTH; depth++) {
    const lists = wanted(sample, parts);
    if (lists.length === 0) break;
    const next = await sample.extended(lists);
    if (!next) return { sample: { ...sample, isWhole: false }, parts };
    sample = next;
    parts = partsOf(sample, classes);
  }
  return { sample, parts };
}
