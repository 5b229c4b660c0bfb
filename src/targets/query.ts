import type { JsonObject } from '../util/json.js';
import type { Column, Value } from './columns/column.js';

/** Added to the score of a hit that has the unfinished word whole. Words alone score far less. */
export const WHOLE_WORD_BONUS = 1000;

/** A search of one index, in terms that mean the same on every target. */
export interface Query {
  /** Only the documents that this entity wrote. */
  entity?: string;
  /** Plain words, never query syntax. A hit has all of them, each in any field. */
  words: string[];
  /**
   * One of `words` that may be unfinished: its last token need only begin a word, and those before it are a phrase.
   * The two need not be neighbours, since a server can ask that only of a limited number of completions.
   */
  unfinished?: string;
  /** A hit meets all. Those on the columns of one nested object must be met by the same one. */
  conditions: Condition[];
  counts: Count[];
  /** By the least value, or descending by the greatest, and hits without one last. By default, the best first. */
  order?: { column: Column; isDescending: boolean };
  offset: number;
  limit: number;
}

/** Both ends belong to it. */
export interface Range {
  from?: number | bigint;
  to?: number | bigint;
}

/** Some value of some column is one of `values`, lies in one of `ranges`, or starts with `prefix`. */
export interface Condition {
  field: string;
  /** Of one type, and in one nested object. */
  columns: Column[];
  values: Value[];
  ranges: Range[];
  prefix?: string;
}

/** Asks how many hits have each value of a column, if the conditions on `field` were dropped. */
export interface Count {
  field: string;
  column: Column;
  /** The most frequent so many, and among equals the least. */
  limit: number;
  /** Only the values that start like this. */
  prefix?: string;
  /** For dates: counts every year or month in UTC instead, whatever `limit` says. */
  period?: { unit: 'year' | 'month'; within: Range };
  /** Paths to read from one hit of each value. */
  sample?: string[];
  /** An index that lacks the column gives no counts, and no error. */
  isOptional: boolean;
}

export interface Bucket {
  /** Of a period, an instant in it. A large integer may come as its digits. */
  value: Value;
  count: number;
  sample?: JsonObject;
}

export interface Answer {
  total: number;
  /** As they are stored. */
  hits: { id: string; score: number; source: JsonObject }[];
  /** For each of `counts`. */
  buckets: Bucket[][];
}

export const NO_ANSWER: Answer = { total: 0, hits: [], buckets: [] };
