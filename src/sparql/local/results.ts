import { distinctTerms } from '../../rdf/graph.js';
import type { Row, Term } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { literalOf } from '../formats/solutions.js';
import { type Ast, contains, isAggregated, projection } from '../syntax.js';
import type { Slots } from './frame.js';
import { NotLocal } from './patterns.js';
import { ranksOf } from './ranks.js';

/** From the solutions of a WHERE clause to the rows of the answer, unless stores could differ on them. */
export type Finish = (solutions: Slots[]) => Row[] | undefined;

type SlotOf = (variable: string) => number;
const UNDECIDED = Symbol('undecided');
type Aggregate = (solutions: Slots[]) => Term | undefined | typeof UNDECIDED;

export function compileResults(query: Ast.QuerySelect, slotOf: SlotOf): Finish {
  const { group, having, order, limitOffset } = query.solutionModifiers;
  // Virtuoso reads LIMIT 0 as no limit.
  if (group || having || query.reduced || limitOffset?.limit === 0) throw new NotLocal();
  if (!isAggregated(query)) return compileRows(query, slotOf);
  if (order || limitOffset) throw new NotLocal();
  // Oxigraph gives no row, instead of a count of 0, where it can tell beforehand that a BOUND always fails.
  if (contains(query.where, (node) => node.subType === 'operation' && node.operator === 'bound')) throw new NotLocal();
  const columns = projection(query).map((item) => {
    if (item.type === 'term') throw new NotLocal();
    return { name: item.variable.value, aggregate: compileAggregate(item.expression, slotOf) };
  });
  return (solutions) => {
    const row: Row = {};
    for (const { name, aggregate } of columns) {
      const term = aggregate(solutions);
      if (term === UNDECIDED) return undefined;
      row[name] = term;
    }
    return [row];
  };
}

function compileAggregate(expression: Ast.Expression, slotOf: SlotOf): Aggregate {
  if (expression.subType !== 'aggregate') throw new NotLocal();
  const { aggregation, distinct } = expression;
  const [argument] = expression.expression;
  const integer = (count: number): Term => literalOf(String(count), undefined, `${XSD}integer`);
  if (argument.type === 'wildcard' && !distinct) return (solutions) => integer(solutions.length);
  if (argument.type !== 'term' || argument.subType !== 'variable') throw new NotLocal();
  const slot = slotOf(argument.value);
  if (aggregation === 'count') {
    return (solutions) => {
      const terms = solutions.map((slots) => slots[slot]).filter((term) => term !== undefined);
      if (!distinct) return integer(terms.length);
      const different = distinctTerms(terms);
      // Stores differ on whether 1 and 1.0 are two values.
      const typed = different.filter((term) => term.termType === 'Literal' && !term.language && !term.id.endsWith('"'));
      return ranksOf(typed) ? integer(different.length) : UNDECIDED;
    };
  }
  if (aggregation !== 'min' && aggregation !== 'max') throw new NotLocal();
  const best = aggregation === 'min' ? Math.min : Math.max;
  return (solutions) => {
    if (solutions.length < 2) return solutions[0]?.[slot];
    const terms = solutions.map((slots) => slots[slot]);
    const ranks = ranksOf(terms);
    return ranks ? terms[ranks.indexOf(ranks.reduce((a, b) => best(a, b)))] : UNDECIDED;
  };
}

function compileRows(query: Ast.QuerySelect, slotOf: SlotOf): Finish {
  const { order, limitOffset } = query.solutionModifiers;
  const columns = projection(query).map((item) => {
    if (item.type !== 'term') throw new NotLocal();
    return { name: item.value, slot: slotOf(item.value) };
  });
  const keys = (order?.orderDefs ?? []).map(({ expression, descending }) => {
    if (expression.subType !== 'variable') throw new NotLocal();
    // Stores differ on which of the equal rows gives its place to the one that stays.
    if (query.distinct && !columns.some(({ name }) => name === expression.value)) throw new NotLocal();
    return { slot: slotOf(expression.value), sign: descending ? -1 : 1 };
  });
  const start = limitOffset?.offset ?? 0;
  const end = start + (limitOffset?.limit ?? Number.POSITIVE_INFINITY);
  const [only] = columns.length === 1 ? columns : [];
  const identify = (slots: Slots): string | undefined =>
    only ? slots[only.slot]?.id : JSON.stringify(columns.map(({ slot }) => slots[slot]?.id));
  const toRow = (slots: Slots): Row => {
    const row: Row = {};
    for (const { name, slot } of columns) row[name] = slots[slot];
    return row;
  };

  return (all) => {
    const solutions = query.distinct && all.length > 1 ? distinctBy(all, identify) : all;
    const isCut = start > 0 || solutions.length > end;
    if (solutions.length <= start) return [];
    const inOrder = solutions.length > 1 && (order || isCut) ? sorted(solutions, keys, identify) : solutions;
    return (isCut ? inOrder?.slice(start, end) : inOrder)?.map(toRow);
  };
}

type Identify = (slots: Slots) => string | undefined;

function distinctBy(solutions: Slots[], identify: Identify): Slots[] {
  const seen = new Set<string | undefined>();
  return solutions.filter((slots) => seen.size < seen.add(identify(slots)).size);
}

/** Gives nothing if the keys leave the order of two different rows open. */
function sorted(solutions: Slots[], keys: { slot: number; sign: number }[], identify: Identify): Slots[] | undefined {
  const columns: { ranks: number[]; sign: number }[] = [];
  for (const { slot, sign } of keys) {
    const ranks = ranksOf(solutions.map((slots) => slots[slot]));
    if (!ranks) return undefined;
    columns.push({ ranks, sign });
  }
  const compare = (a: number, b: number): number => {
    for (const { ranks, sign } of columns) {
      const difference = (ranks[a] ?? 0) - (ranks[b] ?? 0);
      if (difference !== 0) return difference * sign;
    }
    return 0;
  };
  const placed = solutions.map((slots, at) => ({ slots, at })).sort((a, b) => compare(a.at, b.at));
  const isOpen = placed.some(({ slots, at }, i) => {
    const next = placed[i + 1];
    return next && compare(at, next.at) === 0 && identify(slots) !== identify(next.slots);
  });
  return isOpen ? undefined : placed.map(({ slots }) => slots);
}
