import { OrchestratorError } from '../errors.js';
import { splitIri } from '../rdf/iri.js';
import type { Shapes } from '../shapes/shapes.js';
import type { Store } from '../sparql/store.js';
import { excerpt, suggest } from '../util/text.js';
import { type ClassCount, countClass, onlyBlankNodes } from './classes.js';
import type { Prefixes } from './prefixes.js';
import { rankClasses } from './rank.js';

const MOST_NAMED = 15;

/** A class as the user is shown it. */
export interface Offer extends ClassCount {
  name: string;
  /** The name of the class that it is mostly a part of. */
  partOf?: string;
}

/** Settles which classes to index. With shapes, these must be among their targets. */
export class ClassChoice {
  constructor(
    private readonly store: Store,
    private readonly classes: ClassCount[],
    private readonly prefixes: Prefixes,
    private readonly shapes?: Shapes,
  ) {}

  /** The classes that can be indexed, the proposed one first. */
  async offers(): Promise<Offer[]> {
    const named = this.classes.filter(({ instances }) => instances > 0);
    const eligible = named.filter(({ iri }) => this.hasShape(iri));
    if (eligible.length === 0) throw this.untargeted(`any class of the data (${this.list(named).join(', ')})`);
    return (await rankClasses(this.store, eligible)).map(({ partOf, ...one }) => ({
      ...one,
      name: this.prefixes.write(one.iri),
      partOf: partOf && this.prefixes.write(partOf),
    }));
  }

  /** The class that a full IRI, a prefixed name or a local name stands for. */
  async find(name: string): Promise<ClassCount> {
    const found = await this.lookUp(name);
    const written = this.prefixes.write(found.iri);
    if (found.instances === 0) throw onlyBlankNodes(written);
    if (!this.hasShape(found.iri)) throw this.untargeted(written);
    return found;
  }

  private async lookUp(name: string): Promise<ClassCount> {
    const iri = this.prefixes.read(name);
    const exact = this.classes.find((one) => one.iri === iri) ?? (await countClass(this.store, iri));
    if (exact) return exact;
    const withLocal = (fold: (text: string) => string): ClassCount[] =>
      this.classes.filter((one) => fold(splitIri(one.iri).local) === fold(name));
    const spelled = withLocal((text) => text);
    const matches = spelled.length > 0 ? spelled : withLocal((text) => text.toLowerCase());
    const [only, other] = matches;
    if (only && !other) return only;
    if (other) {
      const remedy = `Give one of: ${this.list(matches).join(', ')}.`;
      throw new OrchestratorError('request_invalid', `Several classes are named "${name}".`, remedy);
    }
    const remedy = suggest(name, this.list(this.classes), 'largest classes');
    throw new OrchestratorError('not_found', `The data has no instance of "${excerpt(name, 200)}".`, remedy);
  }

  private hasShape(iri: string): boolean {
    return !this.shapes || this.shapes.shapesOfClass(iri).length > 0;
  }

  private list(classes: { iri: string }[]): string[] {
    return classes.slice(0, MOST_NAMED).map(({ iri }) => this.prefixes.write(iri));
  }

  private untargeted(what: string): OrchestratorError {
    const targets = (this.shapes?.classes ?? []).filter((iri) => this.hasShape(iri)).map((iri) => ({ iri }));
    const known = targets.length > 0 ? ` Their targets include ${this.list(targets).join(', ')}.` : '';
    return new OrchestratorError(
      'shape_invalid',
      `No shape targets ${what}.`,
      `Add sh:targetClass to the shapes, or leave out --shapes to have them inferred.${known}`,
      { file: this.shapes?.graph.files[0] },
    );
  }
}
