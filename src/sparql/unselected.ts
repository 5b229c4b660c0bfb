import { hasCode } from '../errors.js';
import { excerpt } from '../util/text.js';
import { atLeastTwo } from './batch/form.js';
import type { Store } from './store.js';
import { type Ast, group, iri, parseQuery, print, selectLike, values, variable } from './syntax.js';

const SHOWN_TYPES = 10;

/** Says why a select does not yield a legal IRI: what the store knows of it, and the first pattern that it fails. */
export async function whyUnselected(store: Store, select: string, key: string, uri: string): Promise<string> {
  const parsed = parseQuery(select);
  const query = 'reason' in parsed || parsed.type !== 'query' ? undefined : parsed;
  const from = (query?.datasets.clauses ?? []).map(({ value }) => `FROM <${value.value}> `).join('');
  const some = async (pattern: string, most: number): Promise<string[]> => {
    const { rows } = await store.select(`SELECT DISTINCT ?x ${from}WHERE { ${pattern} } LIMIT ${most}`);
    return rows.map(({ x }) => `<${x?.value}>`).sort();
  };
  const anywhere = (pattern: string): string => `{ ${pattern} } UNION { GRAPH ?g { ${pattern} } }`;
  if ((await some(anywhere(`<${uri}> ?x ?o`), 1)).length === 0)
    return 'The store has no triple about it in the graphs that the select sees. Check its spelling, http or https, and a final slash.';
  const types = await some(anywhere(`<${uri}> a ?x`), SHOWN_TYPES);
  const facts = types.length > 0 ? `It is a ${types.join(', ')}.` : 'It has no type.';
  const failed = query && (await firstFailed(store, query, key, uri));
  return failed
    ? `It does not meet this part of the select: ${failed} ${facts}`
    : `The select does not yield it. ${facts}`;
}

async function firstFailed(store: Store, query: Ast.Query, key: string, uri: string): Promise<string | undefined> {
  const parts = (query.where?.patterns ?? []).flatMap((pattern): Ast.Pattern[] =>
    pattern.subType === 'bgp' ? pattern.triples.map((triple) => ({ ...pattern, triples: [triple] })) : [pattern],
  );
  // A filter holds for its whole group, wherever it is written.
  const ordered = parts.toSorted((a, b) => Number(a.subType === 'filter') - Number(b.subType === 'filter'));
  const textOf = (...patterns: Ast.Pattern[]): string =>
    print({ ...selectLike(query, [variable(key)], group(...patterns)), distinct: true });
  const bound = values(
    [key],
    atLeastTwo([uri]).map((one) => ({ [key]: iri(one) })),
  );
  for (const [i, part] of ordered.entries()) {
    const { rows } = await store.select(textOf(bound, ...ordered.slice(0, i + 1))).catch((error) => {
      if (hasCode(error, 'store_refused', 'answer_cut')) return { rows: undefined };
      throw error;
    });
    if (!rows) return undefined;
    if (!rows.some((row) => row[key]?.value === uri)) return readable(textOf(part));
  }
  return undefined;
}

/** The pattern of a printed query, with numbers and booleans as people write them. */
function readable(query: string): string {
  const pattern = query.slice(query.indexOf('{') + 1, query.lastIndexOf('}'));
  return excerpt(pattern.replace(/"([\w.+-]+)"\^\^<[^>]*XMLSchema#(?:integer|decimal|boolean)>/g, '$1'), 600);
}
