import { hasCode } from '../errors.js';
import { isIri, splitIri } from '../rdf/iri.js';
import { SH, USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { defaultConstruct } from '../shapes/default-construct.js';
import { buildModel, type FieldModel } from '../shapes/model.js';
import { chooseRoot } from '../shapes/root.js';
import type { Shapes } from '../shapes/shapes.js';
import type { SampledClass } from './infer.js';
import { Prefixes } from './prefixes.js';
import { type Proposal, propose } from './propose.js';

/** That of an entity with a generated CONSTRUCT. */
const DEFAULT_DEPTH = 2;
const LONGEST_NAME = 60;

/** All that the configuration says of one class. */
export interface PlannedEntity extends Proposal {
  name: string;
  /** The root shape's name, where its targets are just the instances of the class. */
  shape?: string;
  /** Otherwise, the text of a SELECT. */
  select?: string;
}

/** A word that any search server takes in the name of an index, and any system in that of a file. */
export function slug(text: string): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return (words ?? []).join('-').slice(0, LONGEST_NAME);
}

export function entityName(iri: string, taken: string[]): string {
  const stem = slug(splitIri(iri).local) || 'entity';
  let name = stem;
  for (let n = 2; taken.includes(name); n++) name = `${stem}-${n}`;
  return name;
}

function ownShape(shapes: Shapes, iri: string): string | undefined {
  const [shape, other] = shapes.shapesOfClass(iri);
  // A relative IRI would tie the configuration to the place of the file.
  if (!shape || other || !isIri(shape.id) || shape.id.startsWith('file:')) return undefined;
  const targetsMore = ['Node', 'SubjectsOf', 'ObjectsOf'].some(
    (kind) => shapes.graph.objects(shape, `${SH}target${kind}`).length > 0,
  );
  return !targetsMore && shapes.classesTargetedBy(shape).join() === iri ? shape.id : undefined;
}

/** The deepest model that a CONSTRUCT can be generated for. */
function modelOf(name: string, shapes: Shapes, iri: string): FieldModel {
  const root = chooseRoot(shapes, { classes: [iri], place: {} });
  for (let maxDepth = DEFAULT_DEPTH; ; maxDepth--) {
    try {
      const entity = { name, shapes, root, maxDepth };
      const model = buildModel([entity]);
      defaultConstruct(entity, model.root, '?uri', false);
      return model;
    } catch (error) {
      if (maxDepth === 0 || !hasCode(error, 'shape_invalid')) throw error;
    }
  }
}

export function planEntity(name: string, { iri, sample }: SampledClass, shapes: Shapes): PlannedEntity {
  const declared = [...shapes.graph.prefixes];
  const model = modelOf(name, shapes, iri);
  const usual = Object.entries(USUAL_PREFIXES).filter(([prefix]) => !shapes.graph.prefixes.has(prefix));
  const proposal = propose(sample, model, new Prefixes([...usual, ...declared]));
  const shape = ownShape(shapes, iri);
  return {
    ...proposal,
    name,
    maxDepth: proposal.maxDepth ?? (model.maxDepth < DEFAULT_DEPTH ? model.maxDepth : undefined),
    ...(shape ? { shape: new Prefixes(declared).write(shape) } : { select: `SELECT ?uri { ?uri a <${iri}> }\n` }),
  };
}
