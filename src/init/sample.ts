import { DataFactory } from 'n3';
import { OrchestratorError } from '../errors.js';
import { Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import type { Term } from '../rdf/terms.js';
import { RDF_NIL, RDF_TYPE } from '../rdf/vocabulary.js';
import type { Store } from '../sparql/store.js';
import { compareText, distinct, groupBy } from '../util/collections.js';
import type { ClassCount } from './classes.js';
import { Crawl } from './crawl.js';
import { shuffled, spreadInstances, witnesses } from './instances.js';

const ROOTS = 1000;
/** The most nodes to describe at each distance from the roots. */
const LINKED = [3000, 1500];
const MOST_ADDED = 1000;

/** Some instances of a class, and what lies within two links of them. */
export interface Sample {
  graph: Graph;
  roots: Term[];
  /** Whether the graph holds a node's properties. Of another it may hold none, or only links to children. */
  knows(node: Term): boolean;
  /** Nothing was left out. */
  isWhole: boolean;
  /** The roots have every property that any instance has. */
  hasEveryProperty: boolean;
  /** The properties whose quoted triples were left out. */
  quoting: string[];
  /** The sample with some nodes from each list described too, or nothing if the time is up. */
  extended(lists: string[][]): Promise<Sample | undefined>;
}

export interface SampleLimits {
  /** The time after which a level goes on to the next with the nodes that it has. */
  levelMs: number;
  /** The most blank nodes in a row to follow. */
  blanks: number;
}

/** Takes from each list in turn, so that a property with many values crowds out no other. */
function interleaved(lists: string[][]): string[] {
  const placed = lists.flatMap((list) => list.map((item, place) => ({ item, place })));
  return distinct(placed.sort((a, b) => a.place - b.place).map(({ item }) => item));
}

/** The IRIs that are not described yet, among the objects of the triples from `start` on. */
function linkedFrom({ triples, described }: Crawl, start: number): string[] {
  const links = triples.slice(start).filter(({ predicate, object: { termType, id } }) => {
    return termType === 'NamedNode' && predicate.id !== RDF_TYPE && id !== RDF_NIL && !described.has(id);
  });
  const lists = [...groupBy(links, ({ predicate }) => predicate.id)].sort(([a], [b]) => compareText(a, b));
  return interleaved(lists.map(([, some]) => shuffled(some.map(({ object }) => object.id)).filter(isIri)));
}

export async function takeSample(store: Store, of: ClassCount, { levelMs, blanks }: SampleLimits): Promise<Sample> {
  const spread = await spreadInstances(store, of, ROOTS);
  const hasAll = !of.isPartial && spread.length >= of.instances;
  const rare = hasAll ? { keys: spread, isComplete: true } : await witnesses(store, of);
  const keys = distinct([...rare.keys, ...spread]);
  if (keys.length === 0) {
    const remedy = 'Correct the data: percent-encode spaces and the like in its IRIs.';
    throw new OrchestratorError('uri_invalid', `No instance of <${of.iri}> has a legal IRI.`, remedy);
  }
  const crawl = new Crawl(store, blanks);
  // What is added later gets only the time that the levels leave over.
  const end = performance.now() + levelMs * (1 + LINKED.length);
  let start = 0;
  await crawl.describe(keys, keys.length, performance.now() + levelMs);
  const roots = keys.filter((key) => crawl.described.has(key)).map((key) => DataFactory.namedNode(key));
  const hasEveryProperty =
    rare.isComplete && rare.keys.every((key) => crawl.described.has(key) && !crawl.unread.has(key));
  for (const most of LINKED) {
    const next = linkedFrom(crawl, start);
    start = crawl.triples.length;
    await crawl.describe(next, most, performance.now() + levelMs);
  }
  const soFar = (): Sample => ({
    graph: new Graph([...crawl.triples]),
    roots,
    knows: ({ id }) => crawl.described.has(id),
    isWhole: hasAll && crawl.isWhole,
    hasEveryProperty,
    quoting: [...crawl.quoting].sort(compareText),
    async extended(lists) {
      if (performance.now() > end) return undefined;
      await crawl.describe(interleaved(lists), MOST_ADDED, Math.min(end, performance.now() + levelMs));
      return soFar();
    },
  });
  return soFar();
}
