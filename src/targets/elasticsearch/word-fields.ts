import type { SearchServer } from '../../elasticsearch/client.js';
import { BOOKKEEPING } from '../seal.js';
import { demand, pathOf, refusal, type SearchAnswer } from './api.js';
import { ALL_TEXT, isCopied, isObjectMapping, joinPath, type Mapping } from './fields.js';
import { analyzerOf, COMMON_LANGUAGES } from './languages.js';

const COMMON_ANALYZERS = COMMON_LANGUAGES.map(analyzerOf);
const TEXT_TYPES = ['text', 'match_only_text', 'search_as_you_type'];

export interface Field {
  path: string;
  /** `copied` is `_orchestrator.text`, or a field that is copied to it and has an analyzer of its own. */
  kind: 'text' | 'keyword' | 'copied';
  /** The innermost object of type `nested` that holds it. */
  nested?: string;
  analyzer?: string;
}

export const ALL_TEXT_FIELD: Field = { path: ALL_TEXT, kind: 'copied' };

/** The fields of a live mapping that may hold a word which `_orchestrator.text` lacks, the most useful first. */
export function wordFields(mappings: Mapping): Field[] {
  return fieldsOf(mappings, '', undefined).sort((a, b) => rankOf(a) - rankOf(b));
}

export function within(nested: string | undefined, query: object): object {
  return nested ? { nested: { path: nested, query } } : query;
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

/** Finds the fields that hold a word at all, with a query for each, where one query cannot name them all. */
export async function fieldsWith(
  server: SearchServer,
  index: string,
  fields: Field[],
  queryOf: (field: Field) => object,
): Promise<Field[]> {
  const action = `search ${index}`;
  const probes = fields.map((field) => ({ size: 0, terminate_after: 1, query: queryOf(field) }));
  const ndjson = probes.map((probe) => `{}\n${JSON.stringify(probe)}\n`).join('');
  const request = { method: 'POST', path: pathOf(index, '/_msearch'), ndjson };
  const { responses } = await demand<{ responses: Partial<SearchAnswer>[] }>(server, action, request);
  return fields.filter((_, position) => {
    const hits = responses[position]?.hits;
    if (!hits) throw refusal(server, action, responses[position]);
    return hits.total.value > 0;
  });
}
