import { OrchestratorError } from '../errors.js';
import { RDF_FIRST, RDF_REST, RDF_TYPE, RDFS } from '../rdf/vocabulary.js';
import { distinct, getOrAdd } from '../util/collections.js';
import { pathsOf } from './adjustments.js';
import type { Field, Position } from './field.js';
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
  /** Only for a blank node, which no lookup can name. */
  ofBlanks: Reach[];
  lists: string[];
  links: Map<Fetch, string[]>;
}

/**
 * The CONSTRUCT that fetches what the shapes can show. `root` is the text for the URI. Each node is asked only for the
 * properties of its own shapes, since another shape's property may be a list of everything in the catalogue.
 * With `forValidation` it adds what `sh:class` looks at: superclasses, and the types of nodes past the last level.
 */
export function defaultConstruct(entity: ShapedEntity, top: Position, root: string, forValidation: boolean): string {
  return writeConstruct(planFetches(entity, top, forValidation), root, () => tooManyBranches(entity));
}

/** The same with all triples of each node and of the blank nodes next to it, to show what the shapes leave out. */
export function wholeConstruct(entity: ShapedEntity, top: Position, root: string): string {
  return writeConstruct(planFetches(entity, top, false), root, () => tooManyBranches(entity), true);
}

/** The CONSTRUCT that fetches the triples on some paths from `root`. */
export function pathsConstruct(paths: Path[], root: string): string {
  const triples = stepsOn(paths).map(({ after, step }, n) => {
    const from = after.length > 0 ? `?s${n}` : root;
    const copied = copyOf(step, from, n);
    return { copied, branch: `${after.length > 0 ? `${root} ${after.join('/')} ${from} . ` : ''}${copied}` };
  });
  return printConstruct(triples);
}

interface Copy {
  copied: string;
  branch: string;
}

function printConstruct(copies: Copy[]): string {
  const template = copies.map(({ copied }) => `  ${copied} .`).join('\n');
  return `CONSTRUCT {\n${template}\n} WHERE {\n${copies.map(({ branch }) => `  { ${branch} }`).join('\n  UNION\n')}\n}\n`;
}

function copyOf({ predicate, isInverse }: Step, from: string, n: number): string {
  return isInverse ? `?o${n} <${predicate}> ${from}` : `${from} <${predicate}> ?o${n}`;
}

function writeConstruct(top: Fetch, root: string, tooMany: () => OrchestratorError, isWhole = false): string {
  const copies: Copy[] = [];

  function write({ steps, ofBlanks, lists, links }: Fetch, node: string, route: string, depth: number): void {
    /** Copies the triples around the nodes that `path` leads to from this one. */
    const copy = (path: string, triple: (from: string, n: number) => string, test?: (n: number) => string): void => {
      const n = copies.length;
      if (n === MAX_BRANCHES * (isWhole ? 2 : 1)) throw tooMany();
      const copied = triple(path ? `?s${n}` : node, n);
      const filter = test ? ` FILTER(${test(n)})` : '';
      copies.push({ copied, branch: `${route}${path && `${node} ${path} ?s${n} . `}${copied}${filter}` });
    };
    const outgoing = (from: string, n: number): string => `${from} ?p${n} ?o${n}`;
    const among = (predicates: string[]) => (n: number) =>
      `?p${n} IN (${predicates.map((one) => `<${one}>`).join(', ')})`;
    const copyStep = ({ after, step }: Reach, test?: () => string): void =>
      copy(after.join('/'), (from, n) => copyOf(step, from, n), test);
    const own = steps.filter(({ after, step }) => after.length === 0 && !step.isInverse);
    // The root comes whole, so that the report can say what the shapes left out.
    copy(
      '',
      outgoing,
      depth === 0 || isWhole ? undefined : among(distinct([RDF_TYPE, ...own.map(({ step }) => step.predicate)])),
    );
    if (isWhole) copy('?link', outgoing, (n) => `isBlank(?s${n})`);
    for (const one of steps) if (!own.includes(one)) copyStep(one);
    for (const one of ofBlanks) copyStep(one, () => `isBlank(${node})`);
    if (lists.length > 0) copy(`${anyOf(lists)}/<${RDF_REST}>*`, outgoing, among([RDF_FIRST, RDF_REST]));
    const next = `?n${depth + 1}`;
    for (const [child, paths] of links) write(child, next, `${route}${node} ${anyOf(paths)} ${next} . `, depth + 1);
  }

  write(top, root, '', 0);
  return printConstruct(copies);
}

function planFetches({ name, root, maxDepth }: ShapedEntity, top: Position, forValidation: boolean): Fetch {
  const byShapes = new Map<Position | undefined, Map<string, Fetch>>();
  const byContent = new Map<string, Fetch>();
  const plan = (candidates: Candidate[], depth: number, needsClasses: boolean, position?: Position): Fetch => {
    const named = position?.adjustment && position;
    const known = getOrAdd(byShapes, named, () => new Map<string, Fetch>());
    return getOrAdd(known, `${depth} ${needsClasses} ${candidates.map(({ shape }) => shape.id)}`, () => {
      const fieldOf = ({ path }: Property): Field | undefined =>
        named?.fields.find((field) => toSparql(field.path) === toSparql(path));
      // Validation needs what the document does not show, too.
      const isDropped = (property: Property): boolean =>
        named !== undefined &&
        !forValidation &&
        (fieldOf(property)?.adjustment?.droppedBy.has(name) ?? !fieldOf(property));
      const shapes = depth > maxDepth ? [] : distinct(candidates.map(({ shape }) => shape));
      const properties = shapes.flatMap((shape) => shape.properties).filter((property) => !isDropped(property));
      const paths = [...properties.map(({ path }) => path), ...(needsClasses ? [CLASS_HIERARCHY] : [])];
      const steps = stepsOn(paths);
      const ofBlanks = stepsOn([...paths, ...pathsOf(named?.adjustment?.lookup)]).slice(steps.length);
      const lists = properties.filter(({ isList, mayBeList }) => isList || mayBeList).map(({ path }) => toSparql(path));
      const links = new Map<Fetch, string[]>();
      for (const property of properties) {
        const field = fieldOf(property);
        const hasNodes =
          (property.candidates.length > 0 || property.form.kind === 'node') && (forValidation || !field?.form.isCast);
        const mayBeBlank = field?.adjustment?.lookup && property.form.kind !== 'iri';
        if (!mayBeBlank && !(hasNodes && depth < maxDepth + Number(forValidation))) continue;
        const child = plan(property.candidates, depth + 1, forValidation, field?.child);
        getOrAdd(links, child, () => []).push(...toValues(property));
      }
      const content = JSON.stringify([steps, ofBlanks, lists, [...links].map(([{ id }, via]) => [id, via])]);
      return getOrAdd(byContent, content, () => ({ id: byContent.size, steps, ofBlanks, lists, links }));
    });
  };
  return plan(root, 0, false, top);
}

function stepsOn(paths: Path[]): Reach[] {
  return [...new Map(paths.flatMap((path) => reach(path, [])).map((one) => [JSON.stringify(one), one])).values()];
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
