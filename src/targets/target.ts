import type { Draft, SealedDocument, Warning } from '../documents/document.js';
import type { IndexSchema } from '../documents/schema.js';
import type { Outcome } from '../errors.js';
import type { JsonObject } from '../util/json.js';

/**
 * A place where documents are stored and searched. Methods throw `target_unavailable` when the server cannot be
 * reached or stays overloaded, and `target_refused` when it turns a whole request down.
 */
export interface Target {
  /** Compiles an index's mapping without any I/O. Throws `config_invalid` for a name or settings that cannot work. */
  index(definition: IndexDefinition): Index;
  /** Searches indices that were compiled here. One that does not exist yet has no hits. */
  search(request: TargetSearch): Promise<SearchResult>;
  close(): Promise<void>;
}

export interface IndexDefinition {
  name: string;
  schema: IndexSchema;
  /** The user's `settings` file: the body of a create-index request. */
  settings?: { file: string; body: JsonObject };
}

/** The name that readers use. It points to one generation at a time. */
export interface Index {
  readonly name: string;
  /** Fits a draft to the mapping and adds `_orchestrator`. No I/O; equal drafts give equal results. */
  seal(draft: Draft): SealedDocument;
  /** The generation that readers see, if there is one. Changes nothing. */
  live(): Promise<Generation | undefined>;
  /**
   * The live generation, ready for writes: created if missing, with new fields added to its mapping.
   * Throws `reset_needed`, having changed nothing, if the mapping cannot take the change.
   */
  open(): Promise<Generation>;
  /** A new, empty generation that readers do not see. It must end in `promote` or `drop`. */
  create(): Promise<Generation>;
  /** Makes a generation searchable and live in one step. The one that it replaces is kept; older ones go. */
  promote(generation: Generation): Promise<void>;
  /** Deletes a generation, unless it is live. */
  drop(generation: Generation): Promise<void>;
}

/** Who wrote a stored document. `entity` and `hash` are missing where it was not us. */
export interface Stamp {
  id: string;
  key: string;
  entity?: string;
  hash?: string;
}

/** One physical set of documents. Lookups by id see every finished write; `scan` refreshes first. */
export interface Generation {
  readonly name: string;
  /** By id; an absent document has no entry. */
  stamps(ids: string[]): Promise<Map<string, Stamp>>;
  /** By id, the stored sources, each as a draft that can be sealed again. Only documents that we wrote. */
  drafts(ids: string[]): Promise<Map<string, Draft>>;
  /** Every stored document's stamp, in pages of bounded size. Writes and removals may go on meanwhile. */
  scan(): AsyncIterable<Stamp[]>;
  /** For each document in order, the warnings that writing added to those of `seal`, or `document_rejected`. */
  write(documents: SealedDocument[]): Promise<Outcome<Warning[]>[]>;
  /** For each id in order, whether there was a document to remove. */
  remove(ids: string[]): Promise<Outcome<boolean>[]>;
  /** Makes every finished write and removal visible to `search`. */
  refresh(): Promise<void>;
}

export interface TargetSearch {
  indices: string[];
  /** Only the documents that this entity wrote. */
  entity?: string;
  /** Plain words, never query syntax. A hit has all of them, each in any field. Without words, everything is a hit. */
  text: string;
  limit: number;
}

export interface SearchHit {
  id: string;
  index: string;
  entity?: string;
  score: number;
  document: JsonObject;
}

export interface SearchResult {
  total: number;
  hits: SearchHit[];
}
