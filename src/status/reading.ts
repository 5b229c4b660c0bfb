import { type Server, silenceOf } from '../check/probes.js';
import { asError, OrchestratorError, type Outcome } from '../errors.js';
import { within } from '../util/concurrency.js';

export const DEADLINE_MS = 2500;
const FRESH_MS = 1000;
/** A request may hang on a connection that is dead while the server is back. Each that hangs doubles the wait. */
const GIVE_UP_MS = 15_000;

interface Attempt<T> {
  outcome: Promise<Outcome<T>>;
  version: string | undefined;
  began: number;
  ended?: number;
}

/** One question to a server, shared by all who ask at about the same time. It answers by a deadline, and never throws. */
export class Reading<T> {
  private last: Attempt<T> | undefined;
  private underWay = 0;

  constructor(
    private readonly server: Pick<Server, 'address' | 'code'>,
    private readonly read: () => Promise<T>,
  ) {}

  /** With a `version`, an answer that was asked for under another will not do. */
  async get(version?: string): Promise<Outcome<T>> {
    const silence = (): OrchestratorError => silenceOf(this.server, DEADLINE_MS);
    const { last } = this;
    if (!last || last.ended !== undefined) return within(this.current(version).outcome, DEADLINE_MS, silence);
    const age = performance.now() - last.began;
    if (age >= GIVE_UP_MS * 2 ** (this.underWay - 1)) return within(this.begin(version).outcome, DEADLINE_MS, silence);
    if (age >= DEADLINE_MS) return silence();
    const answer = last.outcome.then((outcome) =>
      outcome instanceof OrchestratorError ? outcome : this.after(last, version).outcome,
    );
    return within(answer, DEADLINE_MS, silence);
  }

  private current(version: string | undefined): Attempt<T> {
    const { last } = this;
    const isFresh = last?.ended !== undefined && performance.now() - last.ended < FRESH_MS;
    return isFresh ? this.after(last, version) : this.begin(version);
  }

  /** Any attempt that began after the one that the caller found is new enough. */
  private after(found: Attempt<T>, version: string | undefined): Attempt<T> {
    if (version === undefined || version === found.version) return found;
    return this.last && this.last !== found ? this.last : this.begin(version);
  }

  private begin(version = this.last?.version): Attempt<T> {
    this.underWay++;
    const outcome = this.read()
      .catch(asError)
      .finally(() => {
        this.underWay--;
        attempt.ended = performance.now();
      });
    const attempt: Attempt<T> = { outcome, version, began: performance.now() };
    this.last = attempt;
    return attempt;
  }
}
