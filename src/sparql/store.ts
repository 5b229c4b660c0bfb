import pLimit, { type LimitFunction } from 'p-limit';
import { type ErrorCode, hasCode, messageOf, OrchestratorError, Outage } from '../errors.js';
import type { Triple } from '../rdf/terms.js';
import { ownTurn } from '../util/concurrency.js';
import { excerpt } from '../util/text.js';
import { IS_END } from './batch/form.js';
import { CapDetector } from './cap.js';
import { countQuery, TOTAL } from './count.js';
import type { Answer, Endpoint, Format, Product } from './endpoint.js';
import { ENDED_TSV_ROWS, JSON_TRIPLES, type Reader, ROWS, TRIPLES, TSV_ROWS, XML_ROWS } from './formats/readers.js';
import type { Solutions } from './formats/solutions.js';

/** Stores take their time-outs in seconds, so none has cut an answer that came sooner than this. */
const SLOW_MS = 900;
/** Reading and shaping more than this takes milliseconds. */
const LARGE_BYTES = 100_000;
const READS_OF_A_BROKEN_BODY = 3;

/** A store whose quick format has been unreadable this often in a row is not asked in it from then on. */
const MOST_MISREADS = 5;

export interface SelectHints {
  /** The query's own LIMIT. An answer that fills it lacks no row, which spares the checks for that. */
  limit?: number;
  /** For a large answer: the same query, with one more row at its end that holds `END` and binds `IS_END`. */
  ended?: string;
}

interface Reading<T> {
  answer: T;
  size: number;
  cut?: string;
  /** Whether a time-out could have cut it without a sign, as GraphDB's does. */
  isDoubtful: boolean;
}

/** Gives whole answers or throws: `answer_cut` or `store_refused` for this query, `store_unavailable` for all. */
export interface Store {
  select(query: string, hints?: SelectHints): Promise<Solutions>;
  construct(query: string): Promise<Triple[]>;
  /** Gives nothing where rows would cost the store less, or where they have to settle what went wrong. */
  constructIfCheap?(query: string): Promise<Triple[] | undefined>;
  /** The number of rows at which answers are known to be cut. */
  readonly rowCap: number;
}

export class EndpointStore implements Store {
  private readonly limit: LimitFunction;
  private readonly rowCaps = new CapDetector(
    async (pattern) => (await this.ask(`SELECT ?a { ${pattern} }`, ROWS)).size,
  );
  private readonly tripleCaps = new CapDetector(
    async (pattern) => (await this.ask(`CONSTRUCT { ?a <urn:x:p> ?b } WHERE { ${pattern} }`, TRIPLES)).size,
  );
  private product: Product | undefined;
  /** For each cheap format, how often in a row it has failed. */
  private readonly misreads = new Map<Format, number>();
  private lastOutage: Outage | undefined;

  constructor(
    readonly endpoint: Endpoint,
    concurrency: number,
  ) {
    this.limit = pLimit(concurrency);
  }

  get rowCap(): number {
    return Math.min(this.rowCaps.cap, this.tripleCaps.cap);
  }

  async select(query: string, { limit, ended }: SelectHints = {}): Promise<Solutions> {
    const quickly = ended !== undefined && this.product && (await this.askQuickly(...this.quickest(query, ended)));
    const reading = quickly || (await this.ask(query, ROWS));
    if (reading.size === limit && !reading.cut) return reading.answer;
    await this.requireWhole(this.rowCaps, reading);
    if (reading.isDoubtful) {
      const total = await this.count(query);
      if (total === undefined) await this.requireSameAgain(query, ROWS, reading.size);
      else if (total !== reading.size) throw this.cutError(`it has ${reading.size} rows, but COUNT gives ${total}`);
    }
    return reading.answer;
  }

  async construct(query: string): Promise<Triple[]> {
    const reading = await this.ask(query, TRIPLES);
    await this.requireWhole(this.tripleCaps, reading);
    if (reading.isDoubtful) {
      // Solutions do not tell the number of triples, but a COUNT that ends shows that the pattern can be run in time.
      await this.count(query);
      await this.requireSameAgain(query, TRIPLES, reading.size);
    }
    return reading.answer;
  }

  /** Virtuoso writes triples in half the time of rows. */
  async constructIfCheap(query: string): Promise<Triple[] | undefined> {
    const reading =
      this.product === 'virtuoso' ? await this.askQuickly(query, JSON_TRIPLES, 'store_refused') : undefined;
    if (reading) await this.requireWhole(this.tripleCaps, reading);
    return reading?.answer;
  }

