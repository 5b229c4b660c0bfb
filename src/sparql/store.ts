import pLimit, { type LimitFunction } from 'p-limit';
import { messageOf, OrchestratorError } from '../errors.js';
import type { Triple } from '../rdf/terms.js';
import { excerpt } from '../util/text.js';
import { parseSolutions, parseTriples, type Solutions } from './answers.js';
import { CapDetector } from './cap.js';
import { type Endpoint, type Format, N_TRIPLES, RESULTS_JSON } from './endpoint.js';

/** Gives whole answers or throws: `answer_cut` or `store_refused` for this query, `store_unavailable` for all. */
export interface Store {
  select(query: string): Promise<Solutions>;
  construct(query: string): Promise<Triple[]>;
  /** The number of rows at which answers are known to be cut. */
  readonly rowCap: number;
}

export class EndpointStore implements Store {
  private readonly limit: LimitFunction;
  private readonly rowCaps = new CapDetector(async (pattern) => {
    const { answer } = await this.ask(`SELECT ?a { ${pattern} }`, RESULTS_JSON, parseSolutions);
    return answer.rows.length;
  });
  private readonly tripleCaps = new CapDetector(async (pattern) => {
    const { answer } = await this.ask(`CONSTRUCT { ?a <urn:x:p> ?b } WHERE { ${pattern} }`, N_TRIPLES, parseTriples);
    return answer.length;
  });

  constructor(
    readonly endpoint: Endpoint,
    concurrency: number,
  ) {
    this.limit = pLimit(concurrency);
  }

  get rowCap(): number {
    return this.rowCaps.cap;
  }

  async select(query: string): Promise<Solutions> {
    const { answer, cut } = await this.ask(query, RESULTS_JSON, parseSolutions);
    await this.requireWhole(this.rowCaps, answer.rows.length, cut);
    return answer;
  }

  async construct(query: string): Promise<Triple[]> {
    const { answer, cut } = await this.ask(query, N_TRIPLES, parseTriples);
    await this.requireWhole(this.tripleCaps, answer.length, cut);
    return answer;
  }

  forgetCaps(): void {
    this.rowCaps.forget();
    this.tripleCaps.forget();
  }

  private async ask<T>(
    query: string,
    format: Format,
    parse: (body: string) => T,
  ): Promise<{ answer: T; cut?: string }> {
    const { body, cut } = await this.limit(() => this.endpoint.send(query, format));
    try {
      return { answer: parse(body), cut };
    } catch (error) {
      throw this.cutError(`it cannot be read: ${excerpt(messageOf(error), 150)}`);
    }
  }

  private async requireWhole(caps: CapDetector, size: number, signal: string | undefined): Promise<void> {
    if (this.endpoint.mayCap && !(await caps.isWhole(size))) throw this.cutError(`it stops at ${caps.cap} results`);
    if (signal) throw this.cutError(signal);
  }

  private cutError(cause: string): OrchestratorError {
    const remedy = "Raise the store's row limit or time-out, or make the query smaller.";
    return new OrchestratorError(
      'answer_cut',
      `An answer of the store ${this.endpoint.label} is not whole (${cause}).`,
      remedy,
    );
  }
}
