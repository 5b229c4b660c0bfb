import type { Batching, QueryTrace } from '../../documents/trace.js';
import { OrchestratorError, type Outcome } from '../../errors.js';
import type { Graph } from '../../rdf/graph.js';
import type { Template } from '../../templates/template.js';
import type { BatchedQuery } from '../batch/batched-query.js';
import type { Solutions } from '../formats/solutions.js';
import type { LocalSelect } from './select.js';

/** A SELECT that is answered from each URI's graph, and by the store for the URIs where that decides nothing. */
export class LocalQuery {
  readonly batching: Batching;

  constructor(
    private readonly template: Template,
    private readonly select: LocalSelect,
    private readonly fallback: BatchedQuery<Solutions>,
  ) {
    this.batching = { name: template.file, form: 'local' };
  }

  async run(
    uris: string[],
    collected: Promise<Outcome<{ graph?: Graph }>[]>,
    trace?: QueryTrace,
  ): Promise<Outcome<Solutions>[]> {
    if (trace) for (const uri of uris) trace({ ...this.batching, query: this.template.render(uri) });
    const graphs = await collected;
    const answers = uris.map((uri, position) => {
      const data = graphs[position];
      return data instanceof OrchestratorError ? data : data?.graph && this.select(uri, data.graph);
    });
    const open = uris.filter((_, position) => !answers[position]);
    const asked = open.length > 0 ? await this.fallback.run(open) : [];
    let next = 0;
    return answers.map((answer) => answer ?? (asked[next++] as Outcome<Solutions>));
  }
}
