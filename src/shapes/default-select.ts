import { isIri } from '../rdf/iri.js';
import { RDFS, SH } from '../rdf/vocabulary.js';
import { distinct } from '../util/collections.js';
import type { ShapedEntity } from './model.js';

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
  const groups = distinct(branches).map((branch) => `  { ${branch} }`);
  return groups.length > 0 ? `SELECT ${key} WHERE {\n${groups.join('\n  UNION\n')}\n}\n` : undefined;
}
