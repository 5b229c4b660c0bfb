import type { Term } from '../rdf/terms.js';
import { type Field, holdsObjects, type Position } from '../shapes/field.js';
import { type Path, type Step, toSparql } from '../shapes/path.js';
import { NEARLY_ALL } from './forms.js';
import { stepsToParents } from './hierarchy.js';
import { labelPaths } from './labels.js';
import type { Sample } from './sample.js';
import { Usage } from './usage.js';

/** A field of the model, with what the sample holds for it. */
export interface Observed {
  /** Its dotted path. */
  key: string;
  field: Field;
  usage: Usage;
  parent?: Observed;
  depth: number;
  /** About the share of the documents that have it. */
  reach: number;
  /** The ways from its values to their labels and their parents. */
  labels: Path[];
  parents: Step[];
}

export const canLookUp = ({ field }: Observed): boolean => holdsObjects(field) || field.form.kind === 'iri';

/** The IRIs decide whether there is a label: a literal is its own, and a blank node may go without. */
function labelsOf(sample: Sample, { values, described }: Usage): Path[] {
  // Each use counts, since a label matters more on a value that is common.
  const uses = values.filter((term) => term.termType === 'NamedNode' && sample.knows(term));
  const ofIris = labelPaths(sample.graph, uses);
  const blanks = ofIris.length > 0 ? described.filter(({ termType }) => termType === 'BlankNode') : [];
  return [...new Map([...ofIris, ...labelPaths(sample.graph, blanks)].map((path) => [toSparql(path), path])).values()];
}

/** Most links of a field may lead to nothing that the data describes, as download addresses do. */
function describedShare({ values, known, described }: Usage): number {
  const usesOf = (terms: readonly Term[]): number => {
    const ids = new Set(terms.map(({ id }) => id));
    return values.filter(({ id }) => ids.has(id)).length;
  };
  return usesOf(described) / usesOf(known);
}

/** Every field that the shapes give the sample's documents, each before those below it. */
export function observe(sample: Sample, root: Position, maxDepth: number): Observed[] {
  const visit = (position: Position, nodes: readonly Term[], parent?: Observed): Observed[] =>
    position.fields.flatMap((field) => {
      const usage = new Usage(sample, nodes, field.path);
      const depth = parent ? parent.depth + 1 : 0;
      const named = usage.known.filter(({ termType }) => termType === 'NamedNode');
      const isLink = usage.literals.length < NEARLY_ALL * usage.values.length;
      const observed: Observed = {
        key: parent ? `${parent.key}.${field.key}` : field.key,
        field,
        usage,
        parent,
        depth,
        reach: usage.coverage * (parent ? parent.reach * describedShare(parent.usage) : 1),
        labels: isLink ? labelsOf(sample, usage) : [],
        parents: isLink ? stepsToParents(sample.graph, named) : [],
      };
      const { child } = field;
      const goesOn = child && depth < maxDepth && usage.described.length > 0;
      return [observed, ...(goesOn ? visit(child, usage.described, observed) : [])];
    });
  return visit(root, sample.roots);
}
