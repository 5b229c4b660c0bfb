import { setImmediate } from 'node:timers/promises';
import type { Draft, Warning } from '../documents/document.js';
import type { Timings } from '../documents/timings.js';
import type { Batching, OmittedTriple, QueryTrace, Step } from '../documents/trace.js';
import { sortedScalars } from '../documents/values.js';
import { type ErrorCode, hasCode, OrchestratorError, type Outcome } from '../errors.js';
import type { Facet, FacetValue, GraphReader } from '../facets/facet.js';
import { addValue, withinDepth } from '../facets/merge.js';
import type { Selection } from '../sparql/selection.js';
import type { Json, JsonObject } from '../util/json.js';
import type { EntityQuery } from './entity-query.js';
import type { Tracer } from './tracer.js';

const STEP_OF: Partial<Record<ErrorCode, Step>> = { validation_failed: 'validate', document_too_large: 'shape' };

/** The data of one key, as JSON. */
export interface Collected {
  node: JsonObject;
  /** The other resources that its triples describe. */
  sources: number[];
  warnings: Warning[];
  /** Predicates that the shapes do not allow. */
  leftOut: Iterable<string>;
  /** The store said nothing about the key, which may mean that it was removed after it was selected. */
  isEmpty: boolean;
}

/** The collect and shape steps. */
export interface Collector {
  readonly batching: Batching[];
  collect(keys: string[], timings: Timings, read: GraphReader, trace?: QueryTrace): Promise<Outcome<Collected>[]>;
}

export interface Built extends Omit<Collected, 'node' | 'sources'> {
  draft: Draft;
}

/** Why one key has no document. */
export class Failed {
  constructor(
    readonly step: Step,
    readonly error: OrchestratorError,
  ) {}
}

/** What an entity's documents are built from, and so what may change them. */
export interface Dependencies {
  queries: EntityQuery[];
  /** The only graphs that the queries see. */
  graphs?: string[];
  /** The entities whose documents its facets read. */
  entities: string[];
  /** Whether they read only the document that has their own key. */
  isByKey: boolean;
}

export interface EntityParts {
  name: string;
  selection: Selection;
  collector: Collector;
  context: Json;
  facets: { facet: Facet; isOptional: boolean }[];
  tracer?: Tracer;
  omitted?(key: string): Promise<OmittedTriple[]>;
  dependencies: Dependencies;
}

/** One configured kind of thing, compiled: keys in, drafts out. Every operation builds its documents here. */
export class Entity {
  readonly name: string;
  readonly selection: Selection;
  readonly dependencies: Dependencies;

  constructor(private readonly parts: EntityParts) {
    this.name = parts.name;
    this.selection = parts.selection;
    this.dependencies = parts.dependencies;
  }

  get batching(): Batching[] {
    return [...this.parts.collector.batching, ...this.parts.facets.flatMap(({ facet }) => facet.batching ?? [])];
  }

  /** For people: what the store says of a key and its nodes, and its document does not. */
  async omitted(key: string): Promise<OmittedTriple[]> {
    return this.parts.omitted?.(key) ?? [];
  }

  /** The keys must be distinct, legal IRIs. */
  async build(keys: string[], timings: Timings, trace?: QueryTrace): Promise<(Built | Failed)[]> {
    const { collector, facets, context, tracer } = this.parts;
    const before = await tracer?.before(keys);
    const warnings = keys.map((): Warning[] => []);
    const readers: { name: string; read: GraphReader }[] = [];
    const readGraph: GraphReader = (position, graph) => {
      let since = performance.now();
      for (const { name, read } of readers) {
        read(position, graph);
        since = timings.addFacet(name, since);
      }
    };
    const nodes = collector.collect(keys, timings, readGraph, trace);
    const warn = (position: number, warning: Warning): unknown => warnings[position]?.push(warning);
    const runFacet = async ({ facet, isOptional }: EntityParts['facets'][number]): Promise<Outcome<FacetValue[]>[]> => {
      let since = performance.now();
      // Each facet gets a turn of its own, so neither the wait for the CONSTRUCT nor another's work counts as its time.
      const collected = (): typeof nodes =>
        nodes.finally(async () => {
          await setImmediate();
          since = performance.now();
        });
      const onGraph = (read: GraphReader): unknown => readers.push({ name: facet.name, read });
      try {
        return await facet.run(keys, { collected, onGraph, trace, warn });
      } catch (error) {
        if (isOptional && hasCode(error, 'store_unavailable', 'target_unavailable'))
          return keys.map(() => error as OrchestratorError);
        throw error;
      } finally {
        timings.addFacet(facet.name, since);
      }
    };
    const [collected, ...answers] = await Promise.all([nodes, ...facets.map(runFacet)]);
    const after = await tracer?.after(keys);

    return collected.map((data, position) => {
      if (data instanceof OrchestratorError) return new Failed(STEP_OF[data.code] ?? 'collect', data);
      const own = [...data.warnings, ...(warnings[position] ?? [])];
      const values: JsonObject = {};
      for (const [i, { facet, isOptional }] of facets.entries()) {
        const answer = withinDepth(answers[i]?.[position] ?? [], facet);
        if (!(answer instanceof OrchestratorError)) for (const value of answer) addValue(values, value);
        else if (!isOptional) return new Failed('facets', answer);
        else
          own.push({
            code: 'facet_skipped',
            message: `The optional facet ${facet.name} failed.`,
            detail: answer.message,
          });
      }
      const body = { '@context': context, ...data.node, ...(facets.length > 0 && { facets: values }) };
      const sources = sortedScalars(data.sources.concat(before?.[position] ?? [], after?.[position] ?? []));
      const draft = { key: keys[position] as string, entity: this.name, body, sources };
      return { draft, warnings: own, leftOut: data.leftOut, isEmpty: data.isEmpty };
    });
  }
}
