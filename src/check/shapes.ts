/* SHACL ignores what it does not know, so a slip in a shapes file is silent. */
import { closest } from 'fastest-levenshtein';
import { isNearNamespace } from '../rdf/namespaces.js';
import type { Triple } from '../rdf/terms.js';
import { RDF, SH, XSD } from '../rdf/vocabulary.js';
import type { ShapesGraph } from '../shapes/files.js';
import { isSlipOf } from '../util/spelling.js';
import type { Findings } from './findings.js';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Those of SHACL, of its advanced features, and the later ones that published shapes use. */
const SHACL_PROPERTIES = words(`
  alternativePath and annotationProperty annotationValue annotationVarName ask class closed condition construct datatype
  deactivated declare defaultValue description disjoint entailment equals expression filterShape flags group hasValue
  ignoredProperties in intersection inversePath js jsFunctionName jsLibrary jsLibraryURL labelTemplate languageIn lessThan
  lessThanOrEquals maxCount maxExclusive maxInclusive maxLength maxListLength memberShape message minCount minExclusive
  minInclusive minLength minListLength name namespace node nodeKind nodes nodeValidator not object oneOrMorePath optional or
  order parameter path pattern predicate prefix prefixes property propertyValidator qualifiedMaxCount qualifiedMinCount
  qualifiedValueShape qualifiedValueShapesDisjoint returnType rule select severity shapesGraph singleLine sparql subject
  suggestedShapesGraph target targetClass targetNode targetObjectsOf targetSubjectsOf union uniqueLang uniqueMembers update
  validator values xone zeroOrMorePath zeroOrOnePath`);
const SHAPE_CLASSES = ['NodeShape', 'PropertyShape'];

const DATATYPES: [prefix: string, namespace: string, names: string[]][] = [
  ['rdf', RDF, words('langString dirLangString HTML XMLLiteral JSON PlainLiteral')],
  [
    'xsd',
    XSD,
    words(`
      anyURI base64Binary boolean byte date dateTime dateTimeStamp dayTimeDuration decimal double duration float gDay gMonth
      gMonthDay gYear gYearMonth hexBinary int integer language long Name NCName negativeInteger NMTOKEN nonNegativeInteger
      nonPositiveInteger normalizedString positiveInteger QName short string time token unsignedByte unsignedInt unsignedLong
      unsignedShort yearMonthDuration ID IDREF ENTITY NOTATION anySimpleType anyAtomicType`),
  ],
];
const ALL_DATATYPES = DATATYPES.flatMap(([prefix, , names]) => names.map((name) => ({ prefix, name })));

function nearest(name: string, known: string[]): string {
  return known.find((one) => one.toLowerCase() === name.toLowerCase()) ?? closest(name, known);
}

export function checkShapes(graph: ShapesGraph, findings: Findings): void {
  const seen = new Set<string>();
  const warnOnce = (triple: Triple, message: string, remedy: string): void => {
    if (!seen.has(message)) findings.warn('unknown_term', { message, remedy, place: graph.placeOf(triple) });
    seen.add(message);
  };
  for (const triple of graph.triples) {
    const { predicate, object } = triple;
    const name = predicate.id.startsWith(SH) ? predicate.id.slice(SH.length) : undefined;
    if (name !== undefined && !SHACL_PROPERTIES.includes(name)) {
      const meant = nearest(name, SHACL_PROPERTIES);
      const remedy = isSlipOf(name, meant) ? `Write sh:${meant}.` : 'Correct or remove it.';
      warnOnce(triple, `sh:${name} is not a SHACL property, and is ignored.`, remedy);
    }
    const kind = object.id.startsWith(SH) ? object.id.slice(SH.length) : '';
    const meantKind = SHAPE_CLASSES.find((one) => one !== kind && isSlipOf(kind, one));
    if (meantKind) warnOnce(triple, `sh:${kind} is not a SHACL class.`, `Write sh:${meantKind}.`);
    for (const [prefix, namespace, names] of name === 'datatype' ? DATATYPES : []) {
      const written = object.id.slice(namespace.length);
      if (!object.id.startsWith(namespace) || names.includes(written)) continue;
      const meant = nearest(
        written,
        ALL_DATATYPES.map((one) => one.name),
      );
      const home = ALL_DATATYPES.find((one) => one.name === meant)?.prefix;
      const remedy = isSlipOf(written, meant)
        ? `Write ${home}:${meant}.`
        : 'Write one such as xsd:string, xsd:integer, xsd:decimal, xsd:boolean, xsd:date or rdf:langString.';
      warnOnce(triple, `${prefix}:${written} is not a datatype, so the field is plain text.`, remedy);
    }
    const isPathless =
      name === 'property' && object.termType === 'BlankNode' && graph.objects(object, `${SH}path`).length === 0;
    if (isPathless && ![...graph.predicates(object)].some((one) => isSlipOf(one.replace(SH, ''), 'path'))) {
      const message = 'This property shape has no sh:path, and gives no field.';
      findings.warn('no_path', { message, remedy: 'Add sh:path with its property.', place: graph.placeOf(triple) });
    }
  }
  checkDatatypeNamespaces(graph, findings);
}

function checkDatatypeNamespaces(graph: ShapesGraph, findings: Findings): void {
  const datatypes = graph.triples.filter(({ predicate }) => predicate.id === `${SH}datatype`);
  for (const [written, place] of graph.namespaces) {
    const [prefix, meant] = DATATYPES.find(([, namespace]) => isNearNamespace(written, namespace)) ?? [];
    if (!meant || !datatypes.some(({ object }) => object.id.startsWith(written) && !object.id.startsWith(meant)))
      continue;
    const message = `<${written}> is not the namespace of ${prefix}:, so its datatypes all give plain text.`;
    findings.fail('shape_invalid', { message, remedy: `Write <${meant}>.`, place });
  }
}
