import { createHash } from 'node:crypto';
import { type Draft, documentId, type SealedDocument, type Warning } from '../documents/document.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import type { Stamp, StoredDocument } from './target.js';

export const BOOKKEEPING = '_orchestrator';
export const DERIVED = 'search';
export const CONTEXT = '@context';

export type Path = (string | number)[];

/** A value that was taken out of a document because its field could not hold it. */
export interface Unindexed {
  path: Path;
  /** Its place among its siblings. Hashes follow the order of keys, so putting it back must restore that too. */
  position: number;
  value: Json;
}

/** A body as its index can take it, with what that leaves for `_orchestrator`. */
export interface Fitted {
  body: JsonObject;
  text?: string[];
  /** By field, forms of dates that the server can read, where it cannot read the lexical ones. */
  dates?: Record<string, string[]>;
  /** The values of derived columns. */
  derived?: Json;
  /** In document order. */
  unindexed?: Unindexed[];
  warnings?: Warning[];
}

interface Bookkeeping {
  entity: string;
  hash: string;
  key?: string;
  unindexed?: Unindexed[];
}

/** Documents share their `@context` object, which is often larger than the rest of them. */
const contexts = new WeakMap<object, Opening>();

/** A document up to its first field. */
interface Opening {
  bytes: Buffer;
  hash: string;
}

export function digest(...parts: (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) if (part.length > 0) hash.update(part);
  return hash.digest('hex').slice(0, 32);
}

function serialiseContext(context: Json | undefined): Opening {
  const known = isObject(context) ? contexts.get(context) : undefined;
  if (known) return known;
  const member = context === undefined ? '' : `"${CONTEXT}":${JSON.stringify(context)},`;
  const serialised = { bytes: Buffer.from(`{${member}`), hash: member && digest(member) };
  if (isObject(context)) contexts.set(context, serialised);
  return serialised;
}

/**
 * Serialises a fitted draft once, and splices `_orchestrator` in. `identity` is a salt that stands for the mapping,
 * or the hash to keep for a document that is fitted a second time.
 */
export function seal(
  { key, entity, sources = [] }: Draft,
  { body, text, dates, derived, unindexed, warnings = [] }: Fitted,
  identity: { salt: string } | { hash: string },
): SealedDocument {
  const id = documentId(key);
  const { [CONTEXT]: rawContext, ...rest } = body;
  const context = serialiseContext(rawContext);
  const fields = Buffer.from(JSON.stringify(rest)).subarray(1, -1);
  const extras =
    (id === key ? '' : `,"key":${JSON.stringify(key)}`) +
    (sources.length > 0 ? `,"sources":[${sources.join()}]` : '') +
    (text?.length ? `,"text":${JSON.stringify(text)}` : '') +
    (dates ? `,"dates":${JSON.stringify(dates)}` : '') +
    (derived ? `,"${DERIVED}":${JSON.stringify(derived)}` : '') +
    (unindexed?.length ? `,"unindexed":${JSON.stringify(unindexed)}` : '');
  const owner = JSON.stringify(entity);
  const hash = 'hash' in identity ? identity.hash : digest(identity.salt + owner + context.hash, fields, extras);
  const bookkeeping = `"${BOOKKEEPING}":{"entity":${owner},"hash":"${hash}"${extras}}`;
  const parts = [context.bytes, fields, Buffer.from(`${fields.length > 0 ? ',' : ''}${bookkeeping}}`)];
  return { id, key, entity, hash, parts, sources, warnings };
}

function bookkeepingOf(source: JsonObject): Bookkeeping | undefined {
  const found = source[BOOKKEEPING];
  const isOurs = isObject(found) && typeof found.entity === 'string' && typeof found.hash === 'string';
  return isOurs ? (found as unknown as Bookkeeping) : undefined;
}

export function stampOf(id: string, source: JsonObject): Stamp {
  const ours = bookkeepingOf(source);
  return ours ? { id, key: ours.key ?? id, entity: ours.entity, hash: ours.hash } : { id, key: id };
}

/** Of a source that we sealed, the body that it was sealed from; any other as it is. */
export function unseal(id: string, source: JsonObject): StoredDocument {
  const ours = bookkeepingOf(source);
  if (!ours) return { ...stampOf(id, source), body: source };
  const { [BOOKKEEPING]: _, ...stored } = source;
  const unindexed = Array.isArray(ours.unindexed) ? ours.unindexed : [];
  const body = unindexed.reduce<Json>((whole, entry) => putBack(whole, entry, 0), stored) as JsonObject;
  return { ...stampOf(id, source), body };
}

/** Drops a value whose place is gone, which takes an edit by someone else. */
function putBack(parent: Json, entry: Unindexed, depth: number): Json {
  const step = entry.path[depth];
  const arrived = depth === entry.path.length - 1;
  if (Array.isArray(parent)) {
    if (arrived) return parent.toSpliced(entry.position, 0, entry.value);
    return parent.map((item, index) => (index === step ? putBack(item, entry, depth + 1) : item));
  }
  if (!isObject(parent)) return parent;
  const members = Object.entries(parent);
  return Object.fromEntries(
    arrived
      ? members.toSpliced(entry.position, 0, [String(step), entry.value])
      : members.map(([key, value]) => [key, key === step ? putBack(value, entry, depth + 1) : value]),
  );
}
