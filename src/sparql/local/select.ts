import { DataFactory } from 'n3';
import type { Graph } from '../../rdf/graph.js';
import type { Template } from '../../templates/template.js';
import { getOrAdd } from '../../util/collections.js';
import type { Solutions } from '../formats/solutions.js';
import { type Ast, contains, resultVariables } from '../syntax.js';
import type { Coverage } from './coverage.js';
import { type Frame, ROOT, type Slots } from './frame.js';
import { NotLocal, plainQuery } from './patterns.js';
import { compileResults } from './results.js';
import { compileWhere } from './where.js';

/** A cross product is left to the store, which has a time-out and does not block this process. */
const BUDGET = 20_000;

/** What a SELECT gives for a URI, from the graph of its CONSTRUCT. Gives nothing where the store has to decide. */
export type LocalSelect = (uri: string, graph: Graph) => Solutions | undefined;

/** Gives nothing unless the query is simple and reads only triples that are covered. */
export function compileLocalSelect(template: Template, covers: Coverage): LocalSelect | undefined {
  const query = plainQuery(template);
  try {
    return query?.subType === 'select' ? compile(query, covers) : undefined;
  } catch (error) {
    if (error instanceof NotLocal) return undefined;
    throw error;
  }
}

function compile(query: Ast.QuerySelect, covers: Coverage): LocalSelect {
  const unbound: Slots = [undefined];
  const named = new Map<string, number>();
  const newSlot = (): number => unbound.push(undefined) - 1;
  const slotOf = (variable: string): number => getOrAdd(named, variable, newSlot);
  const countsRows =
    Boolean(query.solutionModifiers.limitOffset && !query.distinct) ||
    contains(query.variables, (node) => node.subType === 'aggregate' && node.aggregation === 'count' && !node.distinct);
  const run = compileWhere(query.where, { covers, countsRows, slotOf, newSlot })((frame) => {
    frame.solutions.push(frame.slots.slice());
  });
  const finish = compileResults(query, slotOf);
  const variables = resultVariables(query);

  return (uri, graph) => {
    const frame: Frame = { graph, slots: unbound.slice(), solutions: [], budget: BUDGET, isUndecided: false };
    frame.slots[ROOT] = DataFactory.namedNode(uri);
    run(frame);
    const rows = frame.isUndecided ? undefined : finish(frame.solutions);
    return rows && { variables, rows };
  };
}