  forgetCaps(): void {
    this.rowCaps.forget();
    this.tripleCaps.forget();
  }

  private send(query: string, format: Format): Promise<Answer> {
    const known = this.lastOutage;
    return this.limit(async () => {
      // Or each of the queries that were waiting would spend its retries on finding the same outage.
      if (this.lastOutage !== known) throw this.lastOutage;
      try {
        return await this.endpoint.send(query, format);
      } catch (error) {
        if (error instanceof Outage) this.lastOutage = error;
        throw error;
      }
    });
  }

  /** In a format that costs this store and us less. Gives nothing if that fails, also with one of `codes`. */
  private async askQuickly<T>(
    query: string,
    reader: Reader<T>,
    ...codes: ErrorCode[]
  ): Promise<Reading<T> | undefined> {
    const { format } = reader;
    const misread = (): undefined => void this.misreads.set(format, (this.misreads.get(format) ?? 0) + 1);
    if ((this.misreads.get(format) ?? 0) >= MOST_MISREADS) return undefined;
    const sent = await this.send(query, format).catch((error: unknown) => {
      // A gateway may pass on the store's name, and refuse its other formats.
      if (error instanceof Outage || !hasCode(error, 'store_unavailable', ...codes)) throw error;
      return misread();
    });
    if (!sent) return undefined;
    const { body, cut } = sent;
    if (body.length > LARGE_BYTES) await ownTurn();
    try {
      const answer = reader.parse(body);
      this.misreads.delete(format);
      return { answer, size: reader.size(answer), cut, isDoubtful: false };
    } catch {
      if (cut) throw this.cutError(cut);
      return misread();
    }
  }

  private quickest(query: string, ended: string): [string, Reader<Solutions>] {
    if (!this.endpoint.mayCap) return [query, TSV_ROWS];
    if (this.product === 'virtuoso') return [query, XML_ROWS];
    // Oxigraph reorders a UNION. Fuseki does not, and would sort equal rows by all their values.
    return [this.product === 'oxigraph' ? `${ended} ORDER BY ?${IS_END}` : ended, ENDED_TSV_ROWS];
  }

  private async ask<T>(query: string, reader: Reader<T>): Promise<Reading<T>> {
    for (let reads = 1; ; reads++) {
      const { body, cut, tookMs, product } = await this.send(query, reader.format);
      if (body.length > LARGE_BYTES) await ownTurn();
      this.product = product;
      const isSlow = tookMs !== undefined && tookMs >= SLOW_MS;
      // An answer that was dropped would read as a graph without triples.
      if (cut && body.length === 0) throw this.cutError(cut);
      try {
        const answer = reader.parse(body);
        return { answer, size: reader.size(answer), cut, isDoubtful: isSlow && !product };
      } catch {
        // A quick answer was more likely broken on its way than by a time-out, which would only strike again.
        const mayPass = !cut && tookMs !== undefined && !isSlow;
        if (!mayPass || reads === READS_OF_A_BROKEN_BODY) throw this.cutError(cut ?? this.whyUnreadable(body, reader));
      }
    }
  }

  /** Parsers quote scraps of their input, in which a secret could no longer be found. So it is taken out first. */
  private whyUnreadable<T>(body: Buffer, reader: Reader<T>): string {
    try {
      reader.parse(Buffer.from(this.endpoint.redact?.(String(body)) ?? body));
      return 'it cannot be read';
    } catch (error) {
      return `it cannot be read: ${excerpt(messageOf(error), 150)}`;
    }
  }

  private async requireWhole<T>(caps: CapDetector, { size, cut }: Reading<T>): Promise<void> {
    if (this.endpoint.mayCap && !(await caps.isWhole(size))) throw this.cutError(`it stops at ${caps.cap} results`);
    if (cut) throw this.cutError(cut);
  }

  /** The number of a query's solutions, unless it cannot be put into a COUNT that the store takes. */
  private async count(query: string): Promise<number | undefined> {
    const text = countQuery(query);
    if (!text) return undefined;
    try {
      const { answer, cut } = await this.ask(text, ROWS);
      const total = answer.rows[0]?.[TOTAL];
      if (cut || !total) throw this.cutError('it was slow, and a COUNT of the same query did not finish');
      return Number(total.value);
    } catch (error) {
      if (hasCode(error, 'store_refused')) return undefined;
      throw error;
    }
  }

  private async requireSameAgain<T>(query: string, reader: Reader<T>, size: number): Promise<void> {
    const again = await this.ask(query, reader);
    if (again.cut || again.size !== size)
      throw this.cutError(again.cut ?? `it has ${size} results, then ${again.size}`);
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
