import { datatypeOf, familyOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { XSD } from '../rdf/vocabulary.js';

/** What is left of a datatype beyond its base type, as a constraint. */
export const BOUNDS: Readonly<Record<string, ['minInclusive' | 'maxInclusive', number]>> = {
  [`${XSD}positiveInteger`]: ['minInclusive', 1],
  [`${XSD}nonNegativeInteger`]: ['minInclusive', 0],
  [`${XSD}nonPositiveInteger`]: ['maxInclusive', 0],
  [`${XSD}negativeInteger`]: ['maxInclusive', -1],
};

/** Stores give `xsd:int` and the like as `xsd:integer`, so shapes and data are both compared in such base types. */
export function baseType(datatype: string): string {
  if (familyOf(datatype) === 'integer') return `${XSD}integer`;
  return datatype === `${XSD}dateTimeStamp` ? `${XSD}dateTime` : datatype;
}

/** Equal for terms that are equal in their base types. */
export function baseId(term: Term): string {
  return term.termType === 'Literal' && !term.language ? `"${term.value}"^^${baseType(datatypeOf(term))}` : term.id;
}
