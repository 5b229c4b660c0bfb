import { DataFactory } from 'n3';
import { distinctTerms } from '../rdf/graph.js';
import type { Term } from '../rdf/terms.js';
import { OWL, RDF_TYPE, RDFS, SH } from '../rdf/vocabulary.js';
import { compareText, distinct, getOrAdd } from '../util/collections.js';
import type { ShapeSource } from './constraints.js';
import type { ShapesGraph } from './files.js';
import type { Candidate, NodeShape, Property } from './node-shape.js';
import { follow, type Path } from './path.js';
import { readProperties } from './properties.js';

const SUBCLASS_OF = `${RDFS}subClassOf`;
const superclasses = (isInverse: boolean): Path => ({
  type: '*',
  part: { type: 'step', predicate: SUBCLASS_OF, isInverse },
});
let shapeCount = 0;

/** Finds the node shapes of a shapes graph by name and by class. */
export class Shapes implements ShapeSource {
  /** For each targeted class, the shapes that target it. */
  private readonly targeting = new Map<string, Term[]>();
  private readonly merged = new Map<string, NodeShape>();

  constructor(readonly graph: ShapesGraph) {
    for (const { subject, predicate, object } of graph.triples) {
      const isClass = predicate.id === RDF_TYPE && [`${RDFS}Class`, `${OWL}Class`].includes(object.id);
      const target = predicate.id === `${SH}targetClass` ? object : isClass && this.isNodeShape(subject) && subject;
      if (!target || !this.isActive(subject)) continue;
      if (target.termType === 'Literal') {
        throw graph.error(subject, predicate.id, 'This sh:targetClass is a string.', 'Write the class as an IRI.');
      }
      if (target.termType === 'NamedNode') getOrAdd(this.targeting, target.id, () => []).push(subject);
    }
  }

  /** Every class that the shapes name. */
  get classes(): string[] {
    const named = this.graph.triples.filter(
      ({ predicate, object }) => predicate.id === `${SH}class` && object.termType === 'NamedNode',
    );
    return distinct([...this.targeting.keys(), ...named.map(({ object }) => object.id)]);
  }

  isNodeShape(term: Term): boolean {
    const has = (name: string): boolean => this.graph.objects(term, SH + name).length > 0;
    const isDeclared = this.graph.objects(term, RDF_TYPE).some(({ id }) => id === `${SH}NodeShape`);
    return !has('path') && (isDeclared || has('property') || has('targetClass'));
  }

  isActive(shape: Term): boolean {
    return !this.graph.objects(shape, `${SH}deactivated`).some(({ value }) => value === 'true');
  }

  classesTargetedBy(shape: Term): string[] {
    return [...this.targeting].filter(([, shapes]) => shapes.some(({ id }) => id === shape.id)).map(([name]) => name);
  }

  merge(parts: readonly Term[]): NodeShape {
    const terms = distinctTerms(parts).toSorted((a, b) => compareText(a.id, b.id));
    return getOrAdd(this.merged, terms.map(({ id }) => id).join(' '), () => {
      let properties: Property[] | undefined;
      const read = (): Property[] => readProperties(this, terms);
      return {
        id: shapeCount++,
        terms,
        get properties() {
          properties ??= read();
          return properties;
        },
      };
    });
  }

  shapesOfClass(name: string): Term[] {
    const classes = follow(superclasses(false), this.graph, DataFactory.namedNode(name));
    return classes.flatMap(({ id }) => this.targeting.get(id) ?? []);
  }

  subclassesOf(name: string): Set<string> {
    return new Set(follow(superclasses(true), this.graph, DataFactory.namedNode(name)).map(({ id }) => id));
  }

  byOwnTypes(): Candidate[] {
    return [...this.targeting.keys()].map((name) => ({
      shape: this.merge(this.shapesOfClass(name)),
      types: this.subclassesOf(name),
    }));
  }
}
