import { OrchestratorError } from '../errors.js';
import { RDF_FIRST, RDF_REST, RDF_TYPE, RDFS } from '../rdf/vocabulary.js';
import { distinct, getOrAdd } from '../util/collections.js';
import type { ShapedEntity } from './model.js';
import type { Candidate, Property } from './node-shape.js';
import { type Path, type Step, toSparql } from './path.js';

/** Shapes that link to each other unfold into a tree that grows exponentially with `max_depth`. */
const MAX_BRANCHES = 500;
const SUBCLASS_OF: Step = { type: 'step', predicate: `${RDFS}subClassOf`, isInverse: false };
const CLASS_HIERARCHY: Path = {
  type: '/',
  parts: [
    { type: 'step', predicate: RDF_TYPE, isInverse: false },
    { type: '+', part: SUBCLASS_OF },
  ],
};

/** A step, and the paths that lead up to it. */
interface Reach {
  after: string[];
  step: Step;
}

/** What to fetch about a node. Equal ones are one object, so that the links to them share a branch. */
interface Fetch {
  id: number;
  steps: Reach[];
  lists: string[];
  links: Map<Fetch, string[]>;
}

/**
 * The CONSTRUCT that fetches what the shapes can show. `root` is the text for the URI. Each node is asked only for the
 * properties of its own shapes, since another shape's property may be a list of everything in the catalogue.
 * With `forValidation` it adds what `sh:class` looks at: superclasses, and the types of nodes past the last level.
 */
export function defaultConstruct(entity: ShapedEntity, root: string, forValidation: boolean): string {
  const template: string[] = [];
  const branches: string[] = [];

  function write({ steps, lists, links }: Fetch, node: string, route: string, depth: number): void {
    /** Copies the triples around the nodes that `path` leads to from this one. */
    const copy = (path: string, triple: (from: string, n: number) => string, predicates?: string[]): void => {
      const n = branches.length;
      if (n === MAX_BRANCHES) throw tooManyBranches(entity);
      const copied = triple(path ? `?s${n}` : node, n);
      const filter = predicates ? ` FILTER(?p${n} IN (${predicates.map((one) => `<${one}>`).join(', ')}))` : '';
      template.push(`  ${copied} .`);
      branches.push(`  { ${route}${path && `${node} ${path} ?s${n} . `}${copied}${filter} }`);
    };
    const outgoing = (from: string, n: number): string => `${from} ?p${n} ?o${n}`;
    const own = steps.filter(({ after, step }) => after.length === 0 && !step.isInverse);
    // The root comes whole, so that the report can say what the shapes left out.
    copy('', outgoing, depth === 0 ? undefined : distinct([RDF_TYPE, ...own.map(({ step }) => step.predicate)]));
    for (const { after, step } of steps.filter((one) => !own.includes(one))) {
      const predicate = `<${step.predicate}>`;
      copy(after.join('/'), (from, n) =>
        step.isInverse ? `?o${n} ${predicate} ${from}` : `${from} ${predicate} ?o${n}`,
      );
    }
    if (lists.length > 0) copy(`${anyOf(lists)}/<${RDF_REST}>*`, outgoing, [RDF_FIRST, RDF_REST]);
    const next = `?n${depth + 1}`;
    for (const [child, paths] of links) write(child, next, `${route}${node} ${anyOf(paths)} ${next} . `, depth + 1);
  }

  write(planFetches(entity, forValidation), root, '', 0);
  return `CONSTRUCT {\n${template.join('\n')}\n} WHERE {\n${branches.join('\n  UNION\n')}\n}\n`;
}

function planFetches({ root, maxDepth }: ShapedEntity, forValidation: boolean): Fetch {
  const byShapes = new Map<string, Fetch>();
  const byContent = new Map<string, Fetch>();
  const plan = (candidates: Candidate[], depth: number, needsClasses: boolean): Fetch =>
    getOrAdd(byShapes, `${depth} ${needsClasses} ${candidates.map(({ shape }) => shape.id)}`, () => {
      const properties =
        depth > maxDepth ? [] : distinct(candidates.map(({ shape }) => shape)).flatMap((shape) => shape.properties);
      const paths = [...properties.map(({ path }) => path), ...(needsClasses ? [CLASS_HIERARCHY] : [])];
      const steps = [
        ...new Map(paths.flatMap((path) => reach(path, [])).map((one) => [JSON.stringify(one), one])).values(),
      ];
      const lists = properties.filter(({ isList, mayBeList }) => isList || mayBeList).map(({ path }) => toSparql(path));
      const links = new Map<Fetch, string[]>();
      for (const property of depth < maxDepth + Number(forValidation) ? properties : []) {
        if (property.candidates.length === 0 && property.form.kind !== 'node') continue;
        getOrAdd(links, plan(property.candidates, depth + 1, forValidation), () => []).push(...toValues(property));
      }
      const content = JSON.stringify([steps, lists, [...links].map(([{ id }, via]) => [id, via])]);
      return getOrAdd(byContent, content, () => ({ id: byContent.size, steps, lists, links }));
    });
  return plan(root, 0, false);
}

function reach(path: Path, after: string[]): Reach[] {
  switch (path.type) {
    case 'step':
      return [{ after, step: path }];
    case '|':
      return path.parts.flatMap((part) => reach(part, after));
    case '/':
      return path.parts.flatMap((part, i) => reach(part, [...after, ...path.parts.slice(0, i).map(toSparql)]));
    case '?':
      return reach(path.part, after);
    default:
      return [...reach(path.part, after), ...reach(path.part, [...after, toSparql({ ...path, type: '+' })])];
  }
}

function toValues({ path, isList, mayBeList }: Property): string[] {
  const [direct, members] = [toSparql(path), `${toSparql(path)}/<${RDF_REST}>*/<${RDF_FIRST}>`];
  return isList ? [members] : mayBeList ? [direct, members] : [direct];
}

const anyOf = (paths: string[]): string => `(${distinct(paths).join('|')})`;

function tooManyBranches({ shapes, maxDepth }: ShapedEntity): OrchestratorError {
  return new OrchestratorError(
    'shape_invalid',
    `To a depth of ${maxDepth}, these shapes need a CONSTRUCT of over ${MAX_BRANCHES} branches.`,
    "Lower the entity's `max_depth`, or give it a `construct` that follows only the links you need.",
    { file: shapes.graph.files[0] },
  );
}
