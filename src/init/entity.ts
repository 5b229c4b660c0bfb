import { hasCode } from '../errors.js';
import { isIri, splitIri } from '../rdf/iri.js';
import { SH, USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { defaultConstruct } from '../shapes/default-construct.js';
import { buildModel, type FieldModel } from '../shapes/model.js';
import { chooseRoot } from '../shapes/root.js';
import type { Shapes } from '../shapes/shapes.js';
import type { SampledClass } from './infer.js';
import { DEFAULT_DEPTH } from './parts.js';
import { Prefixes } from './prefixes.js';
import { type Proposal, propose } from './propose.js';

/** In bytes, as the limits on the names of indices and files are. */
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
    // In other scripts a mark is a vowel, or makes another letter.
    .replace(/(?<=\p{Script=Latin})\p{M}+/gu, '')
    .normalize('NFC')
    .replace(/([\p{Ll}\d])(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  const whole = (words ?? []).join('-');
  return whole.slice(0, new TextEncoder().encodeInto(whole, new Uint8Array(LONGEST_NAME)).read);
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
function modelOf(name: string, shapes: Shapes, iri: string, deepest: number): FieldModel {
  const root = chooseRoot(shapes, { classes: [iri], place: {} });
  for (let maxDepth = deepest; ; maxDepth--) {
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

export function planEntity(name: string, { iri, sample, parts }: SampledClass, shapes: Shapes): PlannedEntity {
  const declared = [...shapes.graph.prefixes];
  const model = modelOf(name, shapes, iri, Math.max(DEFAULT_DEPTH, parts?.at(-1)?.path.length ?? 0));
  const usual = Object.entries(USUAL_PREFIXES).filter(([prefix]) => !shapes.graph.prefixes.has(prefix));
  const proposal = propose(sample, model, new Prefixes([...usual, ...declared]));
  const shape = ownShape(shapes, iri);
  return {
    ...proposal,
    name,
    maxDepth: proposal.maxDepth ?? (model.maxDepth !== DEFAULT_DEPTH ? model.maxDepth : undefined),
    ...(shape ? { shape: new Prefixes(declared).write(shape) } : { select: `SELECT ?uri { ?uri a <${iri}> }\n` }),
  };
}
