import { isHashedId, type SealedDocument, type Warning } from '../../documents/document.js';
import { RETRY_STATUSES, reasonOf, type SearchServer } from '../../elasticsearch/client.js';
import { hasCode, OrchestratorError, type Outcome } from '../../errors.js';
import { chunks } from '../../util/collections.js';
import type { JsonObject } from '../../util/json.js';
import { BOOKKEEPING, stampOf, unseal } from '../seal.js';
import { type Generation, type Listed, type Stamp, type StoredDocument, Superseded } from '../target.js';
import {
  demand,
  type Hit,
  isMissingIndex,
  outage,
  pathOf,
  refusal,
  type SearchAnswer,
  succeeded,
  whole,
} from './api.js';
import { type BulkItem, bulk, TOO_LARGE } from './bulk.js';
import type { Mapping } from './fields.js';
import { type Delivery, isMappingRejection, mend } from './mend.js';

const STAMP_FIELDS = ['entity', 'hash', 'key'].map((name) => `${BOOKKEEPING}.${name}`);
const [ENTITY_FIELD, HASH_FIELD] = [`${BOOKKEEPING}.entity`, `${BOOKKEEPING}.hash`];
const LOOKUP_SIZE = 1000;
const PAGE_SIZE = 2000;
/** The caller asks the store about each page before it takes the next. */
const SCROLL_LIFE = '10m';
/** The server names one bad field at a time, so a document may need several rounds. */
const MAX_MENDS = 8;
const LINE_END = Buffer.from('\n');

/**
 * Writes go to an alias that only this generation has, with `require_alias`. Sent to the index's own name, a write
 * that came after its deletion would create it anew, without a mapping.
 */
export function writeAliasOf(generation: string): string {
  return `${generation}.orchestrator-write`;
}

export class ElasticsearchGeneration implements Generation {
  readonly name: string;
  readonly #server: SearchServer;
  readonly #userMapping: Mapping;

  constructor(server: SearchServer, name: string, userMapping: Mapping) {
    this.#server = server;
    this.name = name;
    this.#userMapping = userMapping;
  }

  stamps(ids: string[]): Promise<Map<string, Stamp>> {
    return this.#lookUp(ids, `?_source_includes=${STAMP_FIELDS.join(',')}`, stampOf);
  }

  read(ids: string[]): Promise<Map<string, StoredDocument>> {
    return this.#lookUp(ids, '', unseal);
  }

