import { splitIri } from '../rdf/iri.js';
import { distinct } from '../util/collections.js';
import type { PlannedEntity } from './entity.js';
import type { SampledClass } from './infer.js';

const MOST_NAMED = 10;

function some(names: string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** A note for each way in which an entity's documents may show less than the data has. */
export function gapNotes({ name, tooDeep }: PlannedEntity, { sample, parts }: SampledClass): string[] {
  const cut = (parts ?? []).flatMap(({ path, properties }) =>
    properties
      .filter(({ isCut }) => isCut)
      .map(({ step }) => [...path, step].map(({ predicate }) => splitIri(predicate).local).join('.')),
  );
  const rare = sample.hasEveryProperty ? 'few of its parts' : 'few instances or parts';
  return [
    cut.length > 0 &&
      `The shapes do not follow ${some(distinct(cut))}. To show what lies there, add sh:node and, if need be, raise \`max_depth\`.`,
    tooDeep.length > 0 && `What lies below ${some(tooDeep)} is past \`max_depth\`. Raise it to show that.`,
    sample.quoting.length > 0 &&
      `Quoted triples cannot be indexed, so those of ${some(sample.quoting.map((iri) => `<${iri}>`))} are left out.`,
    parts && !sample.isWhole && `Not all the data was read, so the shapes may lack a property that only ${rare} have.`,
  ].flatMap((note) => (note ? `${name}: ${note}` : []));
}
