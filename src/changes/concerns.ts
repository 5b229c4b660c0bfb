import type { Entity } from '../pipeline/entity.js';
import type { EntityQuery } from '../pipeline/entity-query.js';
import { isIri } from '../rdf/iri.js';
import { ANY_GRAPH, type Edge } from '../sparql/reads/edge.js';
import { getOrAdd, groupBy } from '../util/collections.js';
import type { Change, ChangedQuad } from './change.js';
import { ANY, blankHint, fits, type Hint, MOST_ABSENCES, termText } from './hints.js';

/** What changes ask of one index. */
export interface Work {
  keys: Set<string>;
  /** As JSON. */
  hints: Set<string>;
  /** The entities that need a pass over all their documents. */
  passes: Set<string>;
}

/** An edge, reduced to what can be decided without the store. */
interface Watch extends Pick<Edge, 'subject' | 'predicate' | 'object' | 'graph' | 'near'> {
  entity: string;
  isAtKey: boolean;
  isBeyondKey: boolean;
  /** Its key is a value in documents, and not their URI. */
  isLookup: boolean;
}

/** Whether naming a resource leaves it open which documents changed through this edge. */
export function isBlindToUris({ near, isMonotone, isPresence }: Edge, { role }: EntityQuery): boolean {
  // A key that a lost link lets into the selection has no document yet, and so no sources.
  return near === undefined || (role === 'select' && near !== 'subject' && !isMonotone && !isPresence);
}

/** Sorts the changes that concern one index into keys, hints and passes. It asks no server. */
export class Concerns {
  private readonly byPredicate: Map<string | undefined, Watch[]>;
  private readonly blind: { entity: string; subject?: string }[];

  constructor(private readonly entities: Entity[]) {
    const edges = entities.flatMap(({ name, dependencies }) =>
      dependencies.queries.flatMap((query) => query.edges.map((edge) => ({ entity: name, edge, query }))),
    );
    const watches = edges.map(({ entity, edge: { subject, predicate, object, graph, near, routes }, query }): Watch => {
      const [isAtKey, isBeyondKey] = [
        routes.some(({ length }) => length === 0),
        routes.some(({ length }) => length > 0),
      ];
      return {
        entity,
        subject,
        predicate,
        object,
        graph,
        near,
        isAtKey,
        isBeyondKey,
        isLookup: query.role === 'lookup',
      };
    });
    const different = new Map(watches.map((watch) => [JSON.stringify(watch), watch])).values();
    this.byPredicate = groupBy(different, ({ predicate }) => predicate);
    this.blind = edges.flatMap(({ entity, edge, query }) =>
      isBlindToUris(edge, query) ? { entity, subject: edge.subject } : [],
    );
  }

  of(changes: Change[]): Work {
    const work: Work = { keys: new Set(), hints: new Set(), passes: new Set() };
    const absences = new Set<string>();
    for (const { uris, graphs, quads } of changes) {
      for (const uri of uris) this.addResource(uri, work);
      for (const graph of graphs) for (const entity of this.entities) addGraph(graph, entity, work);
      const blanks = new Map<string, ChangedQuad[]>();
      for (const quad of quads) this.addQuad(quad, work, blanks);
      const unlinked = new Set(
        quads.flatMap(({ object, isAdded }) => (!isAdded && blanks.has(object.id) ? object.id : [])),
      );
      for (const [id, own] of blanks) {
        const hint = blankHint(own, unlinked.has(id));
        if (hint[0] === 'blank without') absences.add(hint[1]);
        else addHint(hint, work);
      }
    }
    for (const pattern of absences.size > MOST_ABSENCES ? [ANY] : absences) addHint(['blank without', pattern], work);
    return work;
  }

  private addResource(uri: string, work: Work): void {
    work.keys.add(uri);
    addHint(['resource', uri], work);
    for (const { entity, subject = uri } of this.blind) if (subject === uri) work.passes.add(entity);
  }

  private addQuad(quad: ChangedQuad, work: Work, blanks: Map<string, ChangedQuad[]>): void {
    const { subject, predicate, object, graph } = quad;
    const watches = [predicate.id, undefined]
      .flatMap((id) => this.byPredicate.get(id) ?? [])
      .filter((watch) => fits(watch.subject, subject) && fits(watch.object, object) && fits(watch.graph, graph));
    if (watches.length > 0 && subject.termType === 'BlankNode') getOrAdd(blanks, subject.id, () => []).push(quad);
    for (const { entity, near, isAtKey, isBeyondKey, isLookup } of watches) {
      const term = near && quad[near];
      if (!near) work.passes.add(entity);
      // The sender may have left the graph out.
      else if (!term) isIri(subject.id) && addHint(['resource', subject.id], work);
      else if (term.termType === 'BlankNode' && near !== 'graph') isBeyondKey && getOrAdd(blanks, term.id, () => []);
      else {
        if (isAtKey && term.termType === 'NamedNode' && isIri(term.id)) {
          if (isLookup) addHint(['value', term.id], work);
          else work.keys.add(term.id);
        }
        if (isBeyondKey) addHint(['term', near, predicate.id, termText(term)], work);
      }
    }
  }
}

function addHint(hint: Hint, { hints }: Work): void {
  hints.add(JSON.stringify(hint));
}

/** Nobody knows what a graph held, so only a pattern that ties the graph's name to the URI narrows it down. */
function addGraph(name: string, entity: Entity, work: Work): void {
  const { queries, graphs: visible } = entity.dependencies;
  if (visible && !visible.includes(name)) return;
  for (const { edges, graphs } of queries) {
    for (const { graph, near, routes, predicate = '' } of graphs && !graphs.includes(name) ? [] : edges) {
      if (graph !== undefined && graph !== ANY_GRAPH && graph !== name) continue;
      if (near !== 'graph') work.passes.add(entity.name);
      else if (routes.some(({ length }) => length > 0)) addHint(['term', 'graph', predicate, `<${name}>`], work);
      if (near === 'graph') work.keys.add(name);
    }
  }
}