  async versionOf(id: string): Promise<number | undefined> {
    return (await this.#lookUp([id], '?_source=false', (_id, _source, version) => version)).get(id);
  }

  /** A scroll, because the two products disagree on the API for a point in time. */
  async *scan(sources?: number[]): AsyncIterable<Listed[]> {
    await this.refresh();
    const action = `list the documents of ${this.name}`;
    const path = pathOf(this.name, `/_search?scroll=${SCROLL_LIFE}`);
    const first = (fields: string[]): Promise<SearchAnswer> => {
      // Parsing each source would take the server three times as long.
      const body = {
        size: PAGE_SIZE,
        query: sources && { terms: { [`${BOOKKEEPING}.sources`]: sources } },
        sort: ['_doc'],
        _source: false,
        docvalue_fields: fields,
        version: true,
        track_total_hits: true,
      };
      return demand(this.#server, action, { method: 'POST', path, body });
    };
    // In a copy that another program mapped, the field may be text, which has no doc values.
    let page = await first([ENTITY_FIELD, HASH_FIELD]).catch((error) =>
      hasCode(error, 'target_refused') ? first([]) : Promise.reject(error),
    );
    try {
      for (let left = page.hits.total.value; ; ) {
        const { hits } = whole(this.#server, action, page).hits;
        left -= hits.length;
        if (hits.length > 0) yield await this.#listed(hits);
        if (left <= 0) return;
        // A request that is repeated after a lost answer skips a page.
        if (hits.length === 0) throw outage(this.#server, action, `${left} of them never came`);
        const next = { scroll: SCROLL_LIFE, scroll_id: page._scroll_id };
        const answer = await this.#server.request({ method: 'POST', path: '/_search/scroll', body: next });
        // A restart of the server ends the scroll.
        if (!succeeded(answer)) throw outage(this.#server, action, answer.body);
        page = answer.body as SearchAnswer;
      }
    } finally {
      // If this fails, the scroll expires.
      const release = { method: 'DELETE', path: '/_search/scroll', body: { scroll_id: page._scroll_id } };
      await this.#server.request(release).catch(() => undefined);
    }
  }

  async write(documents: SealedDocument[], version: number): Promise<Outcome<Warning[] | Superseded>[]> {
    const deliveries = documents.map(
      (original): Delivery => ({
        original,
        current: original,
        result: { status: 0 },
        objections: { blamed: [], addsNoFields: false },
        clashes: 0,
      }),
    );
    let pending = deliveries;
    for (let round = 0; pending.length > 0; round++) {
      const lines = pending.map(({ current }) => [
        actionLine('index', current.id, version),
        ...current.parts,
        LINE_END,
      ]);
      const results = await this.#bulk(pathOf(writeAliasOf(this.name), '/_bulk?require_alias=true'), lines);
      for (const [position, delivery] of pending.entries()) delivery.result = results[position] ?? delivery.result;
      const rejected = pending.filter(isMappingRejection);
      const canMend = rejected.length > 0 && round < MAX_MENDS;
      pending = canMend ? await mend(this.#server, this.name, this.#userMapping, rejected) : [];
    }
    return deliveries.map(({ original, current, result }) => {
      if (result.error !== undefined) return rejection(result);
      return current.warnings.filter(({ message }) => !original.warnings.some((known) => known.message === message));
    });
  }

  async remove(ids: string[], version: number): Promise<Outcome<boolean | Superseded>[]> {
    const lines = ids.map((id) => [actionLine('delete', id, version)]);
    const results = await this.#bulk(pathOf(this.name, '/_bulk'), lines);
    return results.map((result) => (result.error === undefined ? result.status !== 404 : rejection(result)));
  }

  async refresh(): Promise<void> {
    await demand(this.#server, `refresh ${this.name}`, { method: 'POST', path: pathOf(this.name, '/_refresh') });
  }

  /** The source is read only where the id is not the key, or where no doc value says that the document is ours. */
  async #listed(hits: Hit[]): Promise<Listed[]> {
    const listed = hits.map(({ _id: id, _version = 0, fields }) => ({
      id,
      key: id,
      entity: fields?.[ENTITY_FIELD]?.[0],
      hash: fields?.[HASH_FIELD]?.[0],
      version: _version,
    }));
    const stamps = await this.stamps(
      listed.filter(({ id, entity, hash }) => !entity || !hash || isHashedId(id)).map(({ id }) => id),
    );
    return listed.map((one) => (stamps.has(one.id) ? { ...(stamps.get(one.id) as Stamp), version: one.version } : one));
  }

  /** Throws for what is wrong with the index, though the server reports it item by item. */
  async #bulk(path: string, lines: Buffer[][]): Promise<BulkItem[]> {
    const results = await bulk(this.#server, path, lines);
    const action = `write to ${this.name}`;
    // A full disk is a block with status 429.
    const stuck = results.find(({ status }) => status >= 500 || RETRY_STATUSES.has(status));
    if (stuck) throw outage(this.#server, action, stuck);
    const fatal = results.find((result) => isMissingIndex(result) || result.status === 403);
    if (fatal) throw refusal(this.#server, action, fatal);
    return results;
  }

  async #lookUp<T>(
    ids: string[],
    query: string,
    read: (id: string, source: JsonObject, version?: number) => T,
  ): Promise<Map<string, T>> {
    const action = `read from ${this.name}`;
    const found = new Map<string, T>();
    for (const batch of chunks(ids, LOOKUP_SIZE)) {
      const request = { method: 'POST', path: pathOf(this.name, `/_mget${query}`), body: { ids: batch } };
      const { docs } = await demand<{ docs: (Hit & { found?: boolean })[] }>(this.#server, action, request);
      for (const document of docs) {
        // An entry with an error does not say that the document is absent.
        if (document.found === undefined)
          throw (isMissingIndex(document) ? refusal : outage)(this.#server, action, document);
        if (document.found) found.set(document._id, read(document._id, document._source ?? {}, document._version));
      }
    }
    return found;
  }
}

/** An equal version is taken, so that a request can be sent again after its answer was lost. */
function actionLine(action: 'index' | 'delete', id: string, version: number): Buffer {
  return Buffer.from(
    `{"${action}":{"_id":${JSON.stringify(id)},"version":${version},"version_type":"external_gte"}}\n`,
  );
}

function rejection(result: BulkItem): OrchestratorError | Superseded {
  const current =
    result.status === 409
      ? Number(/current version \[(\d+)\] is higher/.exec(JSON.stringify(result.error))?.[1])
      : Number.NaN;
  if (Number.isSafeInteger(current)) return new Superseded(current);
  const remedy =
    result.status === TOO_LARGE
      ? "Make the document smaller, or raise the server's `http.max_content_length`."
      : "Correct the data, or the field's mapping in the entity's `settings`.";
  const message = `The search server rejected it: ${reasonOf(result)}`;
  return new OrchestratorError('document_rejected', message, remedy).with({ detail: JSON.stringify(result.error) });
}
