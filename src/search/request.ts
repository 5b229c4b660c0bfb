import type { SearchRequest } from '../api.js';
import { OrchestratorError } from '../errors.js';
import { checkRequest, REQUESTS } from '../requests.js';
import { getOrAdd } from '../util/collections.js';
import { excerpt } from '../util/text.js';

const DEFAULT_HITS = 10;
const DEFAULT_FACET_VALUES = 20;
/** What a search server pages through by default. */
const MAX_WINDOW = 10_000;

/** A search as the caller put it, with every list taken apart. */
export interface ParsedSearch {
  text: string;
  entity?: string;
  suggests: boolean;
  /** The last word may be unfinished. */
  prefix: boolean;
  language?: string;
  /** By field, what may match. A range is written `from..to`. */
  filters: Map<string, string[]>;
  /** Missing for those of the configuration. */
  facets?: FacetRequest[];
  facetLimit: number;
  sort?: { field: string; isDescending: boolean };
  offset: number;
  limit: number;
}

export interface FacetRequest {
  /** As it was asked for. */
  name: string;
  field: string;
  /** A parent in a hierarchy, or a year. */
  under?: string;
}

export function parseSearch(request: string | SearchRequest): ParsedSearch {
  const given = checkRequest(REQUESTS.search, typeof request === 'string' ? { q: request } : request);
  const { q: text, entity, suggest: suggests = false, prefix = false, language, filter = [], facet, sort } = given;
  const { offset = 0, limit = DEFAULT_HITS, facetLimit = suggests ? 0 : DEFAULT_FACET_VALUES } = given;
  if (offset + limit > MAX_WINDOW) {
    const remedy = 'Narrow the search with words or filters, or sort it the other way.';
    throw new OrchestratorError('request_invalid', `A search gives only its first ${MAX_WINDOW} hits.`, remedy);
  }
  const filters = new Map<string, string[]>();
  for (const entry of filter) {
    const [field, value] = split(entry);
    if (value === undefined) {
      const remedy = 'Write FIELD=VALUE, or FIELD=FROM..TO for dates and numbers.';
      throw new OrchestratorError('request_invalid', `The filter "${excerpt(entry, 100)}" has no value.`, remedy);
    }
    // A form sends its empty fields too.
    if (value !== '' && value !== '..') getOrAdd(filters, field, () => []).push(value);
  }
  const facets = facet?.map(
    (name): FacetRequest => ({ name, field: split(name)[0], under: split(name)[1] || undefined }),
  );
  const [, sign, field = '', direction] = /^([-+ ]?)(.*?)(?::(asc|desc))?$/is.exec(sort ?? '') ?? [];
  const order = field ? { field, isDescending: sign === '-' || direction?.toLowerCase() === 'desc' } : undefined;
  return { text, entity, suggests, prefix, language, filters, facets, facetLimit, sort: order, offset, limit };
}

/** No key has either sign. */
function split(entry: string): [field: string, value: string | undefined] {
  const at = entry.search(/[=:]/);
  return at < 0 ? [entry.trim(), undefined] : [entry.slice(0, at).trim(), entry.slice(at + 1)];
}
