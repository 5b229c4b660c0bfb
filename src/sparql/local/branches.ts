import { type Ast, variablesIn } from '../syntax.js';
import { fixedIri, nameOf, namesIn, triplesOf } from './patterns.js';

/** Triple patterns of which every solution is part of some solution of the whole WHERE clause. */
export interface Branch {
  triples: Ast.TripleNesting[];
  /** What a FILTER leaves for the predicate of the last triple. */
  predicates?: string[];
  /** It stands for solutions of which nothing is known. */
  isUnproven?: true;
}

const UNPROVEN: Branch[] = [{ triples: [], isUnproven: true }];

/** `outer` holds the variables that the group is joined on. */
export function branchesOf(patterns: Ast.Pattern[], outer: string[] = []): Branch[] {
  const triples = patterns.flatMap((pattern) => (pattern.subType === 'bgp' ? triplesOf(pattern) : []));
  const others = patterns.filter(({ subType }) => subType !== 'bgp');
  const own = triples.flatMap(namesIn);
  const joinedWith = (inner: Ast.Pattern[]): Branch[] =>
    branchesOf(inner, [...outer, ...own]).map((branch) => ({ ...branch, triples: [...triples, ...branch.triples] }));

  const only = others.length === 1 ? others[0] : undefined;
  if (only?.subType === 'group') return joinedWith(only.patterns);
  if (only?.subType === 'union') return only.patterns.flatMap((branch) => joinedWith(branch.patterns));
  if (only?.subType === 'filter') {
    const predicates = listedPredicates(only.expression, triples.at(-1));
    return predicates ? [{ triples, predicates }] : UNPROVEN;
  }

  const branches: Branch[] = [{ triples }];
  const taken = [...outer];
  // Triples after an OPTIONAL may drop the solutions that it has extended.
  for (const pattern of patterns.slice(patterns.length - others.length)) {
    if (pattern.subType !== 'optional') return UNPROVEN;
    // So may a variable that it shares with anything but the triples before it.
    const added = variablesIn(pattern).filter((name) => !own.includes(name));
    if (added.some((name) => taken.includes(name))) return UNPROVEN;
    taken.push(...added);
    branches.push(...joinedWith(pattern.patterns));
  }
  return branches;
}

/** The list of `?p IN (…)`, where `?p` is the predicate of the triple. */
function listedPredicates(filter: Ast.Expression, triple: Ast.TripleNesting | undefined): string[] | undefined {
  if (filter.subType !== 'operation' || filter.operator !== 'in' || !triple) return undefined;
  const [tested, ...listed] = filter.args;
  const name = nameOf(triple.predicate);
  if (name === undefined || !tested || nameOf(tested) !== name) return undefined;
  const iris = listed.flatMap((item) => fixedIri(item) ?? []);
  return iris.length === listed.length ? iris : undefined;
}
