import type { Row } from '../../rdf/terms.js';
import { PLACEHOLDER } from '../../templates/template.js';
import { interned } from '../../util/text.js';
import { contains } from '../syntax.js';

/** Our variables start with this. A query that has one of its own is not batched. */
export const RESERVED = 'orchestrator_';

/** The variable that says which URI a row belongs to. */
export const KEY = interned(`${RESERVED}key`);

/** The key of a last row that shows an answer to be whole. */
export const END = 'urn:x-index-orchestrator:end';
/** Bound in that row alone, to sort it last. */
export const IS_END = `${RESERVED}is_end`;

/** One way of asking a SELECT for many URIs at once. */
export interface Form {
  readonly name: 'values' | 'union';
  /** The most URIs for one request. */
  readonly maxKeys: number;
  /** An answer of this many rows is incomplete, and shows that the form does not suit the data. */
  readonly maxRows: number;
  /**
   * Every row of its answer binds `KEY`, to a URI or to `PLACEHOLDER`.
   * The URIs must be legal IRIs, which need no escape in printed queries.
   */
  query(uris: string[]): string;
  /** The same with a last row whose key is `END`, where no modifier could move or drop it. */
  endedQuery?(uris: string[]): string;
  /** From the rows that carry one URI, in the answer's order, to what that URI's own query gives. */
  finish(rows: Row[]): Row[];
}

export function mentionsUri(tree: unknown): boolean {
  return contains(tree, (node) => node.type === 'term' && 'value' in node && node.value.includes(PLACEHOLDER));
}

export function withUri(text: string, uri: string): string {
  // As a function, or `$&` in a URI would be read as a pattern.
  return text.replaceAll(PLACEHOLDER, () => uri);
}

/** Virtuoso folds a VALUES of one row into a constant, and then gets `OPTIONAL` with `!BOUND` wrong. */
export function atLeastTwo(uris: string[]): string[] {
  return uris.length === 1 ? [...uris, PLACEHOLDER] : uris;
}

export function slice(rows: Row[], { offset = 0, limit }: { offset?: number; limit?: number } = {}): Row[] {
  return offset === 0 && limit === undefined
    ? rows
    : rows.slice(offset, limit === undefined ? undefined : offset + limit);
}
