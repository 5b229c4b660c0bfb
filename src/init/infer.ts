import type { Literal } from 'n3';
import { isIri, splitIri } from '../rdf/iri.js';
import { datatypeOf, familyOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF_FIRST, RDF_LANG_STRING, RDF_REST, RDF_TYPE, SH, XSD_STRING } from '../rdf/vocabulary.js';
import type { Step } from '../shapes/path.js';
import { compareText, distinct } from '../util/collections.js';
import { DOWNWARD, leadsUp, stepsToParents } from './hierarchy.js';
import { labelPaths, namingRank } from './labels.js';
import type { Prefixes } from './prefixes.js';
import type { Sample } from './sample.js';
import { Usage } from './usage.js';

const SHAPE = 'urn:shape:';
const MAX_DEPTH = 2;
/** If none of this many nodes has a second value, then very likely under 3% of all do. */
const EVIDENCE = 100;
/** Values are shared if fewer than this share of them are distinct. */
const UNSHARED = 0.9;
const HEADER = `# Inferred from a sample of the data, and yours to edit. Shapes are an allow-list: every
# property below is indexed, and shown to whoever can search. Remove those that must not be public.`;

export interface SampledClass {
  iri: string;
  sample: Sample;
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
    for (const { iri, sample } of this.classes) this.shape(splitIri(iri).local, sample, sample.roots, 0, iri);
    return `${[HEADER, this.prefixes.declarations.join('\n'), ...this.shapes.values()].join('\n\n')}\n`;
  }

  private name(iri: string): string {
    return this.prefixes.abbreviate(iri);
  }

  /** Gives the shape's name. */
  private shape(wanted: string, sample: Sample, nodes: readonly Term[], depth: number, target?: string): string {
    const stem = wanted.replace(/\W/g, '_');
    let local = stem;
    for (let n = 2; this.shapes.has(local); n++) local = stem + n;
    // Holds its place above the shapes of its parts.
    this.shapes.set(local, '');
    const { graph } = sample;
    const steps = distinct(nodes.flatMap((node) => [...graph.predicates(node)]))
      .filter((predicate) => predicate !== RDF_TYPE)
      .sort((a, b) => compareText(this.name(a), this.name(b)))
      .map((predicate): Step => ({ type: 'step', predicate, isInverse: false }));
    // Where only parents name their children, a document needs the link the other way round to find its place.
    if (target) steps.push(...stepsToParents(graph, nodes).filter(({ isInverse }) => isInverse));
    const lines = steps.map((step) => {
      const usage = new Usage(sample, nodes, step);
      const part =
        depth < MAX_DEPTH && this.holdsParts(sample, step, usage)
          ? this.shape(`${local}_${splitIri(step.predicate).local}`, sample, usage.described, depth + 1)
          : undefined;
      const constraints = [`sh:path ${this.path(step, usage)}`, ...this.range(usage, part), ...count(sample, usage)];
      return `sh:property [ ${constraints.join(' ; ')} ]`;
    });
    const name = this.name(SHAPE + local);
    const head = [`${name} a sh:NodeShape`, ...(target ? [`sh:targetClass ${this.name(target)}`] : [])];
    this.shapes.set(local, `${[...head, ...lines].join(' ;\n  ')} .`);
    return name;
  }

  /** A part is shown whole. Anything else is a link, which `fields:` gives a label. */
  private holdsParts({ graph }: Sample, step: Step, usage: Usage): boolean {
    const { described, known, values, frequencies } = usage;
    if (described.length === 0 || leadsUp(step)) return false;
    const named = described.filter(({ termType }) => termType === 'NamedNode');
    if (named.length * 2 < described.length) return true;
    const isRoot = (node: Term): boolean =>
      graph.objects(node, RDF_TYPE).some(({ id }) => this.classes.some(({ iri }) => iri === id));
    if (named.length * 2 < known.length || named.filter(isRoot).length * 2 > named.length) return false;
    if (labelPaths(graph, named).length === 0) return stepsToParents(graph, named).length === 0;
    const isOwn = (predicate: string): boolean =>
      predicate !== RDF_TYPE && namingRank(predicate) === Infinity && !DOWNWARD.includes(predicate);
    const hasMore = named.some((node) => [...graph.predicates(node)].some(isOwn));
    return hasMore && frequencies.length >= UNSHARED * values.length && stepsToParents(graph, named).length === 0;
  }

  private path({ predicate, isInverse }: Step, { isList }: Usage): string {
    const name = this.name(predicate);
    if (isInverse) return `[ sh:inversePath ${name} ]`;
    return isList ? `( ${name} [ sh:zeroOrMorePath ${this.name(RDF_REST)} ] ${this.name(RDF_FIRST)} )` : name;
  }

  private range({ values, literals }: Usage, part: string | undefined): string[] {
    if (values.length === 0) return [];
    if (literals.length === values.length) return [this.datatypes(literals)];
    if (literals.length > 0) return part ? [`sh:or ( [ sh:node ${part} ] [ sh:nodeKind sh:Literal ] )`] : [];
    if (part) return [`sh:node ${part}`];
    return [`sh:nodeKind sh:${values.every(({ termType }) => termType === 'NamedNode') ? 'IRI' : 'BlankNodeOrIRI'}`];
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
