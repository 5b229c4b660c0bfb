import type { SearchServer } from '../../elasticsearch/client.js';
import { tokensOf } from '../fold.js';
import { WHOLE_WORD_BONUS } from '../query.js';
import { ALL_TEXT } from './fields.js';
import { ALL_TEXT_FIELD, type Field, fieldsWith, within } from './word-fields.js';

/** The last token as the standard tokenizer reads it, which keeps "l'eau", "example.org" and "3.14" whole. */
const LAST_TOKEN =
  /(?:[\p{L}\p{N}\p{M}_]|(?<=[\p{L}\p{M}])[.:'’·](?=\p{L})|(?<=\p{N})[.,;'’](?=\p{N}))+(?=[^\p{L}\p{N}]*$)/u;
/** A phrase and a prefix. */
const CLAUSES_PER_FIELD = 2;
/** Completions that add to the score. Each takes a clause, and the others are found without one. */
const RANKED = { min: 8, max: 50 };

interface Unfinished {
  word: string;
  /** Finds it as a whole word. */
  whole: object;
  /** The fields that have no copy in `_orchestrator.text`. */
  own: Field[];
  /** Clauses for those fields and for ranking. The few others fit into what is kept free below Lucene's limit. */
  spare: number;
}

/** Also finds the words that begin with one. `_orchestrator.text` has them unstemmed, so no language field is asked. */
export async function orBeginning(
  server: SearchServer,
  index: string,
  { word, whole, own, spare }: Unfinished,
): Promise<object> {
  const room = Math.floor(spare / CLAUSES_PER_FIELD);
  const queryOf = (field: Field): object => beginningIn(field, word);
  const fields = own.length <= room ? own : (await fieldsWith(server, index, own, queryOf)).slice(0, room);
  const respelled = tokensOf(word).join(' ');
  const should = [...[ALL_TEXT_FIELD, ...fields].map(queryOf), beginningIn(ALL_TEXT_FIELD, respelled)];
  const max_expansions = Math.max(RANKED.min, Math.min(RANKED.max, spare - fields.length * CLAUSES_PER_FIELD));
  // A phrase scores the sum of all its completions, which must stay below the bonus.
  const ranking = { match_phrase_prefix: { [ALL_TEXT]: { query: word, max_expansions, boost: 0.1 } } };
  return {
    dis_max: {
      queries: [
        { bool: { must: [whole, { match_all: { boost: WHOLE_WORD_BONUS } }] } },
        { bool: { filter: { bool: { should } }, should: ranking } },
      ],
    },
  };
}

/** Unlike a phrase prefix, these find every completion, and in one clause. */
function beginningIn({ path, kind, nested }: Field, word: string): object {
  if (kind === 'keyword') return within(nested, { prefix: { [path]: { value: word, case_insensitive: true } } });
  const found = LAST_TOKEN.exec(word);
  const [last, index] = [found?.[0] ?? word, found?.index ?? 0];
  const head = { match_phrase: { [path]: { query: word.slice(0, index), zero_terms_query: 'all' } } };
  const start = { match_bool_prefix: { [path]: { query: last, operator: 'and' } } };
  return within(nested, index > 0 ? { bool: { filter: [head, start] } } : start);
}
