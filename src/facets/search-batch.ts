import { documentId } from '../documents/document.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';

export const DOCUMENT_ID = '<DOCUMENT_ID>';

/** An Elasticsearch facet's request, without its `filter_path`. */
export interface FacetRequest {
  method: 'GET' | 'POST';
  pathname: string;
  parameters: [name: string, value: string][];
  body?: (key: string) => string;
}

/** One request that does the work of many. */
export interface SearchBatch {
  form: 'mget' | 'msearch';
  /** The key of the answer that lists one entry for each key. */
  list: 'docs' | 'responses';
  pathname: string;
  parameters: [string, string][];
  payload(keys: string[]): { body: object } | { ndjson: string };
  /** From an entry to the answer of that key's own request, where the two differ. */
  toAnswer?: (entry: JsonObject) => Json;
}

const GET_PARAMETERS = [
  '_source',
  '_source_includes',
  '_source_excludes',
  'stored_fields',
  'routing',
  'preference',
  'realtime',
];
const HEADER_PARAMETERS = [
  'routing',
  'preference',
  'search_type',
  'request_cache',
  'ignore_unavailable',
  'allow_no_indices',
  'expand_wildcards',
];
const BODY_PARAMETERS = ['q', 'size', 'from'];

export function withId(text: string, key: string, encode: (id: string) => string = String): string {
  return text.includes(DOCUMENT_ID) ? text.replaceAll(DOCUMENT_ID, () => encode(documentId(key))) : text;
}

/** A parameter's value for one key. In `q` the id is escaped, so that it is a term and never query-string syntax. */
export function parameterFor(name: string, value: string, key: string): string {
  return withId(value, key, name === 'q' ? (id) => id.replace(/[-+=&|!(){}[\]^"~*?:\\/\s]/g, '\\$&') : String);
}

/** The batched form of a request, or why there is none. */
export function planBatch(request: FacetRequest): SearchBatch | string {
  const unknown = (known: string[]): string | undefined => {
    const [name] =
      request.parameters.find(([key, value]) => !known.includes(key) || (key !== 'q' && value.includes(DOCUMENT_ID))) ??
      [];
    return name && `the parameter ${name} has no place in a batch`;
  };
  const [, index, endpoint] =
    /^([^<]*)\/(_search|_count|(?:_doc|_source)\/<DOCUMENT_ID>)\/?$/.exec(request.pathname) ?? [];
  if (endpoint === '_search' || endpoint === '_count') {
    return (
      unknown([...HEADER_PARAMETERS, ...BODY_PARAMETERS]) ??
      multiSearch(request, `${index}/_msearch`, endpoint === '_count')
    );
  }
  if (!endpoint) return 'only _doc, _source, _search and _count have batched forms';
  return (
    unknown(GET_PARAMETERS) ?? {
      form: 'mget',
      list: 'docs',
      pathname: `${index}/_mget`,
      parameters: request.parameters,
      payload: (keys) => ({ body: { ids: keys.map(documentId) } }),
      toAnswer: endpoint.startsWith('_source') ? (entry) => entry._source ?? null : undefined,
    }
  );
}

function multiSearch({ parameters, body }: FacetRequest, pathname: string, isCount: boolean): SearchBatch {
  const header = JSON.stringify(Object.fromEntries(parameters.filter(([name]) => HEADER_PARAMETERS.includes(name))));
  const inBody = parameters.filter(([name]) => BODY_PARAMETERS.includes(name));
  const search = (key: string): string => {
    const text = body?.(key) ?? '{}';
    // Valid JSON has line breaks only between tokens.
    if (inBody.length === 0 && !isCount) return text.replace(/[\r\n]+/g, ' ');
    const overrides = inBody.map(([name, value]) =>
      name === 'q' ? ['query', { query_string: { query: parameterFor(name, value, key) } }] : [name, Number(value)],
    );
    return JSON.stringify({
      ...JSON.parse(text),
      ...Object.fromEntries(overrides),
      ...(isCount && { size: 0, track_total_hits: true }),
    });
  };
  return {
    form: 'msearch',
    list: 'responses',
    pathname,
    parameters: [],
    payload: (keys) => ({ ndjson: keys.map((key) => `${header}\n${search(key)}\n`).join('') }),
    toAnswer: isCount
      ? ({ hits }) => ({ count: (isObject(hits) && isObject(hits.total) && hits.total.value) || 0 })
      : undefined,
  };
}
