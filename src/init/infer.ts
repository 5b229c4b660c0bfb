import type { Literal } from 'n3';
import { isIri, splitIri } from '../rdf/iri.js';
import { datatypeOf, familyOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF_FIRST, RDF_LANG_STRING, RDF_REST, SH, XSD_STRING } from '../rdf/vocabulary.js';
import type { Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';
import type { Part } from './parts.js';
import type { Prefixes } from './prefixes.js';
import type { Sample } from './sample.js';
import type { Usage } from './usage.js';

const SHAPE = 'urn:shape:';
/** If none of this many nodes has a second value, then very likely under 3% of all do. */
const EVIDENCE = 100;
const HEADER = `# Inferred from a sample of the data, and yours to edit. Shapes are an allow-list: every
# property below is indexed, and shown to whoever can search. Remove those that must not be public.`;

export interface SampledClass {
  iri: string;
  sample: Sample;
  /** The instances and their parts by depth, unless the user has shapes. */
  parts?: Part[];
}

/** Writes a shape for each class, and one for each kind of part that its instances have. */
class Inference {
  private readonly shapes = new Map<string, string>();

  constructor(
    private readonly prefixes: Prefixes,
    private readonly classes: SampledClass[],
  ) {}

  text(): string {
    this.prefixes.write(`${SH}NodeShape`);
    for (const { iri, sample, parts: [root] = [] } of this.classes)
      if (root) this.shape(splitIri(iri).local, sample, root, iri);
    return `${[HEADER, this.prefixes.declarations.join('\n'), ...this.shapes.values()].join('\n\n')}\n`;
  }

  private name(iri: string): string {
    return this.prefixes.abbreviate(iri);
  }

  /** Gives the shape's name. */
  private shape(wanted: string, sample: Sample, { properties }: Part, target?: string): string {
    const stem = wanted.replace(/[^\p{L}\p{M}\p{N}]/gu, '_');
    let local = stem;
    for (let n = 2; this.shapes.has(local); n++) local = stem + n;
    // Holds its place above the shapes of its parts.
    this.shapes.set(local, '');
    const sorted = properties.toSorted(
      ({ step: a }, { step: b }) =>
        Number(a.isInverse) - Number(b.isInverse) || compareText(this.name(a.predicate), this.name(b.predicate)),
    );
    const lines = sorted.map(({ step, usage, part: below }) => {
      const part = below && this.shape(`${local}_${splitIri(step.predicate).local}`, sample, below);
      const constraints = [`sh:path ${this.path(step, usage)}`, ...this.range(usage, part), ...count(sample, usage)];
      return `sh:property [ ${constraints.join(' ; ')} ]`;
    });
    const name = this.name(SHAPE + local);
    const head = [`${name} a sh:NodeShape`, ...(target ? [`sh:targetClass ${this.name(target)}`] : [])];
    this.shapes.set(local, `${[...head, ...lines].join(' ;\n  ')} .`);
    return name;
  }

  private path({ predicate, isInverse }: Step, { isList }: Usage): string {
    const name = this.name(predicate);
    if (isInverse) return `[ sh:inversePath ${name} ]`;
    return isList ? `( ${name} [ sh:zeroOrMorePath ${this.name(RDF_REST)} ] ${this.name(RDF_FIRST)} )` : name;
  }

  private range({ values, literals, isList, hasLists }: Usage, part: string | undefined): string[] {
    if (part)
      return [literals.length > 0 ? `sh:or ( [ sh:node ${part} ] [ sh:nodeKind sh:Literal ] )` : `sh:node ${part}`];
    // The generated CONSTRUCT looks for lists behind a property with no constraint, at a cost in every document.
    if (values.length === 0 || (hasLists && !isList)) return [];
    if (literals.length === values.length) return [this.datatypes(literals)];
    const hasBlanks = values.some(({ termType }) => termType === 'BlankNode');
    if (literals.length > 0) return hasBlanks ? [] : ['sh:nodeKind sh:IRIOrLiteral'];
    return [`sh:nodeKind sh:${hasBlanks ? 'BlankNodeOrIRI' : 'IRI'}`];
  }

  private datatypes(literals: Literal[]): string {
    const datatypes = distinct(literals.map(datatypeOf)).sort(compareText);
    const kindOf = (datatype: string): string =>
      datatype === RDF_LANG_STRING
        ? XSD_STRING
        : (familyOf(datatype)?.replace(/integer|double/, 'decimal') ?? datatype);
    if (distinct(datatypes.map(kindOf)).length > 1 || !datatypes.every(isIri)) return 'sh:nodeKind sh:Literal';
    const each = datatypes.map((datatype) => `sh:datatype ${this.name(datatype)}`);
    return each.length === 1 ? each.join() : `sh:or ( ${each.map((one) => `[ ${one} ]`).join(' ')} )`;
  }
}

/** A list that turns out to be needless costs nothing, while a wrong limit gives warnings and two JSON forms. */
function count({ isWhole }: Sample, { byNode, values, literals, isList }: Usage): string[] {
  if (isList || (!isWhole && byNode.length < EVIDENCE)) return [];
  if (!literals.some(({ language }) => language))
    return byNode.every(({ length }) => length === 1) ? ['sh:maxCount 1'] : [];
  const isText = literals.length === values.length && literals.every((one) => one.language || isPlain(one));
  const isUnique = (terms: Term[]): boolean =>
    distinct(terms.map((term) => (term as Literal).language.replace(/-.*/, ''))).length === terms.length;
  return isText && byNode.every(isUnique) ? ['sh:uniqueLang true'] : [];
}

const isPlain = (literal: Literal): boolean => datatypeOf(literal) === XSD_STRING;

/** SHACL shapes in Turtle that the samples fit. */
export function inferShapes(classes: SampledClass[], prefixes: Prefixes): string {
  return new Inference(prefixes, classes).text();
}
