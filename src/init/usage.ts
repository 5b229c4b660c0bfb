import type { Literal } from 'n3';
import { distinctTerms, type Graph } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE } from '../rdf/vocabulary.js';
import { follow, type Path } from '../shapes/path.js';
import { groupBy } from '../util/collections.js';
import type { Sample } from './sample.js';

/** Values are shared if fewer than this share of them are distinct. */
const UNSHARED = 0.9;
const CELLS: Path = { type: '*', part: { type: 'step', predicate: RDF_REST, isInverse: false } };

const isList = (graph: Graph, term: Term): boolean => term.id === RDF_NIL || graph.objects(term, RDF_FIRST).length > 0;

/** The sample may hold only the beginning of a list. */
const membersOf = (graph: Graph, head: Term): Term[] =>
  follow(CELLS, graph, head).flatMap((cell) => graph.objects(cell, RDF_FIRST));

/** How some nodes of a sample use one property. */
export class Usage {
  /** The values of each node that has any. A list stands for its members. */
  readonly byNode: Term[][];
  /** With repetitions. */
  readonly values: Term[];
  readonly literals: Literal[];
  /** The distinct resources among the values whose properties the sample knows. */
  readonly known: readonly Term[];
  /** Those of them that have more than a type. */
  readonly described: readonly Term[];
  /** The share of the nodes that have a value. */
  readonly coverage: number;
  readonly isList: boolean;
  /** Some values are lists, if not all. */
  readonly hasLists: boolean;

  constructor({ graph, knows }: Sample, nodes: readonly Term[], path: Path) {
    const direct = nodes.map((node) => follow(path, graph, node)).filter((terms) => terms.length > 0);
    this.isList = direct.length > 0 && direct.every((terms) => terms.every((term) => isList(graph, term)));
    this.hasLists = direct.some((terms) => terms.some((term) => isList(graph, term)));
    this.byNode = direct.map((terms) => terms.flatMap((term) => (isList(graph, term) ? membersOf(graph, term) : term)));
    this.values = this.byNode.flat();
    this.literals = this.values.filter((term) => term.termType === 'Literal');
    this.known = distinctTerms(this.values.filter((term) => term.termType !== 'Literal' && knows(term)));
    this.described = this.known.filter((term) => [...graph.predicates(term)].some((one) => one !== RDF_TYPE));
    this.coverage = direct.length / Math.max(1, nodes.length);
  }

  share(test: (term: Term) => boolean): number {
    return this.values.filter(test).length / Math.max(1, this.values.length);
  }

  /** Nearly every value belongs to one node. */
  get isUnshared(): boolean {
    return this.frequencies.length >= UNSHARED * this.values.length;
  }

  /** How often each distinct value occurs. */
  get frequencies(): number[] {
    return [...groupBy(this.values, ({ id }) => id).values()].map(({ length }) => length);
  }
}
