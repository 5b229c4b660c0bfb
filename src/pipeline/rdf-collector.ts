import { DataFactory } from 'n3';
import { sourceOf } from '../documents/sources.js';
import type { Timings } from '../documents/timings.js';
import type { QueryTrace } from '../documents/trace.js';
import { asError, OrchestratorError, type Outcome } from '../errors.js';
import { Graph } from '../rdf/graph.js';
import type { Triple } from '../rdf/terms.js';
import type { Link, Shaped } from '../shapes/shaper.js';
import type { Validator } from '../shapes/validation.js';
import type { BatchedQuery } from '../sparql/batch/batched-query.js';
import { excerpt } from '../util/text.js';
import type { Collected, Collector } from './entity.js';
import type { Labeller } from './lookups.js';

export interface RdfCollectorParts {
  construct: BatchedQuery<Triple[]>;
  shape(uri: string, graph: Graph): Shaped;
  labellers?: Labeller[];
  validation?: { validate: Validator; rejects: boolean };
}

type Unlabelled = Collected & { links: Link[] };

/** Fetches each URI's graph with the CONSTRUCT, shapes it, validates it if asked, and adds labels and ancestors. */
export function rdfCollector({ construct, shape, validation, labellers = [] }: RdfCollectorParts): Collector {
  function toJson(uri: string, graph: Graph, timings: Timings): Unlabelled {
    const { node, warnings, leftOut, visited, links } = timings.of('shape', () => shape(uri, graph));
    const findings = validation ? timings.of('validate', () => validation.validate(graph, visited)) : [];
    const violations = validation?.rejects ? findings.filter(({ isViolation }) => isViolation) : [];
    if (violations.length > 0) {
      const detail = violations.map(({ node, message }) => `At ${node}, ${message}`).join('\n');
      const message = `The data does not conform to its shapes. ${excerpt(detail, 1000)}`;
      const remedy = 'Correct the data, or set `validate: warn` to index it as it is.';
      throw new OrchestratorError('validation_failed', message, remedy).with({ detail });
    }
    for (const { message, node } of findings) warnings.push({ code: 'not_conforming', message, detail: `At ${node}.` });
    const isEmpty = !graph.describes(DataFactory.namedNode(uri)) && Object.keys(node).length === 1;
    if (isEmpty) warnings.push({ code: 'no_data', message: 'The CONSTRUCT gives no triple about the URI.' });
    const sources: number[] = [];
    for (const id of graph.subjectIds) if (id !== uri && !id.startsWith('_:')) sources.push(sourceOf(id));
    return { node, sources, warnings, leftOut, isEmpty, links };
  }

  /** Puts its error in the place of a document whose value cannot be looked up. */
  async function label(labeller: Labeller, batch: Outcome<Unlabelled>[], trace?: QueryTrace): Promise<void> {
    const linksOf = (data: Outcome<Unlabelled>): Link[] =>
      data instanceof OrchestratorError ? [] : data.links.filter(({ lookup }) => lookup === labeller.lookup);
    const complete = await labeller.ask(batch.flatMap(linksOf), trace);
    for (const [position, data] of batch.entries()) {
      for (const link of linksOf(data)) {
        const sources = complete(link);
        if (sources instanceof OrchestratorError) batch[position] = sources;
        else for (const source of sources) (data as Unlabelled).sources.push(source);
      }
    }
  }

  return {
    get batching() {
      return [construct, ...labellers].map(({ batching }) => batching);
    },
    async collect(keys, timings, read, trace) {
      const batch = (await timings.during('collect', () => construct.run(keys, trace))).map((triples, position) => {
        try {
          if (triples instanceof OrchestratorError) return triples;
          const graph = timings.of('shape', () => new Graph(triples));
          const collected = toJson(keys[position] as string, graph, timings);
          read(position, graph);
          // Or they would live as long as their batch, and be copied to the old heap.
          triples.length = 0;
          return collected;
        } catch (error) {
          return asError(error);
        }
      });
      if (labellers.length > 0)
        await timings.during('label', () => Promise.all(labellers.map((one) => label(one, batch, trace))));
      return batch;
    },
  };
}
