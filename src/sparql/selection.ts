import { hasCode, OrchestratorError } from '../errors.js';
import type { Row } from '../rdf/terms.js';
import { PLACEHOLDER, placeAt, type Template } from '../templates/template.js';
import { chunks, distinct } from '../util/collections.js';
import { atLeastTwo, RESERVED, withUri } from './batch/form.js';
import { Ceiling } from './ceiling.js';
import { checkQuery, type QueryOptions } from './queries.js';
import type { Store } from './store.js';
import {
  type Ast,
  asSubquery,
  canBeSubquery,
  group,
  hasModifier,
  iri,
  isAggregated,
  print,
  selectLike,
  values,
  variable,
} from './syntax.js';
import { whyUnselected } from './unselected.js';

const MAX_CANDIDATES = 500;
/** The store sorts the whole selection for each page, so few pages are cheap. The largest bounds our memory. */
const GROWING_PAGE = { first: 10_000, largest: 160_000 };
/** Stands where a filter is put into a printed query. */
const GAP = values([`${RESERVED}gap`], []);
const PRINTED_GAP = new RegExp(`VALUES \\?${RESERVED}gap \\{\\s*\\}`);

export interface SelectionPage {
  keys: string[];
  /** How many selected values were blank nodes or literals. */
  skipped: number;
}

/** The keys of an entity. `pages` and `among` give a whole answer or throw. */
export interface Selection {
  /** The query as the user wrote it, for previews. */
  readonly query: { name: string; text: string };
  /** Every key, in pages of bounded size. */
  pages(): AsyncIterable<SelectionPage>;
  /** Those of some legal IRIs that are selected now. */
  among(keys: string[]): Promise<Set<string>>;
  /** For people: why a legal IRI is not. */
  whyNot(key: string): Promise<string>;
}

/** With an infinite `pageSize`, pages grow while the store takes them. */
export async function compileSelection(
  template: Template,
  name: string,
  options: Omit<QueryOptions, 'batch'> & { pageSize: number },
): Promise<Selection> {
  const { text, tree, variables, store } = await checkQuery(template, 'select', options);
  if (!variables.includes(name)) {
    throw new OrchestratorError(
      'query_invalid',
      `The select gives ${variables.map((other) => `?${other}`).join(' ')}, but not ?${name}.`,
      `Name the variable ?${name}, or set \`select_query_param\` to its name.`,
      placeAt(template, text.search(/\bSELECT\b/i)),
    );
  }
  // Asked again for each page, a LIMIT without an order could choose other rows each time.
  const canPage = tree && canBeSubquery(tree) && (!tree.solutionModifiers.limitOffset || tree.solutionModifiers.order);
  const methods = canPage ? pagedByKey(tree, name, store, options.pageSize) : askedWhole(text, name, store);
  return { query: { name: template.file, text }, whyNot: (key) => whyUnselected(store, text, name, key), ...methods };
}

/** The rows of a query of ours if they are fewer than `most`, which spares the requests and the sort of paging. */
export async function rowsIfFew(store: Store, query: string, most: number): Promise<Row[] | undefined> {
  const answer = await store.select(`${query} LIMIT ${most}`, { limit: most }).catch((error): undefined => {
    if (!hasCode(error, 'answer_cut')) throw error;
  });
  return answer && answer.rows.length < most ? answer.rows : undefined;
}

/** The IRIs that a query of ours gives for one variable, however many. */
export async function* keysInPages(store: Store, template: Template, name: string): AsyncIterable<string[]> {
  const selection = await compileSelection(template, name, { store, pageSize: Infinity });
  for await (const { keys } of selection.pages()) yield keys;
}

type Methods = Pick<Selection, 'pages' | 'among'>;

function toPage(rows: Row[], name: string): SelectionPage {
  const terms = rows.flatMap((row) => row[name] ?? []);
  const keys = distinct(terms.filter(({ termType }) => termType === 'NamedNode').map(({ value }) => value));
  return { keys, skipped: distinct(terms.map(({ id }) => id)).length - keys.length };
}

/**
 * A key that is no legal IRI may hold anything. Some stores expand `\u0022` before they parse a query (SPARQL 1.1,
 * section 19.2), even behind an escaped backslash, so a backslash and a `u` never meet in one string.
 */
function stringLiteral(text: string): string {
  const parts = text.split(/(?<=\\)(?=u)/i).map((part) => JSON.stringify(part));
  return parts.length === 1 ? parts.join() : `CONCAT(${parts.join(', ')})`;
}

function askedWhole(text: string, name: string, store: Store): Methods {
  const all = async (): Promise<SelectionPage> => toPage((await store.select(text)).rows, name);
  return {
    async *pages() {
      yield await all();
    },
    async among(keys) {
      const selected = new Set((await all()).keys);
      return new Set(keys.filter((key) => selected.has(key)));
    },
  };
}

