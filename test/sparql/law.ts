import { BatchedQuery } from '../../src/sparql/batch/batched-query.js';
import { planSelect } from '../../src/sparql/batch/plan.js';
import type { Solutions } from '../../src/sparql/formats/solutions.js';
import { checkQuery, compileConstruct, compileSelect } from '../../src/sparql/queries.js';
import type { Store } from '../../src/sparql/store.js';
import { type GeneratedQuery, ROOTS } from './generator.js';
import { canonical, lines, query, recorded, rowTuples, type Tuple, tripleTuples, unwrap } from './support.js';

/** What a batch gave for each root, and how it was asked. */
export interface Batch {
  planned: string;
  /** The form after the run, which differs if the store refused the planned one. */
  form: string;
  queries: string[];
  results: Tuple[][];
}

async function run<T>(batched: BatchedQuery<T>, queries: string[], tuples: (result: T) => Tuple[]): Promise<Batch> {
  const planned = batched.batching.form;
  const results = (await batched.run(ROOTS)).map((outcome) => tuples(unwrap(outcome)));
  return { planned, form: batched.batching.form, queries, results };
}

const byName = (solutions: Solutions, variables = solutions.variables): Tuple[] =>
  rowTuples(solutions, variables.toSorted());

export async function askBatched(whole: Store, { type, text }: GeneratedQuery): Promise<Batch> {
  const store = recorded(whole);
  const options = { store, batch: true };
  if (type === 'construct') return run(await compileConstruct(query(text), options), store.queries, tripleTuples);
  return run((await compileSelect(query(text), options)).batched, store.queries, byName);
}

/** Asks a SELECT in the form that it falls back to. */
export async function askInUnion(whole: Store, { text }: GeneratedQuery): Promise<Batch> {
  const store = recorded(whole);
  const template = query(text);
  const { tree, variables } = await checkQuery(template, 'select', { store });
  const forms = tree ? planSelect(tree).forms.filter(({ name }) => name === 'union') : [];
  const kind = {
    render: template.render,
    askOwn: store.select,
    fromRows: (rows: Solutions['rows']) => ({ variables, rows }),
  };
  return run(new BatchedQuery(template.file, store, { forms }, kind), store.queries, byName);
}

/** The oracle: the text as the user wrote it, for one root at a time. */
export async function askEach(store: Store, type: GeneratedQuery['type'], text: string): Promise<Tuple[][]> {
  const template = query(text);
  if (type === 'construct') {
    return Promise.all(ROOTS.map(async (uri) => tripleTuples(await store.construct(template.render(uri)))));
  }
  const { variables } = await checkQuery(template, 'select', { store });
  return Promise.all(ROOTS.map(async (uri) => byName(await store.select(template.render(uri)), variables)));
}

/** Gives a function that keeps of a batch's results exactly what the law fixes. */
export async function lawOf(store: Store, generated: GeneratedQuery): Promise<(results: Tuple[][]) => string[][]> {
  if (!generated.unsliced) {
    return (results) => results.map((tuples) => [...canonical(tuples), ...(generated.isOrdered ? lines(tuples) : [])]);
  }
  const whole = await askEach(store, generated.type, generated.unsliced);
  return (results) =>
    results.map((tuples, i) => {
      const left = lines(whole[i] ?? []);
      return lines(tuples).map((line) => (left.includes(line) && left.splice(left.indexOf(line), 1) ? 'a row' : line));
    });
}
