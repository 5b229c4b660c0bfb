import type { Template } from '../../templates/template.js';
import { distinct } from '../../util/collections.js';
import { type Ast, contains } from '../syntax.js';
import { type Branch, branchesOf } from './branches.js';
import { fixedIri, isSameTriple, isUri, nameOf, namesIn, plainQuery, triplesOf } from './patterns.js';
import { isCopied } from './soundness.js';

/** The predicates that lead from the URI to a node. */
export type Route = readonly string[];

/** Whether a URI's graph holds exactly the store's triples with a predicate, for every node at the end of a route. */
export type Coverage = (route: Route, predicate: string) => boolean;

type Step = Ast.TripleNesting['predicate'];

/** The triples that one branch copies: those with `predicates`, or all, of the nodes that `via` leads to. */
interface Copy {
  via: Step[];
  predicates?: string[];
}

const NOTHING: Coverage = () => false;

/** What a CONSTRUCT provably fetches, whatever the data. */
export function coverageOf(construct: Template): Coverage {
  const query = plainQuery(construct);
  if (query?.subType !== 'construct' || Object.values(query.solutionModifiers).some(Boolean)) return NOTHING;
  const template = triplesOf(query.template);
  // Blank nodes are left out of `variablesIn`, by which the proofs tell what patterns share.
  if (contains(query.where, ({ subType }) => subType === 'blankNode')) return NOTHING;
  const invented = template.filter((one) => !isCopied(one, query.where)).map(({ predicate }) => fixedIri(predicate));
  if (invented.includes(undefined)) return NOTHING;
  const copies = branchesOf(query.where.patterns).flatMap((branch) => copyOf(branch, template) ?? []);
  return (route, predicate) =>
    !invented.includes(predicate) &&
    copies.some(
      ({ via, predicates }) =>
        (predicates?.includes(predicate) ?? true) && follow(via, route, [0]).includes(route.length),
    );
}

/** Only the last triple of a chain is copied whole: the others are missing wherever the chain breaks off. */
function copyOf({ triples, predicates }: Branch, template: Ast.TripleNesting[]): Copy | undefined {
  const last = triples.at(-1);
  if (!last || !template.some((triple) => isSameTriple(triple, last))) return undefined;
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
