import pLimit from 'p-limit';
import { OrchestratorError, Outage } from '../errors.js';
import { likelyCause } from './causes.js';

/** The longest pauses between attempts at something that a server could not take just then. */
export const RETRY_DELAYS_MS = [100, 400, 1500];
/** The longest that a call spends on a failing server. Longer waits are left to runs, which can show and cancel them. */
const PATIENCE_MS = 2000;
/** A wrong clock or a careless `Retry-After` must not shut a server out for hours. */
const MAX_RETRY_AFTER_MS = 60_000;
const PUSH_BACK = [429, 503];
/** These come from a proxy that has not reached the server either. */
const OF_A_GATEWAY = [502, 504];

/** What one request came to. */
export interface Attempt {
  /** Missing if no answer came. */
  status?: number;
  /** Set if the request failed in a way that may pass. */
  fault?: Fault;
}

export interface Fault {
  /** Completes a sentence that starts with the server's name, and holds no secret. */
  what: string;
  retry: 'after_pause' | 'at_once' | 'never';
  retryAfter?: string | null;
}

/** Reserves the start of a request to a server among those of other processes, and gives the milliseconds until then. */
export type SharedPace = (server: string, intervalMs: number) => Promise<number>;

export interface RateLimit {
  perSecond: number;
  shared?: SharedPace;
}

export interface GateOptions {
  /** Starts a sentence about the server. */
  name: string;
  code: 'store_unavailable' | 'target_unavailable';
  remedy: string;
  rateLimit?: RateLimit;
}

type Send<T> = (signal: AbortSignal) => Promise<T>;

/** Every request to one server passes through its gate, which paces them, retries briefly and yields to push-back. */
export class Gate {
  private readonly queue = pLimit(1);
  /** One for each request and each wait under way. */
  private readonly underWay = new Set<AbortController>();
  private wakeQueue: (() => void) | undefined;
  private inFlight = 0;
  /** The most requests in flight. Until the server pushes back, only the callers limit them. */
  private window = Number.POSITIVE_INFINITY;
  private halvings = 0;
  private pausedUntil = 0;
  private nextStart = 0;
  private hasAnswered = false;
  private isClosed = false;

  constructor(private readonly options: GateOptions) {}

  /** Gives the first attempt without a fault, or the last one. */
  async retrying<T extends Attempt>(send: Send<T>): Promise<T> {
    let spent = 0;
    for (const longest of RETRY_DELAYS_MS) {
      // Jittered, so that requests which failed together do not return together.
      const delay = longest * (0.5 + Math.random() / 2);
      const attempt = await this.once(async (signal) => {
        const began = performance.now();
        return send(signal).finally(() => {
          spent += performance.now() - began;
        });
      }, delay);
      const { fault } = attempt;
      if (!fault || fault.retry === 'never') return attempt;
      const pause = fault.retry === 'at_once' ? 0 : Math.max(delay, this.pausedUntil - performance.now());
      if (spent >= PATIENCE_MS) return attempt;
      this.requireBriefPause();
      spent += pause;
      if (pause > 0) await this.wait(pause);
    }
    return this.once(send);
  }

  /** Sends one request in its turn. If the server pushes back, all requests pause for `pauseMs` or as it asks. */
  async once<T extends Attempt>(send: Send<T>, pauseMs = RETRY_DELAYS_MS[0] ?? 0): Promise<T> {
    await this.queue(() => this.admit());
    return this.sendAdmitted(send, pauseMs);
  }

  /** For a probe, which must not find a server silent because our own requests are waiting for it. */
  async outOfTurn<T extends Attempt>(send: Send<T>): Promise<T> {
    this.requireBriefPause();
    this.inFlight++;
    return this.sendAdmitted(send, 0);
  }

  private async sendAdmitted<T extends Attempt>(send: Send<T>, pauseMs: number): Promise<T> {
    const { halvings } = this;
    const controller = new AbortController();
    this.underWay.add(controller);
    try {
      this.requireOpen();
      const attempt = await send(controller.signal);
      const { status, fault } = attempt;
      if (status && !OF_A_GATEWAY.includes(status)) this.hasAnswered = true;
      // One more for each window's worth of answers, as in TCP.
      if (!fault) this.window += 1 / Math.floor(this.window);
      else this.requireOpen();
      if (fault && status && PUSH_BACK.includes(status)) {
        const pause = Math.max(pauseMs, retryAfterMs(fault.retryAfter));
        this.pausedUntil = Math.max(this.pausedUntil, performance.now() + pause);
        // Requests that were in flight together report one overload, and halve the window once.
        if (halvings === this.halvings) {
          this.window = Math.max(1, Math.floor(Math.min(this.window, this.inFlight) / 2));
          this.halvings++;
        }
      }
      return attempt;
    } finally {
      this.underWay.delete(controller);
      this.inFlight--;
      this.wakeQueue?.();
    }
  }

  /** Counts one request against the rate limit, and waits for its turn among those of other processes. */
  async charge(): Promise<void> {
    const { rateLimit, name } = this.options;
    if (!rateLimit) return;
    const intervalMs = 1000 / rateLimit.perSecond;
    const delay = rateLimit.shared ? await rateLimit.shared(name, intervalMs) : 0;
    if (delay > 0 && !this.isClosed) await this.wait(delay);
    this.nextStart = Math.max(this.nextStart, performance.now()) + intervalMs;
  }

  outage(what: string): Outage {
    const { name, code, remedy } = this.options;
    const cause = this.hasAnswered ? undefined : likelyCause(what);
    return new Outage(code, `${name} ${what}.`, cause ? `${cause} ${remedy}` : remedy, this.hasAnswered);
  }

  /** Ends every wait and aborts every request. Their callers get `closed`. */
  close(): void {
    this.isClosed = true;
    for (const controller of this.underWay) controller.abort();
    this.wakeQueue?.();
  }

  private async admit(): Promise<void> {
    for (;;) {
      this.requireOpen();
      this.requireBriefPause();
      const delay = Math.max(this.pausedUntil, this.nextStart) - performance.now();
      if (delay > 0) await this.wait(delay);
      else if (this.inFlight < Math.floor(this.window)) break;
      else {
        await new Promise<void>((resolve) => {
          this.wakeQueue = resolve;
        });
      }
    }
    this.inFlight++;
    await this.charge();
  }

  private wait(milliseconds: number): Promise<void> {
    this.requireOpen();
    const controller = new AbortController();
    this.underWay.add(controller);
    return new Promise((resolve) => {
      const timer = setTimeout(() => controller.abort(), Math.ceil(milliseconds));
      controller.signal.addEventListener('abort', () => {
        clearTimeout(timer);
        this.underWay.delete(controller);
        resolve();
      });
    });
  }

  private requireBriefPause(): void {
    const pause = this.pausedUntil - performance.now();
    if (pause > PATIENCE_MS) throw this.outage(`asks to be left alone for ${Math.ceil(pause / 1000)} s`);
  }

  private requireOpen(): void {
    if (!this.isClosed) return;
    throw new OrchestratorError('closed', `${this.options.name} is closed.`, 'Create a new orchestrator.');
  }
}

/** The header gives seconds or a date (RFC 9110, section 10.2.3). */
function retryAfterMs(header: string | null | undefined): number {
  if (!header) return 0;
  const milliseconds = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Math.min(milliseconds || 0, MAX_RETRY_AFTER_MS);
}
