import { distinctTerms } from '../../rdf/graph.js';
import { getOrAdd } from '../../util/collections.js';
import { type Ast, contains, projection } from '../syntax.js';
import type { Coverage, Route } from './coverage.js';
import { compileFilter, type Test } from './filters.js';
import { type Link, ROOT } from './frame.js';
import { compilePath, type Walk } from './paths.js';
import { fixedIri, isUri, NotLocal, nameOf, triplesOf } from './patterns.js';

/*
 * SPARQL evaluates each group alone and joins the results, while this walks from the URI and hands each solution on.
 * The two agree as long as no FILTER or OPTIONAL sees a variable from outside its group, so the rest is refused.
 */

/** What is known about the slots at some point in a query. */
interface Scope {
  /** The slots that are always bound, with every route by which they can be. */
  routes: Map<number, Route[]>;
  /** The slots that may be bound. */
  taken: Set<number>;
}

interface Compiled {
  link: Link;
  scope: Scope;
}

export interface WhereContext {
  covers: Coverage;
  /** Whether the answer depends on how often a solution occurs. */
  countsRows: boolean;
  slotOf(variable: string): number;
  newSlot(): number;
}

export function compileWhere(where: Ast.PatternGroup, context: WhereContext): Link {
  return compileGroup(where.patterns, { routes: new Map([[ROOT, [[]]]]), taken: new Set() }, context).link;
}

function compileGroup(patterns: Ast.Pattern[], outer: Scope, context: WhereContext): Compiled {
  const links: Link[] = [];
  const subjects = new Set([ROOT]);
  let scope = outer;
  const isOwn = (slot: number): boolean => subjects.has(slot) || (scope.taken.has(slot) && !outer.taken.has(slot));
  const add = (compiled: Compiled): void => {
    links.push(compiled.link);
    scope = compiled.scope;
  };

  for (const pattern of patterns) {
    if (pattern.subType === 'bgp') {
      for (const triple of triplesOf(pattern)) {
        const subject = isUri(triple.subject) ? ROOT : slotIn(triple.subject, context);
        subjects.add(subject);
        add(compileTriple(subject, triple, scope, context));
      }
    } else if (pattern.subType === 'optional') {
      const routes = new Map([...scope.routes].filter(([slot]) => isOwn(slot)));
      const inner = compileGroup(pattern.patterns, { routes, taken: scope.taken }, context);
      add({ link: optional(inner.link), scope: { routes: scope.routes, taken: inner.scope.taken } });
    } else if (pattern.subType === 'group') add(compileGroup(pattern.patterns, scope, context));
    else if (pattern.subType === 'union') add(compileUnion(pattern, scope, context));
    else if (pattern.subType === 'select') add(compileSubselect(pattern, scope, context));
    else if (pattern.subType !== 'filter') throw new NotLocal();
  }

  const ownSlot = (variable: string): number => {
    const slot = context.slotOf(variable);
    if (!isOwn(slot)) throw new NotLocal();
    return slot;
  };
  for (const pattern of patterns) {
    if (pattern.subType === 'filter') links.push(filter(compileFilter(pattern.expression, ownSlot)));
  }
  return { link: (next) => links.reduceRight((rest, link) => link(rest), next), scope };
}

function compileTriple(subject: number, triple: Ast.TripleNesting, scope: Scope, context: WhereContext): Compiled {
  const from = scope.routes.get(subject);
  if (!from) throw new NotLocal();
  const walk = compilePath(triple.predicate, from, context.covers);
  const hasAlternative = contains(triple.predicate, ({ subType }) => subType === '|');
  const ends = context.countsRows && hasAlternative ? unrepeated(walk) : walk.ends;

  const wanted = fixedIri(triple.object);
  if (wanted !== undefined) {
    const link: Link = (next) => (frame) => {
      const start = frame.slots[subject];
      if (start) for (const end of ends(frame, start)) if (end.id === wanted) next(frame);
    };
    return { link, scope };
  }
  const object = slotIn(triple.object, context);
  // That would be a join on values, which some stores compare as terms and some as numbers.
  if (scope.taken.has(object)) throw new NotLocal();
  const link: Link = (next) => (frame) => {
    const { slots } = frame;
    const start = slots[subject];
    if (!start) return;
    for (const end of ends(frame, start)) {
      slots[object] = end;
      next(frame);
    }
    slots[object] = undefined;
  };
  return {
    link,
    scope: { routes: new Map(scope.routes).set(object, walk.routes), taken: new Set(scope.taken).add(object) },
  };
}

/** Some stores count a node twice if both sides of `|` lead to it, and some once. */
function unrepeated(walk: Walk): Walk['ends'] {
  return (frame, start) => {
    const ends = walk.ends(frame, start);
    if (distinctTerms(ends).length < ends.length) frame.isUndecided = true;
    return ends;
  };
}

function compileUnion({ patterns }: Ast.PatternUnion, outer: Scope, context: WhereContext): Compiled {
  const branches = patterns.map((branch) => compileGroup(branch.patterns, outer, context));
  const taken = new Set(branches.flatMap(({ scope }) => [...scope.taken]));
  const routes = new Map(outer.routes);
  for (const slot of taken) {
    if (routes.has(slot) || !branches.every(({ scope }) => scope.routes.has(slot))) continue;
    routes.set(
      slot,
      branches.flatMap(({ scope }) => scope.routes.get(slot) ?? []),
    );
  }
  const link: Link = (next) => {
    const runs = branches.map((branch) => branch.link(next));
    return (frame) => {
      for (const run of runs) run(frame);
    };
  };
  return { link, scope: { routes, taken } };
}

/** Without modifiers, it is a group whose other variables have slots of their own. */
function compileSubselect(query: Ast.QuerySelect, outer: Scope, context: WhereContext): Compiled {
  const isModified = Object.values(query.solutionModifiers).some(Boolean);
  if (isModified || query.distinct || query.reduced || query.values) throw new NotLocal();
  const slots = new Map<string, number>();
  for (const item of projection(query)) {
    if (item.type !== 'term') throw new NotLocal();
    slots.set(item.value, context.slotOf(item.value));
  }
  const slotOf = (variable: string): number => getOrAdd(slots, variable, context.newSlot);
  return compileGroup(query.where.patterns, outer, { ...context, slotOf });
}

function optional(inner: Link): Link {
  return (next) => {
    // Nothing that follows leads back here, so one flag serves every call.
    let hasMatched = false;
    const run = inner((frame) => {
      hasMatched = true;
      next(frame);
    });
    return (frame) => {
      hasMatched = false;
      run(frame);
      if (!hasMatched) next(frame);
    };
  };
}

function filter(test: Test): Link {
  return (next) => (frame) => {
    if (test(frame)) next(frame);
  };
}

function slotIn(node: Ast.GraphNode, context: WhereContext): number {
  const name = nameOf(node);
  if (name === undefined) throw new NotLocal();
  return context.slotOf(name);
}