/** OFFSET is unstable during writes and refused by some stores, so each page starts after the last key of the one before. */
function pagedByKey(query: Ast.QuerySelect, name: string, store: Store, pageSize: number): Methods {
  const isPlain =
    !isAggregated(query) &&
    !query.solutionModifiers.limitOffset &&
    !query.values &&
    query.variables.every(({ type }) => type !== 'pattern');
  const pattern = isPlain ? query.where : group(asSubquery(query));
  const printed = (where: Ast.PatternGroup): string =>
    print({ ...selectLike(query, [variable(name)], where), distinct: true });
  const withGap = printed(group(pattern, GAP));
  const filtered = (condition: string): string => withGap.replace(PRINTED_GAP, () => `FILTER(${condition})`);
  const narrowed = isPlain ? narrow(pattern, name) : undefined;
  const narrowedText = narrowed && printed(narrowed);
  const key = `?${name}`;
  // Virtuoso compares a bare STR of an IRI with a literal in another encoding, and would pass over keys beyond ASCII.
  const keyText = `CONCAT(STR(${key}), "")`;
  const ceiling = Number.isFinite(pageSize)
    ? new Ceiling(pageSize)
    : new Ceiling(GROWING_PAGE.first, GROWING_PAGE.largest);
  let lastTaken = Number.POSITIVE_INFINITY;

  async function pageAfter(after: string): Promise<string[]> {
    const condition = `isIRI(${key})${after && ` && ${keyText} > ${stringLiteral(after)}`}`;
    for (;;) {
      const size = Math.max(1, Math.min(ceiling.size, store.rowCap - 1));
      try {
        const { rows } = await store.select(`${filtered(condition)} ORDER BY ${keyText} LIMIT ${size}`, {
          limit: size,
        });
        ceiling.took(rows.length);
        lastTaken = size;
        return toPage(rows, name).keys;
      } catch (error) {
        if (size === 1 || !hasCode(error, 'answer_cut', 'store_refused')) throw error;
        if (size < store.rowCap) ceiling.refused(size, lastTaken < size ? lastTaken : Math.ceil(size / 4));
      }
    }
  }

  async function among(keys: string[]): Promise<string[]> {
    // As strings, since Jena puts IRIs in the variable's place, even where it is unbound or a LIMIT comes first.
    const text = narrowedText
      ? withUri(narrowedText, atLeastTwo(keys).join('> <'))
      : filtered(`isIRI(${key}) && STR(${key}) IN (STR(<${keys.join('>), STR(<')}>))`);
    try {
      return toPage((await store.select(text)).rows, name).keys;
    } catch (error) {
      if (keys.length === 1 || !hasCode(error, 'answer_cut', 'store_refused')) throw error;
      return (await Promise.all(chunks(keys, Math.ceil(keys.length / 2)).map(among))).flat();
    }
  }

  return {
    async *pages() {
      for (let after = ''; ; ) {
        const keys = await pageAfter(after);
        const last = keys.at(-1);
        if (last === undefined) break;
        if (after && keys.includes(after)) {
          const remedy = 'Give the select an unordered LIMIT above its size, so that it is asked in one piece.';
          throw new OrchestratorError('answer_cut', `The store does not page past ${JSON.stringify(after)}.`, remedy);
        }
        yield { keys, skipped: 0 };
        after = last;
      }
      // Virtuoso finds no blank node with `!isIRI`.
      const count = filtered(`isBlank(${key}) || isLiteral(${key})`).replace(
        `DISTINCT ${key}`,
        `(COUNT(DISTINCT ${key}) AS ?${RESERVED}count)`,
      );
      const [row] = (await store.select(count)).rows;
      yield { keys: [], skipped: Number(row?.[`${RESERVED}count`]?.value ?? 0) };
    },
    among: async (keys) => new Set((await Promise.all(chunks(keys, MAX_CANDIDATES).map(among))).flat()),
  };
}

/**
 * Puts the candidates before triples that bind the key in every solution, so that the store starts from them.
 * Anywhere else a VALUES would also match solutions that leave the key unbound, and select what is not selected.
 */
function narrow<T extends Ast.PatternGroup | Ast.PatternGraph>(within: T, name: string): T | undefined {
  const isKey = (term: Ast.GraphNode): boolean => term.subType === 'variable' && term.value === name;
  const narrowElement = (pattern: Ast.Pattern): Ast.Pattern[] | undefined => {
    if (pattern.subType === 'bgp') {
      // Started from candidates, Virtuoso misses some matches of `a/rdfs:subClassOf*`, and their documents would be removed.
      const binds = (pattern.triples as Ast.TripleNesting[]).some(
        ({ subject, predicate, object }) => (isKey(subject) || isKey(object)) && !hasModifier(predicate),
      );
      return binds ? [values([name], [{ [name]: iri(PLACEHOLDER) }]), pattern] : undefined;
    }
    if (pattern.subType === 'union') {
      const branches = pattern.patterns.flatMap((branch) => narrow(branch, name) ?? []);
      return branches.length === pattern.patterns.length ? [{ ...pattern, patterns: branches }] : undefined;
    }
    const inner = pattern.subType === 'group' || pattern.subType === 'graph' ? narrow(pattern, name) : undefined;
    return inner && [inner];
  };
  for (const [i, pattern] of within.patterns.entries()) {
    const replacement = narrowElement(pattern);
    if (replacement) return { ...within, patterns: within.patterns.toSpliced(i, 1, ...replacement) };
  }
  return undefined;
}
