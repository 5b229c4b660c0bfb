import type { Template } from '../../templates/template.js';
import { distinct } from '../../util/collections.js';
import { type Ast, contains } from '../syntax.js';
import { type Branch, branchesOf } from './branches.js';
import { fixedIri, isSameTriple, isUri, nameOf, namesIn, plainQuery, storedPredicate, triplesOf } from './patterns.js';
import { isCopied } from './soundness.js';

/** The predicates that lead from the URI to a node. */
export type Route = readonly string[];

/** Alternatives in a row multiply. */
export const MOST_ROUTES = 1000;

/** Whether a URI's graph holds exactly the store's triples with a predicate, for every node at the end of a route. */
export type Coverage = (route: Route, predicate: string) => boolean;

export type Step = Ast.TripleNesting['predicate'];

/** The triples that one branch copies: those with `predicates`, or all, of the nodes that `via` leads to. */
export interface Copy {
  via: Step[];
  predicates?: string[];
}

/** Stands in a route for every predicate at once, so that only a copy of all triples covers it. */
const ANY = '';

interface Analysis {
  template: Ast.TripleNesting[];
  branches: Branch[];
  /** The predicates of the template's triples that the store need not have. */
  invented: (string | undefined)[];
}

function analyse(construct: Template): Analysis | undefined {
  const query = plainQuery(construct);
  if (query?.subType !== 'construct' || Object.values(query.solutionModifiers).some(Boolean)) return undefined;
  const template = triplesOf(query.template);
  // Blank nodes are left out of `variablesIn`, by which the proofs tell what patterns share.
  if (contains(query.where, ({ subType }) => subType === 'blankNode')) return undefined;
  const invented = template.filter((one) => !isCopied(one, query.where)).map(({ predicate }) => fixedIri(predicate));
  return { template, invented, branches: branchesOf(query.where.patterns) };
}

/** What a CONSTRUCT provably fetches, whatever the data. */
export function coverageOf(construct: Template): Coverage {
  const analysis = analyse(construct);
  if (!analysis || analysis.invented.includes(undefined)) return () => false;
  const copies = analysis.branches.flatMap((branch) => copyOf(branch, analysis.template) ?? []);
  return (route, predicate) => !analysis.invented.includes(predicate) && covers(copies, route, predicate);
}

/** The copies that make up all of a CONSTRUCT's answer, if they hold every link that leads to one of them. */
export function exactCopies(construct: Template): Copy[] | undefined {
  const analysis = analyse(construct);
  if (!analysis || analysis.invented.length > 0) return undefined;
  const { template } = analysis;
  const branches = analysis.branches.filter(({ triples, isUnproven }) => triples.length > 0 || isUnproven);
  const copies = branches.flatMap((branch) => copyOf(branch, template) ?? []);
  if (copies.length === 0 || copies.length < branches.length) return undefined;
  /** The routes to the ends of some steps, unless a link on the way is not copied. */
  const linked = (steps: Step[], starts: Route[] | undefined): Route[] | undefined =>
    steps.reduce((routes, step) => {
      if (!routes || routes.length > MOST_ROUTES) return undefined;
      if (step.subType === '/') return linked(step.items, routes);
      if (step.subType === '|') {
        const ends = step.items.map((item) => linked([item], routes));
        return ends.every((some) => some !== undefined) ? ends.flat() : undefined;
      }
      const predicate = step.subType === 'variable' ? ANY : storedPredicate(step);
      if (predicate === undefined || !routes.every((route) => covers(copies, route, predicate))) return undefined;
      return routes.map((route) => [...route, predicate]);
    }, starts);
  // The template may also repeat a link, but that is then part of a copy.
  const isComputed = branches.some(({ triples }) =>
    triples.some(({ predicate }) => fixedIri(predicate) !== storedPredicate(predicate)),
  );
  return !isComputed && copies.every(({ via }) => linked(via, [[]])) ? copies : undefined;
}

function covers(copies: Copy[], route: Route, predicate: string): boolean {
  return copies.some(
    ({ via, predicates }) =>
      (predicates?.includes(predicate) ?? true) && follow(via, route, [0]).includes(route.length),
  );
}

/** Only the last triple of a chain is copied whole: the others are missing wherever the chain breaks off. */
function copyOf({ triples, predicates, isUnproven }: Branch, template: Ast.TripleNesting[]): Copy | undefined {
  const last = triples.at(-1);
  if (!last || isUnproven || !template.some((triple) => isSameTriple(triple, last))) return undefined;
  const seen: string[] = [];
  let end: string | undefined;
  for (const triple of triples) {
    if (end === undefined ? !isUri(triple.subject) : nameOf(triple.subject) !== end) return undefined;
    seen.push(...namesIn(triple).slice(end === undefined ? 0 : 1));
    end = nameOf(triple.object);
    if (end === undefined) return undefined;
  }
  if (distinct(seen).length < seen.length) return undefined;
  const via = triples.slice(0, -1).map(({ predicate }) => predicate);
  if (nameOf(last.predicate) !== undefined) return { via, predicates };
  const predicate = fixedIri(last.predicate);
  return predicate === undefined ? undefined : { via, predicates: [predicate] };
}

/** The positions in a route that steps lead to. Paths other than `/` and `|` are taken to lead nowhere. */
function follow(steps: Step[], route: Route, starts: number[]): number[] {
  return steps.reduce((positions: number[], step) => {
    if (step.subType === '/') return follow(step.items, route, positions);
    if (step.subType === '|') return distinct(step.items.flatMap((item) => follow([item], route, positions)));
    if (step.type !== 'term') return [];
    return positions.filter((at) => step.subType === 'variable' || step.value === route[at]).map((at) => at + 1);
  }, starts);
}
