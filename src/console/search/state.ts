import { type Query, withQuery } from '../client.js';
import { go, href, pageOf } from '../route.js';

export const PAGE_SIZE = 10;
/** A search gives only its first 10,000 hits. */
export const LAST_PAGE = 10_000 / PAGE_SIZE;

/** All of a search is in the address. */
export class SearchState {
  readonly q: string;
  readonly entity: string;
  readonly language: string;
  readonly sort: string;
  /** Each as `FIELD=VALUE`. */
  readonly filter: string[];
  /** The parents whose children are shown, each as `FIELD=IRI`. */
  readonly open: string[];
  readonly page: number;

  constructor(query: URLSearchParams) {
    this.q = query.get('q') ?? '';
    this.entity = query.get('entity') ?? '';
    this.language = query.get('language') ?? '';
    this.sort = query.get('sort') ?? '';
    this.filter = query.getAll('filter');
    this.open = query.getAll('open');
    this.page = Math.min(pageOf(query), LAST_PAGE);
  }

  /** The address in the API of this search, with some more parameters. */
  request(more: Query): string {
    const { q, entity, language, filter } = this;
    // An IRI is pasted whole, and its last part would begin far too many words.
    const prefix = !/\/\/\S*$/.test(q);
    return withQuery('search', { q, entity, language, filter, prefix, ...more });
  }

  /** Any change leads back to the first page. */
  change(changes: Query, replaces = false): void {
    const { q, entity, language, sort, filter, open } = this;
    go(href('search', { q, entity, language, sort, filter, open, ...changes }), replaces);
  }

  valuesOf(field: string, list: 'filter' | 'open' = 'filter'): string[] {
    return this[list].flatMap((entry) => (entry.startsWith(`${field}=`) ? entry.slice(field.length + 1) : []));
  }

  /** Sets the values of one field, and the way to them in its hierarchy. */
  choose(field: string, values: string[], parents: string[] = []): void {
    const replaced = (entries: string[], own: string[]): string[] => [
      ...entries.filter((entry) => !entry.startsWith(`${field}=`)),
      ...own.map((value) => `${field}=${value}`),
    ];
    this.change({ filter: replaced(this.filter, values), open: replaced(this.open, parents) });
  }

  toggle(field: string, value: string): void {
    const values = this.valuesOf(field);
    this.choose(field, values.includes(value) ? values.filter((one) => one !== value) : [...values, value]);
  }
}
