import { DataFactory } from 'n3';
import { sourceOf } from '../documents/sources.js';
import type { Batching, QueryTrace } from '../documents/trace.js';
import { OrchestratorError, type Outcome } from '../errors.js';
import { Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import type { Triple } from '../rdf/terms.js';
import { type Lookup, pathsOf } from '../shapes/adjustments.js';
import { pathsConstruct } from '../shapes/default-construct.js';
import { type Labelled, labelAndParents } from '../shapes/label.js';
import type { Link } from '../shapes/shaper.js';
import type { BatchedQuery } from '../sparql/batch/batched-query.js';
import { compileConstruct, type QueryOptions } from '../sparql/queries.js';
import { readsOf } from '../sparql/reads/reads.js';
import { fixedTemplate, PLACEHOLDER } from '../templates/template.js';
import { distinct, getOrAdd } from '../util/collections.js';
import type { JsonObject } from '../util/json.js';
import type { EntityQuery } from './entity-query.js';

const MAX_LEVELS = 100;
const MAX_ANCESTORS = 1000;

/** What the store says of one resource. */
interface Known {
  json: JsonObject & Labelled;
  sources: number[];
}

/**
 * Gives the values of fields their labels and ancestors. The store is asked about each distinct value of a batch once,
 * and then about their parents, a level at a time. Nothing is kept for a later batch, which may follow a change.
 */
export class Labeller {
  private constructor(
    readonly lookup: Lookup,
    readonly query: EntityQuery,
    private readonly construct: BatchedQuery<Triple[]>,
    private readonly languages: string[],
  ) {}

  static async compile(lookup: Lookup, languages: string[], options: QueryOptions): Promise<Labeller> {
    const asked = [lookup.label.length > 0 && 'label', lookup.ancestors && 'ancestors'].filter(Boolean).join(' and ');
    const template = fixedTemplate(`${asked} of ${lookup.name}`, pathsConstruct(pathsOf(lookup), `<${PLACEHOLDER}>`));
    const query: EntityQuery = { ...readsOf(template), name: template.file, role: 'lookup', store: options.store };
    return new Labeller(lookup, query, await compileConstruct(template, options), languages);
  }

  get batching(): Batching {
    return this.construct.batching;
  }

  /** Gives a function that completes one of the links, and tells the sources that went into it. */
  async ask(links: Link[], trace?: QueryTrace): Promise<(link: Link) => Outcome<number[]>> {
    const known = new Map<string, Outcome<Known>>();
    let open = distinct(
      links.flatMap(({ term, value }) =>
        term.termType === 'NamedNode' ? term.id : ((value as Labelled).parents ?? []),
      ),
    );
    for (let level = 0; open.length > 0 && level <= MAX_LEVELS; level++) {
      const legal = open.filter(isIri);
      const answers = legal.length > 0 ? await this.construct.run(legal, trace) : [];
      for (const iri of open) known.set(iri, { json: { '@id': iri }, sources: [] });
      const next = legal.flatMap((iri, i) => {
        const answer = answers[i] as Outcome<Triple[]>;
        const facts = answer instanceof OrchestratorError ? answer : this.read(iri, answer);
        known.set(iri, facts);
        return facts instanceof OrchestratorError ? [] : (facts.json.parents ?? []);
      });
      open = distinct(next).filter((iri) => !known.has(iri));
    }

    const finished = new Map<string, Outcome<Known>>();
    return ({ term, value }) => {
      const own = term.termType === 'NamedNode' ? known.get(term.id) : { json: value, sources: [] };
      const complete = (): Outcome<Known> => this.complete(term.id, own, known);
      const completion = term.termType === 'NamedNode' ? getOrAdd(finished, term.id, complete) : complete();
      if (completion instanceof OrchestratorError) return completion;
      Object.assign(value, completion.json);
      return completion.sources;
    };
  }

  private read(iri: string, triples: Triple[]): Known {
    const [term, graph] = [DataFactory.namedNode(iri), new Graph(triples)];
    const json = { '@id': iri, ...labelAndParents(this.lookup, term, graph, this.languages) };
    const subjects = [...graph.subjectIds].filter((id) => id !== iri && !id.startsWith('_:'));
    return { json, sources: [iri, ...subjects].map(sourceOf) };
  }

  private complete(id: string, own: Outcome<Known> | undefined, known: Map<string, Outcome<Known>>): Outcome<Known> {
    const reached = new Map([[id, own]]);
    const levels = new Map([[id, 0]]);
    for (const [iri, facts] of reached) {
      if (facts instanceof OrchestratorError) return facts;
      const level = levels.get(iri) ?? 0;
      if (level > MAX_LEVELS || reached.size > MAX_ANCESTORS + 1) return this.tooMany(id);
      for (const parent of facts?.json.parents ?? []) {
        if (reached.has(parent)) continue;
        reached.set(parent, known.get(parent));
        levels.set(parent, level + 1);
      }
    }
    const [first, ...above] = [...reached.values()] as [Known, ...Known[]];
    const json = above.length > 0 ? { ...first.json, ancestors: above.map((one) => one.json) } : first.json;
    return { json, sources: [first, ...above].flatMap(({ sources }) => sources) };
  }

  private tooMany(id: string): OrchestratorError {
    return new OrchestratorError(
      'document_too_large',
      `${id} has more than ${MAX_ANCESTORS} ancestors, or more than ${MAX_LEVELS} levels of them.`,
      `Check that \`ancestors\` of the field ${this.lookup.name} leads up a hierarchy, and not across or down it.`,
    );
  }
}
