import type { Term, Triple } from './terms.js';
import { RDF_FIRST, RDF_NIL, RDF_REST } from './vocabulary.js';

type Edges = Map<string, Map<string, Term[]>>;
const NONE: readonly Term[] = [];

/** A small graph, indexed for walking. Repeated triples count once. */
export class Graph {
  private readonly outgoing: Edges = new Map();
  private incoming: Edges | undefined;
  /** Most graphs have no list, and then no value needs to be tried as one. */
  readonly mayHaveLists: boolean;

  constructor(readonly triples: readonly Triple[]) {
    let mayHaveLists = false;
    for (const { subject, predicate, object } of triples) {
      addEdge(this.outgoing, subject, predicate, object);
      mayHaveLists ||= predicate.id === RDF_FIRST || object.id === RDF_NIL;
    }
    this.mayHaveLists = mayHaveLists;
  }

  /** The predicates of which the node is a subject. */
  predicates(node: Term): Iterable<string> {
    return this.outgoing.get(node.id)?.keys() ?? [];
  }

  /** The ids of the nodes that it describes. */
  get subjectIds(): Iterable<string> {
    return this.outgoing.keys();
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
  let ofNode = edges.get(from.id);
  if (!ofNode) {
    ofNode = new Map();
    edges.set(from.id, ofNode);
  }
  const terms = ofNode.get(predicate.id);
  if (terms) terms.push(to);
  else ofNode.set(predicate.id, [to]);
}

/** Up to this many, comparing each pair is cheaper than hashing. */
const FEW = 8;

export function distinctTerms(terms: readonly Term[]): readonly Term[] {
  let isDistinct = terms.length <= FEW;
  for (let i = 1; isDistinct && i < terms.length; i++) {
    for (let j = 0; j < i; j++) if ((terms[i] as Term).id === (terms[j] as Term).id) isDistinct = false;
  }
  return isDistinct ? terms : [...new Map(terms.map((term) => [term.id, term])).values()];
}
