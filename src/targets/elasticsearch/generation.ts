import type { Draft, SealedDocument, Warning } from '../../documents/document.js';
import { RETRY_STATUSES, reasonOf, type SearchServer, typeOf } from '../../elasticsearch/client.js';
import { OrchestratorError, type Outcome } from '../../errors.js';
import { chunks } from '../../util/collections.js';
import type { JsonObject } from '../../util/json.js';
import { BOOKKEEPING, stampOf, unseal } from '../seal.js';
import type { Generation, Stamp } from '../target.js';
import { demand, type Hit, isMissingIndex, pathOf, refusal, type SearchAnswer, whole } from './api.js';
import { type BulkItem, bulk, TOO_LARGE } from './bulk.js';
import type { Mapping } from './fields.js';
import { type Delivery, isMappingRejection, mend } from './mend.js';

const STAMP_FIELDS = ['entity', 'hash', 'key'].map((name) => `${BOOKKEEPING}.${name}`);
const LOOKUP_SIZE = 1000;
const PAGE_SIZE = 2000;
/** The caller asks the store about each page before it takes the next. */
const SCROLL_LIFE = '10m';
/** The server names one bad field at a time, so a document may need several rounds. */
const MAX_MENDS = 8;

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

  drafts(ids: string[]): Promise<Map<string, Draft>> {
    return this.#lookUp(ids, '', unseal);
  }

  /** A scroll, because the two products disagree on the API for a point in time. */
  async *scan(): AsyncIterable<Stamp[]> {
    await this.refresh();
    const action = `list the documents of ${this.name}`;
    const body = { size: PAGE_SIZE, sort: ['_doc'], _source: STAMP_FIELDS, track_total_hits: true };
    const path = pathOf(this.name, `/_search?scroll=${SCROLL_LIFE}`);
    let page = await demand<SearchAnswer>(this.#server, action, { method: 'POST', path, body });
    try {
      for (let left = page.hits.total.value; ; ) {
        const { hits } = whole(this.#server, action, page).hits;
        left -= hits.length;
        if (hits.length > 0) yield hits.map(({ _id, _source = {} }) => stampOf(_id, _source));
        if (left <= 0) return;
        // A request that is repeated after a lost answer skips a page.
        if (hits.length === 0) throw refusal(this.#server, action, `${left} of them never came`);
        const next = { scroll: SCROLL_LIFE, scroll_id: page._scroll_id };
        page = await demand(this.#server, action, { method: 'POST', path: '/_search/scroll', body: next });
      }
    } finally {
      // If this fails, the scroll expires.
      const release = { method: 'DELETE', path: '/_search/scroll', body: { scroll_id: page._scroll_id } };
      await this.#server.request(release).catch(() => undefined);
    }
  }

  async write(documents: SealedDocument[]): Promise<Outcome<Warning[]>[]> {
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
      const lines = pending.map(({ current }) => `{"index":{"_id":${JSON.stringify(current.id)}}}\n${current.json}\n`);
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

  async remove(ids: string[]): Promise<Outcome<boolean>[]> {
    const lines = ids.map((id) => `{"delete":{"_id":${JSON.stringify(id)}}}\n`);
    const results = await this.#bulk(pathOf(this.name, '/_bulk'), lines);
    return results.map((result) => (result.error === undefined ? result.status !== 404 : rejection(result)));
  }

  async refresh(): Promise<void> {
    await demand(this.#server, `refresh ${this.name}`, { method: 'POST', path: pathOf(this.name, '/_refresh') });
  }

  /** Throws for what is wrong with the index, though the server reports it item by item. */
  async #bulk(path: string, lines: string[]): Promise<BulkItem[]> {
    const results = await bulk(this.#server, path, lines);
    const fatal = results.find((result) => isMissingIndex(result) || typeOf(result) === 'cluster_block_exception');
    if (fatal) throw refusal(this.#server, `write to ${this.name}`, fatal);
    const isStuck = ({ status }: BulkItem): boolean => RETRY_STATUSES.has(status) || status === 403;
    if (results.length === 0 || !results.every(isStuck)) return results;
    throw new OrchestratorError(
      'target_unavailable',
      `${this.#server.label} takes no writes to ${this.name}: ${reasonOf(results[0])}`,
      'Check that the search server is healthy and not overloaded, and that the credentials may write to the index.',
    );
  }

  async #lookUp<T>(
    ids: string[],
    query: string,
    read: (id: string, source: JsonObject) => T | undefined,
  ): Promise<Map<string, T>> {
    const action = `read from ${this.name}`;
    const found = new Map<string, T>();
    for (const batch of chunks(ids, LOOKUP_SIZE)) {
      const request = { method: 'POST', path: pathOf(this.name, `/_mget${query}`), body: { ids: batch } };
      const { docs } = await demand<{ docs: (Hit & { found?: boolean })[] }>(this.#server, action, request);
      for (const document of docs) {
        // An entry with an error does not say that the document is absent.
        if (document.found === undefined) throw refusal(this.#server, action, document);
        const value = document.found ? read(document._id, document._source ?? {}) : undefined;
        if (value !== undefined) found.set(document._id, value);
      }
    }
    return found;
  }
}

function rejection(result: BulkItem): OrchestratorError {
  let remedy = "Correct the data, or the field's mapping in the entity's `settings`.";
  if (result.status === TOO_LARGE)
    remedy = "Make the document smaller, or raise the server's `http.max_content_length`.";
  else if (RETRY_STATUSES.has(result.status)) remedy = 'The server was overloaded. Run the command again.';
  return new OrchestratorError('document_rejected', `The search server rejected it: ${reasonOf(result)}`, remedy);
}
