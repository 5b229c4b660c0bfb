import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Outage } from '../../src/errors.js';
import { type Attempt, Gate } from '../../src/network/gate.js';

const OK: Attempt = { status: 200 };
const failing = (status?: number, retryAfter?: string): Attempt => ({
  status,
  fault: { what: 'failed', retry: 'after_pause', retryAfter },
});

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** A gate before a server that gives the replies in turn, and then answers. */
function gated(replies: Attempt[] = [], { rateLimit, takesMs = 0 }: { rateLimit?: number; takesMs?: number } = {}) {
  const gate = new Gate({
    name: 'The server',
    code: 'store_unavailable',
    remedy: '',
    rateLimit: rateLimit ? { perSecond: rateLimit } : undefined,
  });
  const starts: number[] = [];
  const loads: number[] = [];
  let inFlight = 0;
  const send = async (): Promise<Attempt> => {
    starts.push(Date.now());
    loads.push(++inFlight);
    const reply = replies.shift() ?? OK;
    if (takesMs) await new Promise((resolve) => setTimeout(resolve, takesMs));
    inFlight--;
    return reply;
  };
  const call = (): Promise<unknown> => gate.retrying(send).catch((error) => error);
  const run = async (count = 1): Promise<unknown[]> => {
    const calls = Promise.all(Array.from({ length: count }, call));
    await vi.runAllTimersAsync();
    return calls;
  };
  return { gate, starts, loads, call, run };
}

it('tries four times within two seconds, with growing and jittered pauses', async () => {
  const totals = new Set<number>();
  for (let round = 0; round < 10; round++) {
    const { starts, run } = gated(Array(9).fill(failing()));
    expect(await run()).toEqual([failing()]);
    const pauses = starts.slice(1).map((start, i) => start - starts[i]);
    expect(pauses).toHaveLength(3);
    expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
    totals.add(starts[3] - starts[0]);
  }
  expect(Math.max(...totals)).toBeLessThanOrEqual(2000);
  expect(totals.size).toBeGreaterThan(1);
});

it('does not sleep before a retry that is due at once', async () => {
  const { starts, run } = gated([{ status: 500, fault: { what: 'failed', retry: 'at_once' } }]);
  expect([await run(), starts]).toEqual([[OK], [0, 0]]);
});

it('does not repeat a request that took long to fail', async () => {
  const { starts, run } = gated([failing(504)], { takesMs: 30_000 });
  expect([await run(), starts]).toEqual([[failing(504)], [0]]);
});

it.each([
  [4, [0, 250, 500, 750]],
  [0.1, [0, 10_000, 20_000, 30_000]],
])('keeps to %d requests a second, retries included', async (rateLimit, expected) => {
  const { starts, run } = gated([failing()], { rateLimit });
  expect([await run(3), starts]).toEqual([[OK, OK, OK], expected]);
});

it.each(['2', new Date(2000).toUTCString()])('holds back every request for Retry-After: %s', async (header) => {
  const { starts, call, run } = gated([failing(429, header)]);
  const first = call();
  await vi.advanceTimersByTimeAsync(10);
  expect([await run(2), await first, starts]).toEqual([[OK, OK], OK, [0, 2000, 2000, 2000]]);
});

it('throws at once during a long Retry-After, and heeds it for a minute at most', async () => {
  const { starts, call } = gated([failing(503, '86400')]);
  expect(await call()).toBeInstanceOf(Outage);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(await call()).toMatchObject({ code: 'store_unavailable', hasAnswered: true });
  await vi.advanceTimersByTimeAsync(30_000);
  expect([await call(), starts]).toEqual([OK, [0, 60_000]]);
});

it.each(['soon', '-5', ''])('passes over Retry-After: "%s"', async (header) => {
  expect(await gated([failing(503, header)]).run()).toEqual([OK]);
});

it('halves the requests in flight once for each overload, and recovers step by step', async () => {
  const { loads, run } = gated(Array(8).fill(failing(429)), { takesMs: 10 });
  await run(8);
  expect(Math.max(...loads.splice(0).slice(8, 12))).toBe(4);
  await run(60);
  expect(Math.max(...loads.slice(0, 10))).toBeLessThan(8);
  expect(Math.max(...loads)).toBeGreaterThanOrEqual(8);
});

it.each([
  [undefined, false],
  [502, false],
  [503, true],
])('knows after status %s whether the server was reached', async (status, hasAnswered) => {
  const { gate, run } = gated(Array(4).fill(failing(status)));
  await run();
  expect(gate.outage('is down')).toMatchObject({ hasAnswered });
});

it('leaves no timer and sends nothing more once it is closed', async () => {
  const { gate, starts, call } = gated([failing()], { rateLimit: 0.01 });
  const calls = [call(), call(), call()];
  await vi.advanceTimersByTimeAsync(1);
  gate.close();
  expect(await Promise.all([...calls, call()])).toMatchObject(Array(4).fill({ code: 'closed' }));
  expect([vi.getTimerCount(), starts]).toEqual([0, [0]]);
});
