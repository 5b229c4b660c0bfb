import { setTimeout as sleep } from 'node:timers/promises';
import { sizeOf } from '../../documents/document.js';
import { RETRY_DELAYS_MS, RETRY_STATUSES, type SearchServer } from '../../elasticsearch/client.js';
import { outage, refusal, succeeded } from './api.js';

/** Half of what the smallest hosted servers take in one request. */
const MAX_BULK_BYTES = 5_000_000;
export const TOO_LARGE = 413;

export interface BulkItem {
  status: number;
  error?: unknown;
}

interface Operation {
  lines: Buffer[];
  result: BulkItem;
}

/** Sends operations, each one or two whole lines, and gives the last result of each in the same order. */
export async function bulk(server: SearchServer, path: string, lines: Buffer[][]): Promise<BulkItem[]> {
  const operations = lines.map((parts): Operation => ({ lines: parts, result: { status: 0 } }));
  let pending = operations;
  for (let attempt = 0; ; attempt++) {
    for (const batch of batchByBytes(pending)) await send(server, path, batch);
    pending = pending.filter(({ result }) => RETRY_STATUSES.has(result.status));
    const delay = RETRY_DELAYS_MS[attempt];
    if (pending.length === 0 || delay === undefined) return operations.map(({ result }) => result);
    await sleep(delay);
  }
}

function batchByBytes(operations: Operation[]): Operation[][] {
  const batches: Operation[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const operation of operations) {
    const size = sizeOf(operation.lines);
    if (bytes + size > MAX_BULK_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    bytes += size;
    batches.at(-1)?.push(operation);
  }
  return batches;
}

async function send(server: SearchServer, path: string, batch: Operation[]): Promise<void> {
  const answer = await server.request({
    method: 'POST',
    // Every item has a status, so the filter drops none and positions hold.
    path: `${path}${path.includes('?') ? '&' : '?'}filter_path=error,items.*.status,items.*.error`,
    ndjson: Buffer.concat(batch.flatMap(({ lines }) => lines)),
  });
  if (answer.status === TOO_LARGE) {
    const half = Math.ceil(batch.length / 2);
    if (batch.length > 1) for (const part of [batch.slice(0, half), batch.slice(half)]) await send(server, path, part);
    else for (const operation of batch) operation.result = { status: TOO_LARGE, error: 'the request is too large' };
    return;
  }
  if (!succeeded(answer)) throw refusal(server, 'take a bulk request', answer);
  const { items = [] } = answer.body as { items?: Record<string, BulkItem>[] };
  for (const [position, operation] of batch.entries()) {
    const [result] = Object.values(items[position] ?? {});
    if (!result || items.length !== batch.length) {
      throw outage(server, 'take a bulk request', `it answered ${items.length} of ${batch.length} items`);
    }
    operation.result = result;
  }
}
