import { hasCode } from '../errors.js';
import { atLeastTwo } from '../sparql/batch/form.js';
import { withinGraphs } from '../sparql/graphs.js';
import type { Store } from '../sparql/store.js';
import type { TermKind, UsedTerm } from './terms.js';

const MOST_TERMS = 1000;
/** Bounds the work of a large store, at the cost of a hint. */
const MOST_SCANNED = 200_000;
/** It describes itself in dozens of classes, which would crowd out those of the user. */
const OF_VIRTUOSO = 'http://www.openlinksw.com/';

const patternOf = (kind: TermKind, term: string, subject = '?s'): string =>
  kind === 'class' ? `${subject} a ${term}` : `${subject} ${term} ?o`;

const valuesOf = (uris: string[]): string => `VALUES ?uri { <${atLeastTwo(uris).join('> <')}> }`;

/** Which classes and properties a store has, as one query of an entity sees it. */
export class Vocabulary {
  private readonly visible: Store;

  /** `dataset` is the query's own FROM clauses. */
  constructor(
    private readonly whole: Store,
    graphs: string[] | undefined,
    private readonly dataset: string,
  ) {
    this.visible = graphs ? withinGraphs(whole, graphs) : whole;
  }

  async isEmpty(): Promise<boolean> {
    const query = 'SELECT ?x WHERE { { ?x ?p ?o } UNION { GRAPH ?g { ?x ?p ?o } } } LIMIT 1';
    return (await this.ask(this.whole, query, 1))?.length === 0;
  }

  /** Also true if the store will not say. */
  async has({ kind, iri }: UsedTerm): Promise<boolean> {
    const query = `SELECT ?x ${this.dataset} WHERE { ${patternOf(kind, `<${iri}>`, '?x')} } LIMIT 1`;
    return (await this.ask(this.visible, query, 1))?.length !== 0;
  }

  /** Some of the named graphs that have a term, visible or not. */
  async graphsWith({ kind, iri }: UsedTerm, most: number): Promise<string[]> {
    return this.distinct(this.whole, '', `GRAPH ?x { ${patternOf(kind, `<${iri}>`)} }`, most);
  }

  /** In any graph. */
  async all(kind: TermKind): Promise<string[]> {
    const pattern = patternOf(kind, '?x');
    const terms = await this.distinct(this.whole, '', `{ ${pattern} } UNION { GRAPH ?g { ${pattern} } }`);
    return terms.filter((term) => !term.startsWith(OF_VIRTUOSO));
  }

  /** Those of some resources and of their neighbours. */
  async around(kind: TermKind, uris: string[]): Promise<string[]> {
    const routes = ['?uri ?link ?s .', '?s ?link ?uri .'].map((link) => `${link} ${patternOf(kind, '?x')}`);
    const patterns = [patternOf(kind, '?x', '?uri'), ...routes].map((pattern) => `${valuesOf(uris)} ${pattern}`);
    return (await Promise.all(patterns.map((pattern) => this.distinct(this.visible, this.dataset, pattern)))).flat();
  }

  /** Some of the properties that give some resources a literal. */
  async withLiterals(uris: string[], most: number): Promise<string[]> {
    return this.distinct(this.visible, this.dataset, `${valuesOf(uris)} ?uri ?x ?o FILTER(isLiteral(?o))`, most);
  }

  private async distinct(store: Store, dataset: string, pattern: string, most = MOST_TERMS): Promise<string[]> {
    const scan = `SELECT ?x WHERE { ${pattern} } LIMIT ${MOST_SCANNED}`;
    const found = await this.ask(store, `SELECT DISTINCT ?x ${dataset} WHERE { { ${scan} } } LIMIT ${most}`, most);
    return found?.sort() ?? [];
  }

  /** These queries only explain, so a store that turns one down is no problem. */
  private async ask(store: Store, query: string, limit: number): Promise<string[] | undefined> {
    try {
      return (await store.select(query, { limit })).rows.map(({ x }) => x?.value ?? '');
    } catch (error) {
      if (hasCode(error, 'store_refused', 'answer_cut')) return undefined;
      throw error;
    }
  }
}
