import pLimit from 'p-limit';
import type { Batching } from '../documents/trace.js';
import { reasonOf, type SearchServer } from '../elasticsearch/client.js';
import { hasCode, OrchestratorError, type Outcome } from '../errors.js';
import type { Template } from '../templates/template.js';
import { isObject, type Json, type JsonObject } from '../util/json.js';
import { parseJson } from '../util/parse-json.js';
import { type BucketSearch, planBuckets, splitBuckets } from './bucket-search.js';
import { type Facet, type FacetValue, valueAt } from './facet.js';
import { FilterPath } from './filter-path.js';
import { type FacetRequest, parameterFor, planBatch, type SearchBatch, withId } from './search-batch.js';

const REQUESTS_IN_FLIGHT = 8;
/** Asked for beside the user's paths, to tell a missing, failed or partial answer from an empty one. */
const CONTROL_PATHS = ['status', 'found', 'error', 'timed_out', '_shards.failed', '_shards.failures'];
const MISSING = /^(index_not_found_exception|resource_not_found_exception Document not found)/;

export interface SearchFacetOptions {
  name: string;
  method: 'GET' | 'POST';
  path: string;
  body?: Template;
  batch: boolean;
  server: SearchServer;
}

export function elasticsearchFacet({ name, method, path, body, batch, server }: SearchFacetOptions): Facet {
  const [pathname = '', query] = path.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const filter = new FilterPath(given.getAll('filter_path').join());
  const parameters = [...given].filter(([key]) => key !== 'filter_path' && key !== 'pretty');
  const request: FacetRequest = { method, pathname, parameters, body: body && checkedJson(body) };
  const plan = !batch ? '`batch` is false' : (body?.computesWithUri ?? planBatch(request));
  const buckets = typeof plan === 'string' ? undefined : planBuckets(request, filter.includes);
  const batching: Batching =
    typeof plan === 'string' ? { name, form: 'single', reason: plan } : { name, form: buckets ? 'filters' : plan.form };
  const target = name.split('.');
  const limit = pLimit(REQUESTS_IN_FLIGHT);

  function address(base: string, pairs: [string, string][], prefix: string, includes: string[]): string {
    const paths = includes.length > 0 ? [...includes, ...CONTROL_PATHS] : [];
    const filterPair = paths.length > 0 ? [['filter_path', `error,${paths.map((one) => prefix + one).join()}`]] : [];
    const text = [...pairs, ...filterPair].map((pair) => pair.map(encodeURIComponent).join('=')).join('&');
    return text ? `${base}?${text}` : base;
  }

  function toValues(answer: Json): FacetValue[] {
    if (!isObject(answer) || filter.onlyPath) return valueAt(target, filter.apply(answer));
    const { took: _took, _shards, ...stable } = answer;
    return valueAt(target, filter.apply(stable));
  }

  function failure(cause: string): OrchestratorError {
    const remedy = 'Try the request that `preview` shows on the server, or make the facet `optional`.';
    return new OrchestratorError('facet_failed', `The facet "${name}" failed: ${cause}`, remedy);
  }

  async function askOwn(key: string): Promise<Outcome<FacetValue[]>> {
    const isSource = /\/_source\//.test(pathname);
    const pairs = parameters.map(([parameter, value]): [string, string] => [
      parameter,
      parameterFor(parameter, value, key),
    ]);
    const own = address(withId(pathname, key, encodeURIComponent), pairs, '', isSource ? [] : filter.includes);
    try {
      const { status, body: answer } = await limit(() =>
        server.request({ method, path: own, body: request.body?.(key) }),
      );
      if (status === 404 && (!isObject(answer) || !answer.error || isMissing(answer))) return [];
      if (status >= 300) return failure(reasonOf(answer));
      if (!isSource && isObject(answer) && isPartial(answer))
        return failure('the search timed out or failed on a shard.');
      return toValues(answer as Json);
    } catch (error) {
      if (hasCode(error, 'template_invalid')) return error as OrchestratorError;
      throw error;
    }
  }

  async function askBatch({ list, toAnswer, ...form }: SearchBatch, keys: string[]): Promise<Outcome<FacetValue[]>[]> {
    const batchPath = address(form.pathname, form.parameters, `${list}.`, toAnswer ? [] : filter.includes);
    const { body: answer } = await server.request({ method: 'POST', path: batchPath, ...form.payload(keys) });
    const entries = isObject(answer) ? answer[list] : undefined;
    if (!Array.isArray(entries) || entries.length !== keys.length) return Promise.all(keys.map(askOwn));
    const outcomes = (entries as JsonObject[]).map((entry, i) => {
      if (isMissing(entry)) return [];
      // Its own request is retried if the server was only busy, and otherwise gives the reason.
      if (entry.error || isPartial(entry)) return askOwn(keys[i] as string);
      return toValues(toAnswer ? toAnswer(entry) : withoutStatus(entry));
    });
    // `Promise.all` would make a promise for every key.
    return outcomes.every((outcome) => Array.isArray(outcome)) ? outcomes : Promise.all(outcomes);
  }

  async function askBuckets(
    search: BucketSearch,
    fallback: SearchBatch,
    keys: string[],
  ): Promise<Outcome<FacetValue[]>[]> {
    const searchPath = address(pathname, search.parameters, '', search.paths);
    const { body: answer } = await limit(() =>
      server.request({ method: 'POST', path: searchPath, body: search.body(keys) }),
    );
    if (isObject(answer) && isMissing(answer)) return keys.map(() => []);
    const answers = isObject(answer) && !isPartial(answer) ? splitBuckets(answer) : [];
    // One key's document can fail the whole search, and `_msearch` tells which.
    return answers.length === keys.length ? answers.map(toValues) : askBatch(fallback, keys);
  }

  return {
    name,
    outputs: [{ path: target, schema: { type: filter.onlyPath ? 'json' : 'unindexed' } }],
    batching,
    async run(keys, { trace }) {
      for (const key of trace ? keys : []) {
        trace?.({
          ...batching,
          query: `${method} ${withId(path, key, encodeURIComponent)}\n${body?.render(key) ?? ''}`.trim(),
        });
      }
      if (typeof plan === 'string') return Promise.all(keys.map(askOwn));
      if (!buckets) return askBatch(plan, keys);
      const parts = Array.from({ length: Math.ceil(keys.length / buckets.size) }, (_, i) =>
        askBuckets(buckets, plan, keys.slice(i * buckets.size, (i + 1) * buckets.size)),
      );
      return (await Promise.all(parts)).flat();
    },
  };
}

/** A template that only writes the URI is valid JSON for every URI if it is for one. */
function checkedJson(template: Template): (key: string) => string {
  const check = (text: string): string => {
    parseJson(text, template.file, 'template_invalid');
    return text;
  };
  if (template.computesWithUri) return (key) => check(template.render(key));
  check(template.example);
  return template.render;
}

function isMissing({ found, error }: JsonObject): boolean {
  if (found === false) return true;
  return isObject(error) && MISSING.test(`${error.type} ${error.reason}`);
}

/** Only an entry of an `_msearch` has a status, which a search of its own would not. */
function withoutStatus(entry: JsonObject): JsonObject {
  if (entry.status === undefined) return entry;
  const { status: _status, ...rest } = entry;
  return rest;
}

function isPartial({ timed_out, _shards }: JsonObject): boolean {
  return timed_out === true || (isObject(_shards) && Number(_shards.failed) > 0);
}
