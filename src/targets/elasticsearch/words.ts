import type { SearchServer } from '../../elasticsearch/client.js';
import { groupBy } from '../../util/collections.js';
import { BOOKKEEPING } from '../seal.js';
import { respelledWords } from './analysis.js';
import { demand, pathOf, refusal, type SearchAnswer } from './api.js';
import { ALL_TEXT, isCopied, isObjectMapping, joinPath, type Mapping } from './fields.js';
import { analyzerOf, COMMON_LANGUAGES } from './languages.js';

/** Lucene allows 1,024 in a query, and a word takes one for each field that it is looked for in. */
const MAX_CLAUSES = 1000;
const COMMON_ANALYZERS = COMMON_LANGUAGES.map(analyzerOf);
const TEXT_TYPES = ['text', 'match_only_text', 'search_as_you_type'];

interface Field {
  path: string;
  /** `copied` is `_orchestrator.text`, or a field that is copied to it and has an analyzer of its own. */
  kind: 'text' | 'keyword' | 'copied';
  /** The innermost object of type `nested` that holds it. */
  nested?: string;
  analyzer?: string;
}

/** A query for each word, over the fields of a live mapping. */
export async function wordQueries(
  server: SearchServer,
  index: string,
  mappings: Mapping,
  words: string[],
): Promise<object[]> {
  const all = fieldsOf(mappings, '', undefined).sort((a, b) => rankOf(a) - rankOf(b));
  const room = Math.floor(MAX_CLAUSES / words.length) - 1;
  // These only add inflected forms to what `_orchestrator.text` finds, so they get the room that is left.
  const stemmed = all.filter(({ kind }) => kind === 'copied');
  const needed = all.filter(({ kind }) => kind !== 'copied');
  const queries: object[] = [];
  for (const word of words) {
    const own = needed.length < room ? needed : await fieldsWith(server, index, word, needed, words.length > 1);
    const fields: Field[] = [{ path: ALL_TEXT, kind: 'copied' }, ...own, ...stemmed];
    const bare = respelledWords(word).map((one) => ({ match_phrase: { [ALL_TEXT]: one } }));
    queries.push(wordQuery(word, fields.slice(0, room), words.length > 1, bare));
  }
  return queries;
}

/** Shallow fields come first, and among them the common languages. */
function rankOf({ path, analyzer }: Field): number {
  return path.split('.').length * 2 + (COMMON_ANALYZERS.includes(analyzer) ? 0 : 1);
}

function fieldsOf(mapping: Mapping, path: string, outerNested: string | undefined): Field[] {
  if (path === BOOKKEEPING) return [];
  const nested = mapping.type === 'nested' ? path : outerNested;
  if (isCopied(mapping)) return mapping.analyzer ? [{ path, kind: 'copied', nested, analyzer: mapping.analyzer }] : [];
  const children = Object.entries((isObjectMapping(mapping) ? mapping.properties : mapping.fields) ?? {});
  const inner = children.flatMap(([name, child]) => fieldsOf(child, joinPath(path, name), nested));
  if (mapping.index === false) return inner;
  if (mapping.type === 'keyword') return [{ path, kind: 'keyword', nested }, ...inner];
  if (!TEXT_TYPES.includes(mapping.type ?? '')) return inner;
  // A keyword beside text finds no word that the text does not.
  return [{ path, kind: 'text', nested }, ...inner.filter(({ kind }) => kind !== 'keyword')];
}

/**
 * A word that an analyzer splits, such as an IRI or a run of Chinese, is a phrase. A stop word cannot be found in a
 * field that dropped it and has no copy, so there it passes, as long as other words decide.
 */
function wordQuery(word: string, fields: Field[], passStopWords: boolean, others: object[] = []): object {
  const queries = [...groupBy(fields, ({ kind, nested }) => `${kind} ${nested}`).values()].flatMap((group) => {
    const paths = group.map(({ path }) => path);
    const { kind, nested } = group[0] ?? {};
    const zero_terms_query = passStopWords && kind === 'text' ? 'all' : 'none';
    const clauses =
      kind === 'keyword'
        ? paths.map((path) => ({ term: { [path]: { value: word, case_insensitive: true } } }))
        : [{ multi_match: { query: word, type: 'phrase', fields: paths, lenient: true, zero_terms_query } }];
    return clauses.map((query) => (nested ? { nested: { path: nested, query } } : query));
  });
  return { dis_max: { queries: [...queries, ...others] } };
}

/** Finds the fields that hold a word at all, with a query for each, where one query cannot name them all. */
async function fieldsWith(
  server: SearchServer,
  index: string,
  word: string,
  fields: Field[],
  passStopWords: boolean,
): Promise<Field[]> {
  const action = `search ${index}`;
  const probes = fields.map((field) => ({
    size: 0,
    terminate_after: 1,
    query: wordQuery(word, [field], passStopWords),
  }));
  const ndjson = probes.map((probe) => `{}\n${JSON.stringify(probe)}\n`).join('');
  const request = { method: 'POST', path: pathOf(index, '/_msearch'), ndjson };
  const { responses } = await demand<{ responses: Partial<SearchAnswer>[] }>(server, action, request);
  return fields.filter((_, position) => {
    const hits = responses[position]?.hits;
    if (!hits) throw refusal(server, action, responses[position]);
    return hits.total.value > 0;
  });
}
