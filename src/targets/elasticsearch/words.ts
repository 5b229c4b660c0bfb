import type { SearchServer } from '../../elasticsearch/client.js';
import { groupBy } from '../../util/collections.js';
import type { Query } from '../query.js';
import { respelledWords } from './analysis.js';
import { orBeginning } from './beginnings.js';
import { ALL_TEXT, type Mapping } from './fields.js';
import { ALL_TEXT_FIELD, type Field, fieldsWith, within, wordFields } from './word-fields.js';

/** Lucene allows 1,024 in a query, and a word takes one for each field that it is looked for in. */
const MAX_CLAUSES = 1000;

/** A query for each word, over the fields of a live mapping. */
export async function wordQueries(
  server: SearchServer,
  index: string,
  mappings: Mapping,
  { words, unfinished }: Query,
): Promise<object[]> {
  const all = wordFields(mappings);
  const room = Math.floor(MAX_CLAUSES / words.length) - 1;
  // These only add inflected forms to what `_orchestrator.text` finds, so they get the room that is left.
  const stemmed = all.filter(({ kind }) => kind === 'copied');
  const needed = all.filter(({ kind }) => kind !== 'copied');
  const passStopWords = words.length > 1;
  const queries: object[] = [];
  let spare = MAX_CLAUSES;
  for (const word of words) {
    const probe = (field: Field): object => wordQuery(word, [field], passStopWords);
    const own = needed.length < room ? needed : await fieldsWith(server, index, needed, probe);
    const fields = [ALL_TEXT_FIELD, ...own, ...stemmed].slice(0, room);
    const bare = respelledWords(word).map((one) => ({ match_phrase: { [ALL_TEXT]: one } }));
    queries.push(wordQuery(word, fields, passStopWords, bare));
    spare -= fields.length + bare.length;
  }
  // A beginning gets only what the whole words leave, so that none of their hits is lost to it.
  return Promise.all(
    queries.map((whole, i) =>
      unfinished && words[i] === unfinished
        ? orBeginning(server, index, { word: unfinished, whole, own: needed, spare })
        : whole,
    ),
  );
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
    return clauses.map((query) => within(nested, query));
  });
  return { dis_max: { queries: [...queries, ...others] } };
}
