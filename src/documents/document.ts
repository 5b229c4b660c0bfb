import { createHash } from 'node:crypto';
import type { JsonObject } from '../util/json.js';

/** Elasticsearch fails a whole bulk request for one longer id. */
const MAX_ID_BYTES = 512;

/** Something that deserves a look but cost no document. Reports count warnings by code and message. */
export interface Warning {
  code: string;
  /** Names the field or file, but no value or key, so that a million of a kind make one line. */
  message: string;
  /** What is particular to this case. */
  detail?: string;
}

/** What the pipeline builds for one key: everything but `_orchestrator`. */
export interface Draft {
  key: string;
  entity: string;
  /** Targets must not change it: parts of it, such as `@context`, are shared between documents. */
  body: JsonObject;
  /** Distinct and sorted; see `sources.ts`. */
  sources?: number[];
}

/** A document as it is stored: a draft fitted to its index, with `_orchestrator`, serialised once. */
export interface SealedDocument {
  id: string;
  key: string;
  entity: string;
  /** Equal hashes mean that writing the document again would change nothing in the index. */
  hash: string;
  /** Its JSON in UTF-8. As bytes it is encoded once for hash and request, and stays off the heap. */
  parts: Buffer[];
  sources: number[];
  warnings: Warning[];
}

export function sizeOf(parts: Buffer[]): number {
  return parts.reduce((sum, { length }) => sum + length, 0);
}

export function jsonOf({ parts }: Pick<SealedDocument, 'parts'>): string {
  return Buffer.concat(parts).toString();
}

export function documentId(key: string): string {
  if (Buffer.byteLength(key) <= MAX_ID_BYTES) return key;
  return `sha256:${createHash('sha256').update(key).digest('hex')}`;
}

export function isHashedId(id: string): boolean {
  return id.startsWith('sha256:');
}
