import { getOrAdd } from '../util/collections.js';
import type { Term, Triple } from './terms.js';
import { RDF_FIRST, RDF_NIL, RDF_REST } from './vocabulary.js';

type Edges = Map<string, Map<string, Term[]>>;
const NONE: readonly Term[] = [];

/** A small graph, indexed for walking. Repeated triples count once. */
export class Graph {
  private readonly outgoing: Edges = new Map();
  private incoming: Edges | undefined;

  constructor(readonly triples: readonly Triple[]) {
    for (const { subject, predicate, object } of triples) addEdge(this.outgoing, subject, predicate, object);
  }

  /** The predicates of which the node is a subject. */
  predicates(node: Term): Iterable<string> {
    return this.outgoing.get(node.id)?.keys() ?? [];
  }

  describes(node: Term): boolean {
    return this.outgoing.has(node.id);
  }

  objects(subject: Term, predicate: string): readonly Term[] {
    return distinctTerms(this.outgoing.get(subject.id)?.get(predicate) ?? NONE);
  }

  subjects(predicate: string, object: Term): readonly Term[] {
    if (!this.incoming) {
      this.incoming = new Map();
      for (const triple of this.triples) addEdge(this.incoming, triple.object, triple.predicate, triple.subject);
    }
    return distinctTerms(this.incoming.get(object.id)?.get(predicate) ?? NONE);
  }

  /** The members of the list that starts at a node, if the graph holds the whole of a well-formed one. */
  list(head: Term): Term[] | undefined {
    if (head.id !== RDF_NIL && !this.outgoing.get(head.id)?.has(RDF_FIRST)) return undefined;
    const members: Term[] = [];
    for (let cell = head; cell.id !== RDF_NIL; ) {
      const [first, otherFirst] = this.objects(cell, RDF_FIRST);
      const [rest, otherRest] = this.objects(cell, RDF_REST);
      if (!first || !rest || otherFirst || otherRest || members.length > this.outgoing.size) return undefined;
      members.push(first);
      cell = rest;
    }
    return members;
  }
}

function addEdge(edges: Edges, from: Term, predicate: Term, to: Term): void {
  getOrAdd(
    getOrAdd(edges, from.id, () => new Map<string, Term[]>()),
    predicate.id,
    () => [],
  ).push(to);
}

export function distinctTerms(terms: readonly Term[]): readonly Term[] {
  return terms.length < 2 ? terms : [...new Map(terms.map((term) => [term.id, term])).values()];
}
