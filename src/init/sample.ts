import { DataFactory } from 'n3';
import { OrchestratorError } from '../errors.js';
import { Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import type { Row, Term, Triple } from '../rdf/terms.js';
import { RDF_NIL, RDF_TYPE } from '../rdf/vocabulary.js';
import type { Store } from '../sparql/store.js';
import { chunks, compareText, distinct, groupBy } from '../util/collections.js';
import { rowsOf, tryRows, values } from './ask.js';
import type { ClassCount } from './classes.js';
import { DOWNWARD } from './hierarchy.js';
import { shuffled, spreadInstances, witnesses } from './instances.js';

const ROOTS = 1000;
/** The most nodes to describe at each distance from the roots. */
const LINKED = [3000, 1500];
const NODES_PER_QUERY = 100;
/** Below the 10,000 at which Virtuoso cuts. */
const MOST_ROWS = 9000;
const ROWS_OF_A_HUB = 400;

/** Some instances of a class, and what lies within two links of them. */
export interface Sample {
  graph: Graph;
  roots: Term[];
  /** Whether the graph holds a node's properties. Of another it may hold none, or only links to children. */
  knows(node: Term): boolean;
  /** Nothing was left out. */
  isWhole: boolean;
}

/** Blank nodes come with the IRI that leads to them, since no later query could name them. */
function describing(nodes: string[]): string {
  const from = `${values('node', nodes)} ?node ?first`;
  const parents = DOWNWARD.map((link) => `UNION { ${values('o', nodes)} ?s <${link}> ?o BIND(<${link}> AS ?p) }`);
  return `SELECT ?s ?p ?o {
    { ${values('s', nodes)} ?s ?p ?o }
    UNION { ${from} ?s FILTER(isBlank(?s)) ?s ?p ?o }
    UNION { ${from} ?blank FILTER(isBlank(?blank)) ?blank ?second ?s FILTER(isBlank(?s)) ?s ?p ?o }
    ${parents.join('\n')}
  }`;
}

/** Takes from each list in turn, so that a property with many values crowds out no other. */
function interleaved(lists: string[][]): string[] {
  const placed = lists.flatMap((list) => list.map((item, place) => ({ item, place })));
  return distinct(placed.sort((a, b) => a.place - b.place).map(({ item }) => item));
}

class Crawl {
  readonly triples: Triple[] = [];
  readonly described = new Set<string>();
  isWhole = true;
  private answers = 0;

  constructor(
    private readonly store: Store,
    private readonly levelMs: number,
  ) {}

  /** Describes the first of some nodes, as many as there is time for, and gives the IRIs that they link to. */
  async level(nodes: string[], most: number): Promise<string[]> {
    const [start, deadline] = [this.triples.length, performance.now() + this.levelMs];
    const open = chunks(nodes.slice(0, most), NODES_PER_QUERY);
    for (let some = open.shift(); some; some = open.shift()) {
      const limit = Math.min(MOST_ROWS, this.store.rowCap);
      const rows = await tryRows(this.store, describing(some), limit);
      const isLate = performance.now() > deadline;
      if (rows && rows.length < limit) this.add(some, rows);
      else if (some.length === 1 || isLate) await this.skim(some[0] as string);
      else open.unshift(...chunks(some, Math.ceil(some.length / 4)));
      if (isLate) break;
    }
    this.isWhole &&= nodes.every((node) => this.described.has(node));
    const links = this.triples.slice(start).filter(({ predicate, object }) => {
      const { termType, id } = object;
      return termType === 'NamedNode' && predicate.id !== RDF_TYPE && id !== RDF_NIL && !this.described.has(id);
    });
    const lists = [...groupBy(links, ({ predicate }) => predicate.id)].sort(([a], [b]) => compareText(a, b));
    return interleaved(lists.map(([, triples]) => shuffled(triples.map(({ object }) => object.id)).filter(isIri)));
  }

  /** Of a node with too many values, takes some, and one for each property. */
  private async skim(node: string): Promise<void> {
    const some = await rowsOf(this.store, `SELECT ?p ?o { <${node}> ?p ?o }`, ROWS_OF_A_HUB);
    const each = `SELECT ?p (SAMPLE(?value) AS ?o) { <${node}> ?p ?value } GROUP BY ?p`;
    const rows = [...some, ...((await tryRows(this.store, each, ROWS_OF_A_HUB)) ?? [])];
    const s = DataFactory.namedNode(node);
    this.add(
      [node],
      rows.filter(({ o }) => o?.termType !== 'BlankNode').map((row) => ({ ...row, s })),
    );
    this.isWhole = false;
  }

  private add(nodes: string[], rows: Row[]): void {
    const answer = this.answers++;
    // A blank node's label holds within one answer.
    const own = (term: Term): Term =>
      term.termType === 'BlankNode' ? DataFactory.blankNode(`${answer}-${term.value}`) : term;
    for (const node of nodes) this.described.add(node);
    for (const { s, p, o } of rows) {
      if (!s || !p || !o || !isIri(p.id)) continue;
      const subject = own(s);
      this.triples.push({ subject, predicate: p, object: own(o) });
      if (subject.termType === 'BlankNode') this.described.add(subject.id);
    }
  }
}

/** `levelMs` is the time after which a level goes on to the next with the nodes that it has. */
export async function takeSample(store: Store, of: ClassCount, levelMs: number): Promise<Sample> {
  const spread = await spreadInstances(store, of, ROOTS);
  const hasAll = !of.isPartial && spread.length >= of.instances;
  const keys = hasAll ? spread : distinct([...(await witnesses(store, of)), ...spread]);
  if (keys.length === 0) {
    const remedy = 'Correct the data: percent-encode spaces and the like in its IRIs.';
    throw new OrchestratorError('uri_invalid', `No instance of <${of.iri}> has a legal IRI.`, remedy);
  }
  const crawl = new Crawl(store, levelMs);
  let next = await crawl.level(keys, keys.length);
  for (const most of LINKED) next = await crawl.level(next, most);
  return {
    graph: new Graph(crawl.triples),
    roots: keys.filter((key) => crawl.described.has(key)).map((key) => DataFactory.namedNode(key)),
    knows: ({ id }) => crawl.described.has(id),
    isWhole: hasAll && crawl.isWhole,
  };
}
