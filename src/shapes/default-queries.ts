import { isIri } from '../rdf/iri.js';
import { RDF_FIRST, RDF_REST, RDF_TYPE, RDFS, SH } from '../rdf/vocabulary.js';
import { distinct } from '../util/collections.js';
import type { ShapedEntity } from './model.js';
import type { Property } from './node-shape.js';
import { type Path, type Step, toSparql } from './path.js';

/** The SELECT of the root shape's targets, if it has any. */
export function defaultSelect({ shapes, root }: ShapedEntity, name: string): string | undefined {
  const key = `?${name}`;
  const branches = root
    .flatMap(({ shape }) => shape.terms)
    .flatMap((shape) => {
      const targets = (kind: string): string[] =>
        shapes.graph
          .objects(shape, SH + kind)
          .map(({ id }) => id)
          .filter(isIri);
      const classes = shapes
        .classesTargetedBy(shape)
        .flatMap((one) => [...shapes.subclassesOf(one)])
        .filter(isIri);
      return [
        ...classes.flatMap((one) => [
          `${key} a <${one}>`,
          `${key} a ?subclass . ?subclass <${RDFS}subClassOf>+ <${one}>`,
        ]),
        ...targets('targetSubjectsOf').map((predicate) => `${key} <${predicate}> ?other`),
        ...targets('targetObjectsOf').map((predicate) => `?other <${predicate}> ${key}`),
        ...targets('targetNode').map((node) => `VALUES ${key} { <${node}> }`),
      ];
    });
  return branches.length > 0 ? `SELECT ${key} WHERE {\n${union(distinct(branches))}\n}\n` : undefined;
}

/**
 * The CONSTRUCT that fetches what the shapes can show, level by level. `root` is the text for the URI.
 * With `forValidation` it adds the types of the nodes past the last level, which `sh:class` looks at.
 */
export function defaultConstruct(entity: ShapedEntity, root: string, forValidation: boolean): string {
  const template: string[] = [];
  const branches: string[] = [];
  let route = '';
  let node = root;
  /** Copies the triples around the nodes that `path` leads to from the present level. */
  const copy = (path: string, triple: (from: string, n: number) => string, predicates?: string[]): void => {
    const n = branches.length;
    const copied = triple(path ? `?s${n}` : node, n);
    const filter = predicates ? ` FILTER(?p${n} IN (${predicates.map((one) => `<${one}>`).join(', ')}))` : '';
    template.push(`  ${copied} .`);
    branches.push(`${route}${path && `${node} ${path} ?s${n} . `}${copied}${filter}`);
  };
  const outgoing = (from: string, n: number): string => `${from} ?p${n} ?o${n}`;

  let shapes = distinct(entity.root.map(({ shape }) => shape));
  for (let depth = 0; depth <= entity.maxDepth + Number(forValidation); depth++) {
    const properties = depth > entity.maxDepth ? [] : shapes.flatMap((shape) => shape.properties);
    const steps = [
      ...new Map(properties.flatMap(({ path }) => reach(path, [])).map((one) => [JSON.stringify(one), one])).values(),
    ];
    const own = steps.filter(({ after, step }) => after.length === 0 && !step.isInverse);
    // The root comes whole, so that the report can say what the shapes left out.
    copy('', outgoing, depth === 0 ? undefined : distinct([RDF_TYPE, ...own.map(({ step }) => step.predicate)]));
    for (const { after, step } of steps.filter((one) => !own.includes(one))) {
      const predicate = `<${step.predicate}>`;
      copy(after.join('/'), (from, n) =>
        step.isInverse ? `?o${n} ${predicate} ${from}` : `${from} ${predicate} ?o${n}`,
      );
    }
    const lists = properties.filter(({ isList, mayBeList }) => isList || mayBeList).map(({ path }) => toSparql(path));
    if (lists.length > 0) copy(`${anyOf(lists)}/<${RDF_REST}>*`, outgoing, [RDF_FIRST, RDF_REST]);

    const links = properties.filter(({ candidates }) => candidates.length > 0);
    if (links.length === 0) break;
    route += `${node} ${anyOf(links.map(toValues))} ?n${depth + 1} . `;
    node = `?n${depth + 1}`;
    shapes = distinct(links.flatMap(({ candidates }) => candidates.map(({ shape }) => shape)));
  }
  return `CONSTRUCT {\n${template.join('\n')}\n} WHERE {\n${union(branches)}\n}\n`;
}

/** Each step of a path, with the paths that lead up to it. */
function reach(path: Path, after: string[]): { after: string[]; step: Step }[] {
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

const toValues = ({ path, isList }: Property): string =>
  toSparql(path) + (isList ? `/<${RDF_REST}>*/<${RDF_FIRST}>` : '');
const anyOf = (paths: string[]): string => `(${distinct(paths).join('|')})`;
const union = (branches: string[]): string => branches.map((branch) => `  { ${branch} }`).join('\n  UNION\n');
