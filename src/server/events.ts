import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { Report } from '../runs/report.js';
import { within } from '../util/concurrency.js';

/** Well within the 60 seconds after which nginx and most load balancers drop a silent connection. */
export const HEARTBEAT_MS = 15_000;

/** Reports as server-sent events, with a comment wherever they pause. */
export async function* eventsOf(reports: AsyncIterable<Report>): AsyncIterable<string> {
  const iterator = reports[Symbol.asyncIterator]();
  for (let next = iterator.next(); ; ) {
    const result = await within(next, HEARTBEAT_MS, () => undefined);
    if (result?.done) return;
    if (result) {
      yield `event: ${result.value.finishedAt ? 'end' : 'progress'}\ndata: ${JSON.stringify(result.value)}\n\n`;
      next = iterator.next();
    } else yield ': waiting\n\n';
  }
}

/** The events of what `watch` gives, until the client leaves or the server closes. */
export function eventStream(
  reply: FastifyReply,
  closing: AbortSignal,
  watch: (signal: AbortSignal) => AsyncIterable<Report>,
): Readable {
  const over = new AbortController();
  const end = (): void => {
    over.abort();
    // A client that has stopped reading would never take the end.
    if (reply.raw.writableNeedDrain) reply.raw.destroy();
  };
  closing.addEventListener('abort', end, { signal: over.signal });
  reply.raw.once('close', () => over.abort());
  if (closing.aborted || reply.raw.destroyed) end();
  closeAfter(reply).header('x-accel-buffering', 'no');
  return Readable.from(eventsOf(watch(over.signal)));
}

/** A connection that falls idle after its server began to close would hold that up until its keep-alive ends. */
export function closeAfter(reply: FastifyReply): FastifyReply {
  return reply.request.raw.httpVersionMajor === 1 ? reply.header('connection', 'close') : reply;
}
