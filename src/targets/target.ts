import type { Draft, SealedDocument, Warning } from '../documents/document.js';
import type { IndexSchema } from '../documents/schema.js';
import type { Outcome } from '../errors.js';
import type { JsonObject } from '../util/json.js';
import type { Answer, Query } from './query.js';

/**
 * A place where documents are stored and searched. Methods throw an `Outage` when the server cannot be reached or stays
 * overloaded, and `target_refused` when it turns a whole request down. Each can be called again after an outage.
 */
export interface Target {
  /** Compiles an index's mapping without any I/O. Throws `config_invalid` for a name or settings that cannot work. */
  index(definition: IndexDefinition): Index;
  /** Any index of this target by name, ours or not, if it exists. */
  reader(name: string): Promise<Reader | undefined>;
  close(): Promise<void>;
}

export interface IndexDefinition {
  name: string;
  schema: IndexSchema;
  /** Stands for all of the configuration that decides its documents. */
  fingerprint: string;
  /** The user's `settings` file: the body of a create-index request. */
  settings?: { file: string; body: JsonObject };
}

/** The name that readers use. It points to one generation at a time. */
export interface Index {
  readonly name: string;
  readonly fingerprint: string;
  readonly schema: IndexSchema;
  readonly lock: LockRecord;
  /** Searches the live generation. Without one there are no hits. */
  search(query: Query): Promise<Answer>;
  /** Fits a draft to the mapping and adds `_orchestrator`. No I/O; equal drafts give equal results. */
  seal(draft: Draft): SealedDocument;
  /** The generation that readers see, if there is one. Changes nothing. */
  live(): Promise<Generation | undefined>;
  /**
   * The live generation, ready for writes: created if missing, with new fields added to its mapping.
   * Throws `reset_needed`, having changed nothing, if the mapping cannot take the change.
   * `seen` is what `live` has just given, which may spare asking again.
   */
  open(seen?: Generation): Promise<Generation>;
  /** Why `open` would throw `reset_needed`, if it would. Changes nothing. */
  conflicts(): Promise<string[]>;
  /** A new, empty generation that readers do not see. `since` is a version below those of its writes. */
  create(since: number): Promise<Generation>;
  /** Records that a generation is whole under this fingerprint. One that was `building` becomes `ready`. */
  finish(generation: Generation): Promise<void>;
  /** All of ours, and the live one whoever made it. */
  generations(): Promise<GenerationInfo[]>;
  /** Makes a generation searchable and live in one step. The one that it replaces is kept; older ones go. */
  promote(generation: Generation): Promise<void>;
  /** Deletes a generation, unless it is live. */
  drop(generation: Generation): Promise<void>;
}

/** Whether a generation is being built, or waits to go live. */
export async function hasSpare(index: Index): Promise<boolean> {
  return (await index.generations()).some(({ state }) => state === 'building' || state === 'ready');
}

/** Who wrote a stored document. `entity` and `hash` are missing where it was not us. */
export interface Stamp {
  id: string;
  key: string;
  entity?: string;
  hash?: string;
}

export interface Listed extends Stamp {
  version: number;
}

export interface GenerationInfo {
  generation: Generation;
  /** `previous` was live until the last swap. */
  state: 'building' | 'ready' | 'live' | 'previous';
  fingerprint?: string;
  since: number;
}

/** One value beside an index that every process which writes to it can compare and swap. */
export interface LockRecord {
  read(): Promise<{ revision: string; value: JsonObject } | undefined>;
  /** Gives the new revision, or nothing if the present one is another. */
  replace(revision: string | undefined, value: JsonObject): Promise<string | undefined>;
}

/** A stored document without `_orchestrator`. With an `entity` it is a draft that can be sealed again. */
export interface StoredDocument extends Stamp {
  body: JsonObject;
}

/** Lookups by id see every finished write; `scan` refreshes first. */
export interface Reader {
  readonly name: string;
  /** By id; an absent document has no entry. */
  stamps(ids: string[]): Promise<Map<string, Stamp>>;
  read(ids: string[]): Promise<Map<string, StoredDocument>>;
  versionOf(id: string): Promise<number | undefined>;
  /** Every stored document, or those with one of some sources, in pages of bounded size. Writes may go on meanwhile. */
  scan(sources?: number[]): AsyncIterable<Listed[]>;
}

/** A write or removal did nothing, because one with a higher version came first. */
export class Superseded {
  constructor(readonly by: number) {}
}

/** A removal's version is remembered this long, which is far more than any request can take. */
export const REMOVAL_MEMORY_MS = 3_600_000;

/** One physical set of documents. Of two changes to one id the higher `version` wins, in whatever order they arrive. */
export interface Generation extends Reader {
  /** For each document in order, the warnings that writing added to those of `seal`, or `document_rejected`. */
  write(documents: SealedDocument[], version: number): Promise<Outcome<Warning[] | Superseded>[]>;
  /** For each id in order, whether there was a document to remove. */
  remove(ids: string[], version: number): Promise<Outcome<boolean | Superseded>[]>;
  /** Makes every finished write and removal visible to `search`. */
  refresh(): Promise<void>;
}
