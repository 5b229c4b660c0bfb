import type { BlankNode, Literal, NamedNode } from 'n3';

/** N3's terms, whose `id` is equal exactly when the terms are. */
export type Term = NamedNode | BlankNode | Literal;

export interface Triple {
  subject: Term;
  predicate: Term;
  object: Term;
}

/** One solution of a SELECT, by variable name. */
export type Row = Record<string, Term | undefined>;
