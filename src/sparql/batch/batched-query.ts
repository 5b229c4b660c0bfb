import type { Batching, QueryTrace } from '../../documents/trace.js';
import { hasCode, OrchestratorError, type Outcome } from '../../errors.js';
import type { Row } from '../../rdf/terms.js';
import { PLACEHOLDER } from '../../templates/template.js';
import { chunks, getOrAdd } from '../../util/collections.js';
import { Ceiling } from '../ceiling.js';
import type { Store } from '../store.js';
import { type Form, KEY } from './form.js';
import type { Plan } from './plan.js';

/** The errors that a query for other URIs might not meet. Any other ends the run. */
const OF_THIS_QUERY = ['store_refused', 'answer_cut', 'template_invalid', 'query_invalid'] as const;
/** Requests are sized to fill this much of the store's row cap, on average. */
const CAP_SHARE = 0.9;
/** A form that the store refused is tried again after this long, in case the cause has passed. */
const FORM_RETRY_MS = 600_000;

/** How one kind of query gives its result for a URI. */
export interface QueryKind<T> {
  /** The URI's own query: the fallback, and the meaning that every form must keep. */
  render(uri: string): string;
  askOwn(query: string): Promise<T>;
  fromRows(rows: Row[], uri: string): T;
  /** In the place of the `values` form, where the store has a cheaper way. `size` counts against its cap. */
  askMerged?(uris: string[]): Promise<{ results: T[]; size: number } | undefined>;
}

/** A query about one URI, asked for many in as few requests as the store allows. */
export class BatchedQuery<T> {
  /** The forms that are out of use: why, and until when. */
  private readonly givenUp = new Map<Form, { reason: string; until: number }>();
  /** For each form, the most URIs that the store has taken at once, and the most that it will be sent. */
  private readonly taken = new Map<Form, number>();
  private readonly ceilings = new Map<Form, Ceiling>();
  private readonly seen = { keys: 0, rows: 0 };

  constructor(
    readonly name: string,
    private readonly store: Store,
    private readonly plan: Plan,
    private readonly kind: QueryKind<T>,
  ) {}

  get batching(): Batching {
    const { forms, reason } = this.plan;
    const { form } = this;
    const before = forms[(form ? forms.indexOf(form) : forms.length) - 1];
    return {
      name: this.name,
      form: form?.name ?? 'single',
      reason: before ? this.givenUp.get(before)?.reason : reason,
    };
  }

  private get form(): Form | undefined {
    return this.plan.forms.find((form) => (this.givenUp.get(form)?.until ?? 0) <= performance.now());
  }

  /** The URIs must be distinct, legal IRIs. */
  async run(uris: string[], trace?: QueryTrace): Promise<Outcome<T>[]> {
    if (trace) for (const uri of uris) trace({ ...this.batching, query: this.kind.render(uri) });
    const { form } = this;
    if (!form) return Promise.all(uris.map((uri) => this.askOwn(uri)));
    const rowsPerKey = Math.max(1, this.seen.rows / Math.max(1, this.seen.keys));
    const fitting = Math.floor((this.store.rowCap * CAP_SHARE) / rowsPerKey);
    const most = Math.max(1, Math.min(this.ceilingOf(form).size, fitting));
    const size = Math.ceil(uris.length / Math.ceil(uris.length / most));
    return (await Promise.all(chunks(uris, size).map((part) => this.askOrSplit(form, part)))).flat();
  }

  private async askOwn(uri: string): Promise<Outcome<T>> {
    try {
      return await this.kind.askOwn(this.kind.render(uri));
    } catch (error) {
      if (!hasCode(error, ...OF_THIS_QUERY)) throw error;
      const { code, message, remedy, file, detail } = error as OrchestratorError;
      return new OrchestratorError(code, message, remedy, file ? {} : { file: this.name }).with({ detail });
    }
  }

  private async askOrSplit(form: Form, uris: string[], ownWorks = false): Promise<Outcome<T>[]> {
    const ceiling = this.ceilingOf(form);
    const { refusals } = ceiling;
    let failure: OrchestratorError;
    try {
      const results = await this.ask(form, uris);
      if (results) return results;
      this.givenUp.set(form, { reason: 'without its LIMIT the answer is too large', until: Number.POSITIVE_INFINITY });
      return await this.run(uris);
    } catch (error) {
      if (!hasCode(error, ...OF_THIS_QUERY)) throw error;
      failure = error as OrchestratorError;
    }
    const isRefusal = failure.code === 'store_refused';
    if (uris.length === 1) {
      const own = await this.askOwn(uris[0] as string);
      if (!isRefusal || this.taken.has(form) || this.form !== form || own instanceof OrchestratorError) return [own];
      // A fault may have passed just before the own query, so the form has to fail after it as well.
      if (!ownWorks) return this.askOrSplit(form, uris, true);
      this.givenUp.set(form, { reason: failure.message, until: performance.now() + FORM_RETRY_MS });
      return [own];
    }
    // In turn, so that the second half profits from what the first one teaches.
    const half = Math.ceil(uris.length / 2);
    const results = [...(await this.run(uris.slice(0, half))), ...(await this.run(uris.slice(half)))];
    // If the ceiling has come down since this request was sent, its refusal is no news.
    const wasTooMany = isRefusal && refusals === ceiling.refusals && uris.length > (this.taken.get(form) ?? 0);
    if (wasTooMany && !results.some((result) => result instanceof OrchestratorError)) {
      ceiling.refused(uris.length, half);
    }
    return results;
  }

  /** Gives `undefined` if the answer overflowed the form. */
  private async ask(form: Form, uris: string[]): Promise<T[] | undefined> {
    const merged = form.name === 'values' ? await this.kind.askMerged?.(uris) : undefined;
    if (merged) {
      this.noteAnswer(form, uris.length, merged.size);
      return merged.results;
    }
    const { rows } = await this.store.select(form.query(uris), { ended: form.endedQuery?.(uris) });
    if (rows.length >= form.maxRows) return undefined;
    const byUri = new Map<string | undefined, Row[]>([...uris, PLACEHOLDER].map((uri) => [uri, []]));
    // Rows of one URI tend to come together, and with the same term.
    let key: Row[string];
    let own: Row[] | undefined;
    for (const row of rows) {
      if (row[KEY] !== key) {
        key = row[KEY];
        own = byUri.get(key?.value);
      }
      if (!own) throw new OrchestratorError('store_refused', 'The store gave a row for no URI that was asked.', '');
      own.push(row);
    }
    this.noteAnswer(form, uris.length, rows.length);
    return uris.map((uri) => this.kind.fromRows(form.finish(byUri.get(uri) ?? []), uri));
  }

  private noteAnswer(form: Form, keys: number, rows: number): void {
    this.taken.set(form, Math.max(keys, this.taken.get(form) ?? 0));
    this.ceilingOf(form).took(keys);
    this.seen.keys += keys;
    this.seen.rows += rows;
  }

  private ceilingOf(form: Form): Ceiling {
    return getOrAdd(this.ceilings, form, () => new Ceiling(form.maxKeys));
  }
}
