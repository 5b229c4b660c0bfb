import { DataFactory } from 'n3';
import { isIri } from '../rdf/iri.js';
import type { Row, Term, Triple } from '../rdf/terms.js';
import type { Store } from '../sparql/store.js';
import { chunks, distinct, groupBy } from '../util/collections.js';
import { irisOf, MOST_ROWS, rowsOf, tryRows } from './ask.js';
import { type Describing, describeNodes, describeSomeBlanks, isPlainTerm } from './describe.js';

const NODES_PER_QUERY = 100;
const ROWS_OF_A_HUB = 400;
/** Most data has no longer row of blank nodes, and each further one costs the store a join. */
const USUAL_BLANKS = 2;

const isBlank = (term: Term | undefined): boolean => term?.termType === 'BlankNode';

/** The blank nodes of an answer that are at most `steps` from an IRI, and whether these link to further ones. */
function blanksWithin(rows: Row[], steps: number): { within: Set<string>; goesOn: boolean } {
  const links = groupBy(
    rows.filter(({ o }) => isBlank(o)),
    ({ s }) => (isBlank(s) ? s?.value : undefined),
  );
  const within = new Set<string>();
  const after = (blanks: (string | undefined)[]): string[] =>
    distinct(
      blanks.flatMap((one) => links.get(one) ?? []).flatMap(({ o }) => (o && !within.has(o.value) ? o.value : [])),
    );
  let next = after([undefined]);
  for (let step = 0; step < steps; step++) {
    for (const blank of next) within.add(blank);
    next = after(next);
  }
  return { within, goesOn: next.length > 0 };
}

/** Collects the triples of the nodes that it is given. */
export class Crawl {
  readonly triples: Triple[] = [];
  readonly described = new Set<string>();
  /** The properties that have a quoted triple as a value. */
  readonly quoting = new Set<string>();
  /** The nodes of which some properties may be missing. */
  readonly unread = new Set<string>();
  isWhole = true;
  private answers = 0;
  private how: Describing;

  constructor(
    private readonly store: Store,
    private readonly mostBlanks: number,
  ) {
    this.how = { blanks: Math.min(USUAL_BLANKS, mostBlanks), masksQuoted: false };
  }

  /** Describes the first of some nodes, as many as there is time for. */
  async describe(nodes: string[], most: number, deadline: number): Promise<void> {
    const open = chunks(nodes.slice(0, most), NODES_PER_QUERY);
    for (let some = open.shift(); some; some = open.shift()) {
      const rows = await this.rows(some, deadline);
      const isLate = performance.now() > deadline;
      if (rows) this.add(some, rows.rows, rows.blanks);
      else if (some.length === 1 || isLate) await this.skim(some[0] as string, deadline);
      else open.unshift(...chunks(some, Math.ceil(some.length / 4)));
      if (isLate) break;
    }
    this.isWhole &&= nodes.every((node) => this.described.has(node));
  }

  private get limit(): number {
    return Math.min(MOST_ROWS, this.store.rowCap);
  }

  /** A whole answer, or nothing. It turns to a costlier query, for good, once the data has shown the need. */
  private async rows(nodes: string[], deadline: number): Promise<{ rows: Row[]; blanks: number } | undefined> {
    const { limit } = this;
    const ask = (how: Describing): Promise<Row[] | undefined> => tryRows(this.store, describeNodes(nodes, how), limit);
    let rows = await ask(this.how);
    if (!rows && nodes.length === 1 && !this.how.masksQuoted && performance.now() < deadline) {
      const masking = { ...this.how, masksQuoted: true };
      rows = await ask(masking);
      if (rows) this.how = masking;
    }
    if (!rows || rows.length >= limit) return undefined;
    const { blanks } = this.how;
    if (blanks === this.mostBlanks || performance.now() > deadline || !blanksWithin(rows, blanks).goesOn)
      return { rows, blanks };
    this.how = { ...this.how, blanks: this.mostBlanks };
    return (await this.rows(nodes, deadline)) ?? { rows, blanks };
  }

  /** Of a node with too many values, takes some, one for each property, and a few blank nodes of each. */
  private async skim(node: string, deadline: number): Promise<void> {
    const { store, limit } = this;
    const pattern = (object: string): string => `<${node}> ?p ${object} FILTER${isPlainTerm(object)}`;
    const some = await rowsOf(store, `SELECT ?p ?o { ${pattern('?o')} }`, ROWS_OF_A_HUB);
    const grouped = `SELECT ?p (SAMPLE(?value) AS ?o) { ${pattern('?value')} BIND(isBlank(?value) AS ?blank) } GROUP BY ?p ?blank`;
    const each = some.length < ROWS_OF_A_HUB ? [] : await tryRows(store, grouped, limit);
    if (!each || each.length >= limit) this.unread.add(node);
    const quoting = `SELECT DISTINCT ?p { <${node}> ?p ?o FILTER(!${isPlainTerm('?o')}) }`;
    if (this.how.masksQuoted)
      for (const property of irisOf((await tryRows(store, quoting, limit)) ?? [], 'p')) this.quoting.add(property);

    const s = DataFactory.namedNode(node);
    const rows = [...some, ...(each ?? [])].map((row): Row => ({ ...row, s }));
    const how = { ...this.how, blanks: this.mostBlanks };
    const toBlanks = rows.filter(({ o }) => isBlank(o));
    const followed = new Set<string>();
    for (const property of distinct(irisOf(toBlanks, 'p'))) {
      if (performance.now() > deadline) break;
      const below = await tryRows(store, describeSomeBlanks(node, property, how), limit);
      if (!below?.length || below.length >= limit) continue;
      this.add([], below, how.blanks);
      followed.add(property);
    }
    // A blank node that could not be followed still shows that its property exists.
    const rest = rows.filter(({ p, o }) => !(isBlank(o) && followed.has(p?.id ?? '')));
    this.add([node], rest, 0);
    this.isWhole = false;
  }

  private add(nodes: string[], rows: Row[], blanks: number): void {
    const answer = this.answers++;
    // A blank node's label holds within one answer.
    const renamed = (label: string): Term => DataFactory.blankNode(`${answer}-${label}`);
    const own = (term: Term): Term => (isBlank(term) ? renamed(term.value) : term);
    for (const node of nodes) this.described.add(node);
    for (const label of blanksWithin(rows, blanks).within) this.described.add(renamed(label).id);
    for (const { s, p, o } of rows) {
      if (!s || !p || !isIri(p.id)) continue;
      if (o) this.triples.push({ subject: own(s), predicate: p, object: own(o) });
      else this.quoting.add(p.id);
    }
  }
}
