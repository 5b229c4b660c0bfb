import type { Term } from '../rdf/terms.js';
import type { Form } from './form.js';
import type { Path } from './path.js';

/** All that one or more SHACL node shapes say of the same node. */
export interface NodeShape {
  /** Unique among the shapes of one process. */
  readonly id: number;
  readonly terms: readonly Term[];
  /** One for each distinct path. Read on first use, since shapes refer to each other. */
  readonly properties: readonly Property[];
}

export interface Property extends Range {
  path: Path;
  /** One value, or in a language map one for each language. */
  isSingle: boolean;
  /** The path leads to an RDF list, and the range is that of its members. */
  isList: boolean;
}

/** What shapes say of the values of a property. */
export interface Range {
  form: Form;
  languages: string[];
  candidates: Candidate[];
  /** Nothing is said that rules out an RDF list. */
  mayBeList: boolean;
}

/** A shape that a node takes: always, or if it has one of some types. */
export interface Candidate {
  shape: NodeShape;
  types?: ReadonlySet<string>;
}
