import { DataFactory } from 'n3';
import type { Term, Triple } from '../../rdf/terms.js';
import type { Template } from '../../templates/template.js';
import { distinct, groupBy } from '../../util/collections.js';
import { type Copy, exactCopies, type Step } from '../local/coverage.js';
import { printPath } from '../reads/paths.js';
import { atLeastTwo } from './form.js';

/*
 * A CONSTRUCT for many URIs merges their graphs. That does no harm where it only copies the triples of nodes that
 * copied links lead to: following those links again in the answer finds each URI's own triples, and no others.
 */

export interface MergedConstruct {
  query(uris: string[]): string;
  /** From the answer to `query`, the triples of each URI. */
  split(triples: Triple[], uris: string[]): Triple[][];
}

/** Each branch repeats the URIs, which the store has to read. */
const MOST_BRANCHES = 16;

export function compileMerged(template: Template): MergedConstruct | undefined {
  const copies = exactCopies(template);
  if (!copies) return undefined;
  // With some statistics, Virtuoso spends four times as long on a join after `|` as on a branch for each alternative.
  const apart = copies.flatMap((copy) => alternatives(copy.via).map((via) => ({ ...copy, via })));
  const branches = apart.length <= MOST_BRANCHES ? apart : copies;
  return {
    query(uris) {
      const list = atLeastTwo(uris).join('> <');
      return `CONSTRUCT { ?s ?p ?o } WHERE { ${branches.map((copy) => `{ ${branch(copy, list)} }`).join(' UNION ')} }`;
    },
    split(triples, uris) {
      const bySubject = groupBy(triples, ({ subject }) => subject.id);
      return uris.map((uri) => copyFrom(bySubject, copies, DataFactory.namedNode(uri)));
    },
  };
}

/** The sequences of single links that some steps stand for. */
function alternatives(steps: Step[]): Step[][] {
  return steps.reduce(
    (starts: Step[][], step) => {
      const ends =
        step.type === 'term'
          ? [[step]]
          : step.subType === '/'
            ? alternatives(step.items)
            : step.items.flatMap((item) => alternatives([item]));
      return starts.flatMap((start) => ends.map((end) => [...start, ...end]));
    },
    [[]],
  );
}

function branch({ via, predicates }: Copy, uris: string): string {
  const node = (position: number): string => (position === via.length ? '?s' : `?n${position}`);
  const links = via.map(
    (step, i) => `${node(i)} ${step.subType === 'variable' ? `?p${i}` : printPath(step)} ${node(i + 1)} .`,
  );
  const filter = predicates ? ` FILTER(?p IN (<${predicates.join('>, <')}>))` : '';
  return `VALUES ${node(0)} { <${uris}> } ${links.join(' ')} ?s ?p ?o${filter}`;
}

type BySubject = Map<string, Triple[]>;

function copyFrom(bySubject: BySubject, copies: Copy[], root: Term): Triple[] {
  const own: Triple[] = [];
  for (const { via, predicates } of copies) {
    for (const node of walk(bySubject, via, [root.id])) {
      for (const triple of bySubject.get(node) ?? [])
        if (predicates?.includes(triple.predicate.id) ?? true) own.push(triple);
    }
  }
  return own;
}

function walk(bySubject: BySubject, steps: Step[], starts: string[]): string[] {
  return steps.reduce((nodes: string[], step) => {
    if (step.subType === '/') return walk(bySubject, step.items, nodes);
    if (step.type !== 'term') return distinct(step.items.flatMap((item) => walk(bySubject, [item], nodes)));
    const ends = new Set<string>();
    for (const node of nodes) {
      for (const { predicate, object } of bySubject.get(node) ?? []) {
        if (step.subType === 'variable' || predicate.id === step.value) ends.add(object.id);
      }
    }
    return [...ends];
  }, starts);
}
